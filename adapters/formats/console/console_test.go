package console_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const lit = console.First

type lamp struct{ console.Run }

var lamps = console.Format(format.Format{Name: "lamp"}, []console.Rule[*lamp]{
	{In: lit, Line: console.Re(`^LAMPS$`), Sniff: format.Strong, Header: true, Then: lit},
	{In: lit, Line: console.Re(`^try (\w+): `), Rest: true, Do: func(r *lamp, m console.Match) {
		r.Start(result.Test{Name: m[1]})
	}},
	{In: lit, Line: console.Re(`on$`), Do: func(r *lamp, _ console.Match) { r.Mark(result.Passed) }},
	{In: lit, Line: console.Re(`off$`), Do: func(r *lamp, _ console.Match) { r.Mark(result.Failed) }},
	{In: lit, Line: console.Re(`^why (\w+)$`), Do: func(r *lamp, m console.Match) {
		r.Failure(result.Test{Name: m[1]}, func(text string) result.Shape { return result.Shape{Message: text} })
	}},
	{In: lit, Line: console.Re(`^total (.*)`), Sniff: format.Weak, Then: console.Summed, Do: func(r *lamp, m console.Match) {
		r.Claim(r.Count(m[1], console.Words{"good": result.Passed, "bad": result.Failed}))
		r.SectionsDecide()
		r.Deduce()
	}},
})

// read takes lines that "|" parts, and spells each test as "name status message span".
func read(log string) string {
	var fold result.Fold
	parser := lamps.New(fold.Open(result.Source{}))
	for i, text := range strings.Split(log, "|") {
		parser.Line(lines.Line{Text: text, Number: i + 1})
	}
	parser.End()
	report := fold.Report(result.AllRuns)
	told := []string{fmt.Sprintf("%s, %d doubts", report.Verdict(), len(report.Doubts))}
	for _, test := range report.Tests {
		span := test.Span
		told = append(told, fmt.Sprintf("%s %s %q %d-%d", test.Name, test.Status, test.Shape().Message, span.First, span.Last))
	}
	return strings.Join(told, "; ")
}

func TestWhatConsolesShare(t *testing.T) {
	const unfinished = `"the test started and never finished"`
	for name, c := range map[string]struct{ log, want string }{
		"the last mark stands": {"LAMPS|try a: off|on|total 1 good", `passed, 0 doubts; a passed "" 2-3`},
		"a failing mark needs its section": {
			"LAMPS|try a: on|off|total 1 good", `passed, 0 doubts; a passed "" 2-3`,
		},
		"a section overturns a mark": {
			"LAMPS|try a: on||why a||fuse||total 1 bad", `failed, 0 doubts; a failed "fuse" 4-6`,
		},
		"a second section adds to the first": {
			"LAMPS|why a|fuse|why a|bulb|total 1 bad", `failed, 0 doubts; a failed "fuse\n\nbulb" 2-5`,
		},
		"namesakes get their sections in turn": {
			"LAMPS|try a: off|try a: on|try a: off||why a|fuse|why a|bulb|total 1 good, 2 bad",
			`failed, 0 doubts; a failed "fuse" 6-7; a passed "" 3-3; a failed "bulb" 8-9`,
		},
		"the totals give a lost mark":       {"LAMPS|try a: hum|total 1 good", `passed, 0 doubts; a passed "" 2-2`},
		"an unknown word is a doubt":        {"LAMPS|try a: on|total 1 good, 1 dim", `untrusted, 1 doubts; a passed "" 2-2`},
		"a test with no mark when it stops": {"LAMPS|try a: hum", `failed, 1 doubts; a failed ` + unfinished + ` 2-2`},
		"a header ends a run that was killed": {
			"LAMPS|try a: on|LAMPS|try b: on|total 1 good", `untrusted, 1 doubts; a passed "" 2-2; b passed "" 4-4`,
		},
		"padding is no part of a line": {
			"LAMPS  |try a: off  |why a   |fuse  |bulb|total 1 bad  ", `failed, 0 doubts; a failed "fuse  \nbulb" 2-5`,
		},
		"a second summary is a second run": {"total 1 bad|total 1 good", `failed, 0 doubts`},
	} {
		if got := read(c.log); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestCuesOfAPattern(t *testing.T) {
	for expression, want := range map[string][]string{
		`^Ran \d+ tests?$`:         {" tests" + cue.End, " test" + cue.End},
		`^(FAIL|ERROR): \w+`:       {cue.Start + "FAIL: ", cue.Start + "ERROR: "},
		`\w+\) \.\.\.(?: |$)`:      {") ..."},
		`\d+ (?:runs|\w+), \d+ ok`: {" ok"},
		`·|±`:                      {"±", "·"},
		`(?i)passed`:               {""},
		`(?:passed)?\d`:            {""},
	} {
		if got := console.Re(expression).Cues(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", expression, got, want)
		}
	}
}
