package render

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/compare"
)

func lost(name, capture string) compare.Change {
	return compare.Change{Class: compare.Lost, Name: name, Capture: capture, Before: &result.Test{Name: name, Status: result.Passed}}
}

func comparison(changes ...compare.Change) *compare.Comparison {
	return &compare.Comparison{
		Captures: []compare.Capture{{Name: "one"}, {Name: "two"}}, Counts: map[compare.Class]int{compare.Preserved: 3}, Changes: changes,
	}
}

func printed(t *testing.T, write func(io.Writer, *compare.Comparison, terminal.Paint) error, c *compare.Comparison) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, c, terminal.PaintFor(&out)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheHeadlineNeverSaysMoreThanWasProved(t *testing.T) {
	falseGreen := compare.Change{Class: compare.Regressed, Capture: "two", FalseGreen: true, Detail: "it is green", Witness: compare.Approved}
	blind := func(c *compare.Comparison, captures int) *compare.Comparison {
		for i := range captures {
			c.Captures[i].Empty = "no test"
		}
		return c
	}
	for want, c := range map[string]*compare.Comparison{
		"Parity holds: 3 preserved":                                            comparison(),
		"Parity holds on 1 of 2 captures: 3 preserved":                         blind(comparison(), 1),
		"Nothing was proved: one: no test":                                     blind(comparison(), 2),
		"Parity is broken: 3 preserved, 1 whole-run change":                    comparison(compare.Change{Class: compare.Changed}),
		"FALSE GREEN in two: it is green, says expect.json. Parity is broken.": comparison(lost("a", "one"), falseGreen),
	} {
		if got := Headline(c); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAChangeIsShownOnceAndACrashStandsForItsTests(t *testing.T) {
	c := comparison(lost("a", "one"), lost("a", "two"), lost("b", "two"))
	if text := printed(t, Text, c); strings.Count(text, "a (was passed)") != 1 || !strings.Contains(text, "[in all 2 captures]") {
		t.Error(text)
	}
	c.Captures[1].After.Crash = &external.Crash{Reason: "hung", Stderr: "\x1b[2Jboom"}
	c.Changes = append(c.Changes, compare.Change{Class: compare.Regressed, Capture: "two", Detail: "the parser hung", Crash: c.Captures[1].After.Crash})
	if text := printed(t, Text, c); strings.Contains(text, "b (was passed)") || strings.Contains(text, "\x1b[2J") || !strings.Contains(text, "boom") {
		t.Error(text)
	}
	if text := printed(t, JSON, c); strings.Count(text, `"class": "lost"`) != 3 {
		t.Error(text)
	}
}

func TestOneScreenSaysWhatItLeavesOut(t *testing.T) {
	c := comparison()
	for i := range 30 {
		c.Changes = append(c.Changes, lost(fmt.Sprint("test-", i), "one"))
	}
	if text := printed(t, Text, c); strings.Count(text, "test-") != 20 || !strings.Contains(text, "and 10 more") {
		t.Error(text)
	}
	if text := printed(t, Full, c); strings.Count(text, "test-") != 30 {
		t.Error(text)
	}
}
