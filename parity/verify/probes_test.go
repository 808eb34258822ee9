package verify

import (
	"strings"
	"testing"

	"runparity/parity/cases"
	"runparity/parity/compare"
)

func TestARedRunFollowsAGreenOneOfAnotherFormatIfItMust(t *testing.T) {
	const spec = "✔ opens (1ms)\nℹ tests 1\nℹ suites 0\nℹ pass 1\nℹ fail 0\nℹ cancelled 0\nℹ skipped 0\nℹ todo 0\nℹ duration_ms 5\n"
	prefersSpec := parser(func(console string) string {
		switch {
		case strings.Contains(console, "duration_ms"):
			return `{"passed": 1, "failed": 0}`
		case strings.Contains(console, "not ok"):
			return `{"passed": 1, "failed": 1}`
		default:
			return "null"
		}
	})
	r, c := &replay{after: prefersSpec, cases: []*cases.Case{logged(spec), logged(red), logged(red)}}, &compare.Comparison{}
	if _, err := r.probe(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	if len(c.Findings) != 1 || c.Findings[0].Finding != "a red run after a green one is green" || len(c.Findings[0].Captures) != 2 {
		t.Errorf("%+v", c.Findings)
	}
}
