package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
	"runparity/parity/compare"
	"runparity/parity/match"
)

// docTests reads what cargo prints for doc tests that are written as item:line, with ! after one that fails.
func docTests(t *testing.T, tests string) *result.Report {
	t.Helper()
	all, failed, outcome := strings.Fields(tests), strings.Count(tests, "!"), "ok"
	var log strings.Builder
	fmt.Fprintf(&log, "   Doc-tests kiln\n\nrunning %d tests\n", len(all))
	for _, test := range all {
		word := "ok"
		if strings.HasSuffix(test, "!") {
			word, outcome = "FAILED", "FAILED"
		}
		item, line, _ := strings.Cut(strings.TrimSuffix(test, "!"), ":")
		fmt.Fprintf(&log, "test src/lib.rs - %s (line %s) ... %s\n", item, line, word)
	}
	fmt.Fprintf(&log, "\ntest result: %s. %d passed; %d failed; 0 ignored; 0 measured; 0 filtered out; "+
		"finished in 0.41s\n", outcome, len(all)-failed, failed)
	report, err := adapters.Read(strings.NewReader(log.String()), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func pairedNames(before, after *result.Report) string {
	short := strings.NewReplacer(" (line ", ":", ")", "")
	name := func(test *result.Test) string {
		if test == nil {
			return ""
		}
		return short.Replace(test.Name)
	}
	var all []string
	for _, pair := range match.Reports(before, after, match.MovedLines) {
		all = append(all, name(pair.Before)+">"+name(pair.After))
	}
	return strings.Join(all, " ")
}

func TestDocTestsPairByTheirOrderInTheFile(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"all move":                  {"heat:1 cool:9", "cool:11 heat:3", "heat:1>heat:3 cool:9>cool:11"},
		"onto each other's lines":   {"heat:4 heat:7!", "heat:10! heat:7", "heat:4>heat:7 heat:7>heat:10"},
		"and swap their outcomes":   {"heat:1 heat:4!", "heat:3! heat:6", "heat:1>heat:3 heat:4>heat:6"},
		"one is removed":            {"heat:1 heat:4 heat:7", "heat:1 heat:7", "heat:1>heat:1 heat:4> heat:7>heat:7"},
		"one is added as they move": {"heat:1", "heat:3 heat:6", "heat:1>heat:3 >heat:6"},
		"another item is no match":  {"heat:1", "cool:1", "heat:1> >cool:1"},
	} {
		if got := pairedNames(docTests(t, c.before), docTests(t, c.after)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyATestsOwnLineMayMove(t *testing.T) {
	one := func(name string) *result.Report {
		return &result.Report{Tests: []*result.Test{{Name: name, Line: 20}}}
	}
	if got := pairedNames(one("blames (line 3)"), one("blames (line 4)")); got != "blames:3> >blames:4" {
		t.Errorf("got %s", got)
	}
	got := match.Reports(one("example at ./a_spec.rb:3"), one("example at ./a_spec.rb:4"), match.MovedLines)
	if len(got) != 1 {
		t.Errorf("an example of RSpec's that moved gives %d pairs", len(got))
	}
}

func TestNoLineMovesInTheSameBytes(t *testing.T) {
	before, after := docTests(t, "heat:12"), docTests(t, "heat:112")
	for _, executions := range []bool{false, true} {
		if got := compare.Reports(before, after, compare.Options{Executions: executions}); got.Holds() != executions {
			t.Errorf("with Executions %v, the changes are %+v", executions, got.Changes)
		}
	}
}
