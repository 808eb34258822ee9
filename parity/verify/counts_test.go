package verify

import (
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/harness/parsers"
	"runparity/parity/cases"
)

func TestCountsAreOfDistinctTests(t *testing.T) {
	const mangles = "TAP version 13\n1..3\nnot ok 1 - tea[a b]\nnot ok 2 - pays\nok 3 - opens\n"
	reads := parser(func(console string) string { return console })
	blindOnPTY := parser(func(console string) string {
		if strings.Contains(console, "# pty") {
			return strings.Replace(console, "1..2\nok 1 - opens\nok 2", "1..1\nok 1", 1)
		}
		return console
	})
	totals := always(`{"passed": 2, "failed": 0}`)
	for about, c := range map[string]struct {
		before, after parsers.Parser
		consoles      []string
		cell          capture.Cell
		want          string
	}{
		"a test that one capture of three loses is not preserved": {
			reads, blindOnPTY, []string{green, green, green + "# pty\n"}, capture.Cell{},
			"Parity is broken: 1 preserved, 1 lost (in 3 captures)",
		},
		"namesakes with other outcomes hide no change": {
			reads, always(`{"opens": "ok"}`), []string{green, red}, capture.Cell{}, "1 preserved, 2 lost",
		},
		"unnamed tests of unrelated logs add up": {totals, totals, []string{green, green}, capture.Cell{}, "4 preserved"},
		"those of cells do not": {
			totals, totals, []string{green, green}, capture.CellOf(capture.Single, capture.Pipe), "2 preserved",
		},
		"a mangled failure is mended, though another is still missing": {
			always(`{"tea[a": "fail", "opens": "ok"}`), always(`{"tea[a b]": "fail", "opens": "ok"}`),
			[]string{mangles, mangles}, capture.Cell{}, "Parity holds: 1 preserved, 1 recovered (in 2 captures)",
		},
	} {
		var all []*cases.Case
		for _, console := range c.consoles {
			one := logged(console)
			one.Cell, all = c.cell, append(all, one)
		}
		cases.MakeNamesUnique(all)
		comparison, err := between(c.before, c.after, all...).replayAll(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for i := range comparison.Changes {
			comparison.Changes[i].FalseGreen = false // which would take the first line
		}
		if got := comparison.Document().Verdict.Text; !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", about, got, c.want)
		}
	}
}
