// Package tap reads and writes the Test Anything Protocol, versions 12 to 14.
// The reader knows the dialects of Test::More, prove, bats, tape, node-tap and node --test.
package tap

import (
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/nodetest"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is TAP.
var Format = format.Format{
	Name:       "tap",
	About:      "TAP 12 to 14: Perl and prove, bats, tape, node-tap, and node --test on a pipe up to Node 22",
	Confidence: result.Parsed,
	Carries:    nodetest.Carried,
	Cues:       cues,
	Sniff:      sniff,
	New:        func(emit result.Emit) format.Parser { return newParser(emit) },
}

func cues() []string {
	// "TAP version" counts in any case.
	starts := cue.Starts("# ", "ok", "not ok", "1..", "TA", "Ta", "tA", "ta", "Bail out!", "suite ", "Files=")
	return append(starts, " ...", " .. ", " .."+cue.End)
}

// Points and plans are weak: the tests of other runners print such lines too.
func sniff(line lines.Line) format.Strength {
	text := line.Text
	if comment, ok := strings.CutPrefix(text, "# "); ok {
		return sniffComment(comment)
	}
	if point, ok := parsePoint(text); ok && (point.numbered || point.dashed || !point.ok) {
		return format.Weak
	}
	if _, ok := parsePlan(text); ok {
		return format.Weak
	}
	_, isBats := parseBatsSuite(text)
	if _, ok := parseVersion(text); ok || isBats || strings.HasPrefix(text, "Bail out!") || proveTotals(text) != nil {
		return format.Strong
	}
	switch file, _, ok := parseProveHeading(text); {
	case !ok:
		return format.None
	case strings.HasSuffix(file, ".t"):
		return format.Strong
	default:
		return format.Weak
	}
}

func sniffComment(comment string) format.Strength {
	for _, opening := range [...]string{"Subtest: ", "Looks like you", "  Failed test", batsLocation} {
		if strings.HasPrefix(comment, opening) {
			return format.Strong
		}
	}
	if _, _, ok := nodetest.ParseCounter(comment); ok {
		return format.Weak
	}
	return format.None
}
