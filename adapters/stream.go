package adapters

import (
	"maps"
	"slices"
	"strings"

	"runparity/adapters/lines"
)

const (
	// A task in a container in a CI job.
	maxStreamDepth = 3
	// Ordinary text can look like a prefix. Past this many, the streams that showed no results are forgotten.
	maxEmptyStreams  = 512
	maxLargeBacklogs = 4
)

// stream is the lines of one producer in a log that may interleave several.
// Prefixes and timestamps are believed only between runs, or when the run
// began with them: inside a plain run they are the tests' own text.
type stream struct {
	detector    *detector
	depth       int
	stamped     bool
	children    []*stream
	byPrefix    map[string]*stream
	maxChildren int
}

func newStream(decoder *Decoder, name string, depth int) *stream {
	keep := smallBacklog
	decoder.streams++
	if decoder.streams <= maxLargeBacklogs {
		keep = largeBacklog
	}
	own := &detector{decoder: decoder, name: name, backlog: backlog{keep: keep}}
	return &stream{detector: own, depth: depth, byPrefix: map[string]*stream{}, maxChildren: maxEmptyStreams}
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
	if !idle && (child == nil || !child.showsResults()) {
		return s, text
	}
	if child == nil {
		child = s.addChild(strings.Clone(prefix))
	}
	return child.resolve(rest)
}

func (s *stream) addChild(prefix string) *stream {
	if len(s.children) >= s.maxChildren {
		s.forgetEmpty()
	}
	child := newStream(s.detector.decoder, strings.TrimSpace(s.detector.name+" "+prefix), s.depth+1)
	s.children, s.byPrefix[prefix] = append(s.children, child), child
	return child
}

func (s *stream) forgetEmpty() {
	s.children = slices.DeleteFunc(s.children, func(child *stream) bool { return !child.showsResults() })
	maps.DeleteFunc(s.byPrefix, func(_ string, child *stream) bool { return !child.showsResults() })
	s.maxChildren = 2*len(s.children) + maxEmptyStreams
}

// showsResults reports whether any line of the stream, or of one inside it, looked like results.
func (s *stream) showsResults() bool {
	return s.detector.showsResults() || slices.ContainsFunc(s.children, (*stream).showsResults)
}

func (s *stream) each(visit func(*stream)) {
	visit(s)
	for _, child := range s.children {
		child.each(visit)
	}
}
