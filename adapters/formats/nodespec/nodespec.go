// Package nodespec reads the spec reporter of node --test, Node 20 to 25.
package nodespec

import (
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/nodetest"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is Node's spec reporter.
var Format = format.Format{
	Name:       "node-spec",
	About:      "node --test on a terminal, and from Node 23 also on a pipe",
	Confidence: result.Parsed,
	Quirks:     quirks,
	Carries:    nodetest.Carried,
	Cues:       cue.List(cue.Starts(marks[:]...)...),
	Sniff:      sniff,
	New:        func(emit result.Emit) format.Parser { return &parser{emit: emit} },
}

// Mocha and AVA use the same marks, but time their tests in whole milliseconds.
func sniff(line lines.Line) format.Strength {
	marked, ok := parseMarked(line.Text)
	switch {
	case !ok:
		return format.None
	case marked.mark == infoMark:
		switch counter, _, ok := nodetest.ParseCounter(marked.text); {
		case !ok:
			return format.None
		case counter == nodetest.Duration:
			return format.Strong
		default:
			return format.Weak
		}
	case marked.mark == groupMark:
		return format.Weak
	}
	switch title := parseTitle(marked); {
	case strings.Contains(title.millis, "."):
		return format.Strong
	case title.millis != "" && marked.depth == 0:
		return format.Weak
	default:
		return format.None
	}
}
