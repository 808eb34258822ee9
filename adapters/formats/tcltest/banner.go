package tcltest

import (
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/lines"
)

// tcltest 2.5.5. The first line comes with -verbose line, and repeats the whole description.
//
//	/home/dev/project/ledger.test:8: error: test failed: ledger-1.2 a refund
//	    lowers the balance
//	==== ledger-1.2 a refund
//	    lowers the balance FAILED
//	==== Contents of test case:
const (
	bannerPrefix = "==== "
	bannerSuffix = " FAILED"
	locationMark = ": error: test failed: "
)

// Past these, lines that began like a banner are taken for a test's output.
const (
	maxBannerLines = 4096
	maxBannerBytes = 4 << 20
	maxOpeners     = 16
)

// banner holds lines from the first that may open a failure's banner. Only the
// heading after it shows that there was one, and only the closing banner shows
// on which line it began and where the name ends.
type banner struct {
	held    []heldLine
	bytes   int
	end     int // how many are held up to a line that can end a banner, or 0
	openers []opener
	located *opener // a location whose banner has not come yet

	passed     bool // the running test's pass is among the lines
	summarised bool // and a summary, so the run may be over
}

type heldLine struct {
	lines.Line
	framed bool
}

// opener is a held line that may begin a banner.
type opener struct {
	from, at int    // where its location, and the line itself, are held
	title    string // the name and the first line of the description
	framed   bool
	file     string
	line     int32
}

func (o opener) names(name string) bool {
	rest, ok := strings.CutPrefix(o.title, name)
	return ok && (rest == "" || rest[0] == ' ')
}

// inBanner reports whether it took the line.
func (s *scanner) inBanner(line lines.Line, framed bool) bool {
	b := &s.banner
	if len(b.held) > 0 {
		if heading, _ := readHeading(line.Text); b.end > 0 && heading.opensReport() {
			s.openReport()
			s.inReport(line)
			return true
		}
		found := readMark(line.Text)
		if found.kind != noMark {
			b.end = 0
		}
		if len(b.held) >= maxBannerLines || b.bytes > maxBannerBytes || s.movesOn(found) {
			s.release(len(b.held))
		}
	}
	if !b.notice(unpadded(line.Text), framed) && len(b.held) == 0 {
		return false
	}
	b.held, b.bytes = append(b.held, heldLine{line, framed}), b.bytes+len(line.Text)
	if len(b.openers) > 0 && strings.HasSuffix(unpadded(line.Text), bannerSuffix) {
		b.end = len(b.held)
	}
	return true
}

// notice records a line that may begin a banner.
func (b *banner) notice(text string, framed bool) bool {
	at := len(b.held)
	if title, ok := strings.CutPrefix(text, bannerPrefix); ok {
		found := opener{from: at, at: at, title: title, framed: framed}
		if b.located != nil && strings.HasPrefix(title, b.located.title) {
			found, b.located = *b.located, nil
			found.at, found.title = at, title
		}
		if len(b.openers) == maxOpeners {
			expendable := max(0, slices.IndexFunc(b.openers, func(o opener) bool { return !o.framed }))
			b.openers = slices.Delete(b.openers, expendable, expendable+1)
		}
		b.openers, b.end = append(b.openers, found), 0
		return true
	}
	place, title, ok := strings.Cut(text, locationMark)
	colon := strings.LastIndexByte(place, ':')
	if !ok || colon < 0 {
		return false
	}
	number, err := strconv.ParseInt(place[colon+1:], 10, 32)
	if err == nil {
		b.located = &opener{from: at, title: title, framed: true, file: place[:colon], line: int32(number)}
	}
	return err == nil
}

// endsLikeOne reports whether output that stops here was cut straight after a banner.
func (b *banner) endsLikeOne() bool {
	return b.end > 0 && b.end == len(b.held) && slices.ContainsFunc(b.openers, func(o opener) bool { return o.framed })
}

// movesOn reports whether a mark shows that the run went on, so that no banner was held.
// A description may quote one mark, but hardly its own test's pass and then a start.
func (s *scanner) movesOn(found mark) bool {
	b, running := &s.banner, s.nest.innermost()
	ownPass := found.kind == passed && found.text == running
	b.passed, b.summarised = b.passed || ownPass, b.summarised || found.kind == summarised
	if !ownPass && (found.kind != started || !s.nest.sawStart) {
		return false
	}
	certain := running != "" && (b.located != nil && b.located.names(running) ||
		slices.ContainsFunc(b.openers, func(o opener) bool { return o.framed && o.names(running) }))
	return !certain || !ownPass && b.passed
}

// release reads the first held lines as plain ones, and forgets the rest.
func (s *scanner) release(count int) {
	held := s.banner.held
	s.banner = banner{held: held[:0], openers: s.banner.openers[:0]}
	for _, line := range held[:count] {
		s.plain(line.Line, line.framed)
	}
}

// choose returns the opener of the test that a closing banner names.
func (b *banner) choose(name string) (opener, bool) {
	anyFramed := false
	for _, o := range slices.Backward(b.openers) {
		if o.framed && o.names(name) {
			return o, true
		}
		anyFramed = anyFramed || o.framed
	}
	at := slices.IndexFunc(b.openers, func(o opener) bool { return o.names(name) })
	if at < 0 || anyFramed && b.openers[at].at != b.end-1 {
		return opener{}, false
	}
	return b.openers[at], true
}

// guessName names a test whose closing banner never came.
func (b *banner) guessName(running string) string {
	if _, ok := b.choose(running); ok && running != "" {
		return running
	}
	likeliest := b.openers[0]
	for _, o := range b.openers {
		if o.framed {
			likeliest = o
		}
	}
	name, _, _ := strings.Cut(likeliest.title, " ")
	return name
}

func (b *banner) description(o opener, name string) string {
	var text lines.Text
	for _, line := range b.held[o.at:b.end] {
		text.Add(line.Line)
	}
	described := strings.TrimPrefix(unpadded(text.String()), bannerPrefix+name)
	return strings.TrimSpace(strings.TrimSuffix(described, bannerSuffix))
}
