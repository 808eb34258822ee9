package adapters

import (
	"slices"
	"strings"

	"runparity/adapters/lines"
)

const (
	// A task in a container in a CI job.
	maxStreamDepth = 3
	// Ordinary text can look like a prefix. Past this many, the streams that showed no results are forgotten.
	maxEmptyStreams = 512
	maxRoomyStreams = 4
)

// stream is the lines of one producer in a log that may interleave several.
// Prefixes and timestamps are believed only between runs, or when the run
// began with them: inside a plain run they are the tests' own text.
type stream struct {
	decoder  *Decoder
	detector *detector
	depth    int
	stamped  bool
	children []*stream
	byPrefix map[string]*stream
	sweepAt  int
}

func newStream(decoder *Decoder, name string, depth int) *stream {
	keep := narrowBacklog
	if decoder.streams++; decoder.streams <= maxRoomyStreams {
		keep = roomyBacklog
	}
	return &stream{decoder: decoder, detector: newDetector(decoder, name, keep), depth: depth, sweepAt: maxEmptyStreams}
}

// resolve returns the stream that a line belongs to, and its text there.
func (s *stream) resolve(text string) (*stream, string) {
	idle := s.detector.idle()
	if idle || s.stamped {
		var stamped bool
		text, stamped = lines.CutStamp(text)
		s.stamped = stamped || !idle
	}
	if s.depth == maxStreamDepth || !idle && len(s.children) == 0 {
		return s, text
	}
	prefix, rest, found := lines.CutStream(text)
	if !found {
		return s, text
	}
	child := s.byPrefix[prefix]
	if !idle && (child == nil || !child.promising()) {
		return s, text
	}
	if child == nil {
		child = s.adopt(strings.Clone(prefix))
	}
	return child.resolve(rest)
}

func (s *stream) adopt(prefix string) *stream {
	if s.byPrefix == nil {
		s.byPrefix = map[string]*stream{}
	}
	if len(s.children) >= s.sweepAt {
		s.sweep()
	}
	child := newStream(s.decoder, strings.TrimSpace(s.detector.name+" "+prefix), s.depth+1)
	s.children, s.byPrefix[prefix] = append(s.children, child), child
	return child
}

func (s *stream) sweep() {
	s.children = slices.DeleteFunc(s.children, func(child *stream) bool { return !child.promising() })
	for prefix, child := range s.byPrefix {
		if !child.promising() {
			delete(s.byPrefix, prefix)
		}
	}
	s.sweepAt = 2*len(s.children) + maxEmptyStreams
}

// promising reports whether any line of the stream looked like results.
func (s *stream) promising() bool {
	return s.detector.promising() || slices.ContainsFunc(s.children, (*stream).promising)
}

func (s *stream) each(visit func(*stream)) {
	visit(s)
	for _, child := range s.children {
		child.each(visit)
	}
}
