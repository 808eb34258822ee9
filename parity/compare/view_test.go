package compare_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"runparity/adapters/external"
	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/parity/compare"
)

func lost(name, capture string) compare.Change {
	test := &result.Test{Name: name, Status: result.Passed}
	return compare.Change{Class: compare.Lost, Name: name, Capture: capture, Before: test}
}

func comparison(changes ...compare.Change) *compare.Comparison {
	return &compare.Comparison{
		Captures: []compare.Capture{{Name: "one"}, {Name: "two"}},
		Counts:   map[compare.Class]int{compare.Preserved: 3}, Changes: changes,
	}
}

func drawn(t *testing.T, c *compare.Comparison, medium view.Medium) string {
	t.Helper()
	var out strings.Builder
	if err := view.Draw(&out, c.Document(), medium, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheHeadlineNeverSaysMoreThanWasProved(t *testing.T) {
	falseGreen := compare.Change{
		Class: compare.Regressed, Capture: "two", FalseGreen: true, Detail: "it is green", Witness: compare.Approved,
	}
	blind := func(c *compare.Comparison, captures int) *compare.Comparison {
		for i := range captures {
			c.Captures[i].Empty = "no test"
		}
		return c
	}
	wholeRun, both := comparison(compare.Change{Class: compare.Changed}), comparison(lost("a", "one"), falseGreen)
	for want, c := range map[string]*compare.Comparison{
		"Parity holds: 3 preserved":                                            comparison(),
		"Parity holds on 1 of 2 captures: 3 preserved":                         blind(comparison(), 1),
		"Nothing was proved: one: no test":                                     blind(comparison(), 2),
		"Parity is broken: 3 preserved, 1 whole-run change":                    wholeRun,
		"FALSE GREEN in two: it is green, says expect.json. Parity is broken.": both,
	} {
		if got := c.Document().Verdict.Text; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAChangeIsShownOnceAndACrashStandsForItsTests(t *testing.T) {
	c := comparison(lost("a", "one"), lost("a", "two"), lost("b", "two"))
	text := drawn(t, c, view.Screen)
	if strings.Count(text, "a (was passed)") != 1 || !strings.Contains(text, "[in all 2 captures]") {
		t.Error(text)
	}
	c.Captures[1].After.Crash = &external.Crash{Reason: "hung", Stderr: "\x1b[2Jboom"}
	c.Changes = append(c.Changes, compare.Change{
		Class: compare.Regressed, Capture: "two", Detail: "the parser hung", Crash: c.Captures[1].After.Crash,
	})
	text = drawn(t, c, view.Screen)
	if strings.Contains(text, "b (was passed)") || strings.Contains(text, "\x1b[2J") || !strings.Contains(text, "boom") {
		t.Error(text)
	}
	if text := jsonvalue.Encode(c); strings.Count(text, `"class": "lost"`) != 3 {
		t.Error(text)
	}
}

func TestAnyComparisonFitsAScreenAndAComment(t *testing.T) {
	for about, text := range map[string]string{"short": "", "long": strings.Repeat("@ ::a\n", 1000)} {
		c := comparison()
		c.Before, c.After = text, text
		for i := range 300 {
			change := lost(fmt.Sprint("test-", i, text), "one")
			change.Class, change.Detail = compare.Classes[1+i%7], fmt.Sprint("reason ", i)
			change.Differences = []compare.Difference{{Field: "trace", Before: text, After: text + text}}
			c.Changes, c.Notes = append(c.Changes, change), append(c.Notes, change.Name)
			c.Captures = append(c.Captures, compare.Capture{Name: change.Name})
		}
		screen, comment := drawn(t, c, view.Screen), drawn(t, c, view.Markdown)
		if strings.Count(screen, "\n") > 40 || !strings.Contains(screen, "more (-r full shows all)") {
			t.Errorf("%s:\n%s", about, screen)
		}
		if len(comment) > 65_536 || !strings.Contains(comment, "test-3") || !strings.Contains(comment, "### Recovered") {
			t.Errorf("%s: %d bytes of Markdown", about, len(comment))
		}
		if about == "short" && strings.Count(drawn(t, c, view.FullText), "): reason ") != 300 {
			t.Error("-r full leaves something out")
		}
	}
}

func TestEveryMediumPutsAChangeUnderTheSameHeading(t *testing.T) {
	c := comparison(
		compare.Change{Class: compare.Fixed, Name: "mended"}, compare.Change{Class: compare.Added, Name: "fresh"})
	inOrder := regexp.MustCompile(`(?s)What broke.*mended.*Added.*fresh`)
	for _, medium := range []view.Medium{view.Screen, view.Markdown, view.HTML} {
		if text := drawn(t, c, medium); !inOrder.MatchString(text) {
			t.Error(text)
		}
	}
}
