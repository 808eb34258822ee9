package loglines

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/parity/words"
)

// The weight of the first line of each kind. Each further one weighs 1 more, so that no kind crowds out the others.
const (
	withOutcome  = 0
	named        = 3
	inSpan       = 4
	inLongerName = 1000
)

// names holds many names, with the lines in which each stands.
type names struct {
	index words.Index
	hits  map[words.ID]*hits
}

// hits holds the first lines of each kind.
type hits struct{ failing, otherOutcome, plain, longer Lines }

// add returns the lines of a name, which are none until the log is read.
func (n *names) add(name string) *hits {
	name, _, _ = strings.Cut(strings.TrimSpace(name), "\n")
	id := n.index.Add(ansi.Strip(name))
	if n.hits[id] == nil {
		n.hits[id] = &hits{}
	}
	return n.hits[id]
}

func (n *names) read(line lines.Line) {
	for id, at := range n.index.In(line.Text) {
		n.hits[id].add(line, at.Start, at.End)
	}
}

var (
	failure = regexp.MustCompile(`(?i)\b(?:fail(?:ed|ure)?|error|not ok)\b|[✕✗✘✖×●]`)
	outcome = regexp.MustCompile(`(?i)\b(?:pass(?:ed)?|ok|skip(?:ped)?|ignored|todo|x(?:fail|pass))\b|[✓✔√○↓]`)
	// TestTotal/empty, test_total[0], total-1.2, cart.test.js
	goesOn = regexp.MustCompile(`^(?:\[|[/.-][\pL\pN_])`)
)

func (h *hits) add(line lines.Line, start, end int) {
	// What stands near the name, which may itself hold a word such as "error".
	before, after := line.Text[max(0, start-maxBytes):start], line.Text[end:min(len(line.Text), end+maxBytes)]
	kind, weight := &h.plain, named
	switch {
	case goesOn.MatchString(after):
		kind, weight = &h.longer, inLongerName
	case failure.MatchString(before + " " + after):
		kind, weight = &h.failing, withOutcome
	case outcome.MatchString(before + " " + after):
		kind, weight = &h.otherOutcome, withOutcome
	}
	kept := len(*kind)
	if kept == 0 || kept < Most && (*kind)[kept-1].Number != line.Number {
		*kind = append(*kind, Line{
			Number: line.Number, Text: shortened(line.Text, start),
			weight: weight + kept, hasOutcome: weight == withOutcome, start: start, end: end,
		})
	}
}

// linesOf goes by the first of some names that the log holds. The others count only within the spans.
func (n *names) linesOf(names []string, spans []result.Span) (found Lines) {
	settled := false
	for _, name := range names {
		h := n.add(name)
		for _, line := range slices.Concat(h.failing, h.otherOutcome, h.plain, h.longer) {
			holds := func(span result.Span) bool { return int(span.First) <= line.Number && line.Number <= int(span.Last) }
			if !settled || slices.ContainsFunc(spans, holds) {
				found = append(found, line)
			}
		}
		settled = settled || len(h.failing)+len(h.otherOutcome)+len(h.plain) > 0
	}
	return found
}

var joint = regexp.MustCompile(`^.*(?:::| [>›-] |[/#.:])`)

// lastPart is the test's own name in an id that a parser has put together from several lines.
func lastPart(id string) string { return joint.ReplaceAllString(id, "") }
