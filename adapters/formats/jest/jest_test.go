package jest_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
)

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		output string
		want   result.Verdict
		passed int
	}{
		"jest's counters alone": {"Test Suites: 2 passed, 2 total\nTests:       5 passed, 5 total\n", result.VerdictPassed, 5},
		"jest's red file, green tests": {
			"Test Suites: 1 failed, 1 passed, 2 total\nTests:       5 passed, 5 total\n", result.VerdictFailed, 5,
		},
		"jest killed at an interim summary": {
			" PASS  ./a.test.js\n\n RUNS  ./b.test.js\n\nTest Suites: 1 passed, 1 of 2 total\nTests:       3 passed, 3 total\n", result.VerdictUntrusted, 3,
		},
		"jest with a lost header": {
			"PASS ./a.test.js\nTest Suites: 2 passed, 2 total\nTests:       5 passed, 5 total\n", result.VerdictUntrusted, 5,
		},
		"jest's header and summary, glued to what tests printed": {
			"wait...PASS ./a.test.js\nwait...Test Suites: 1 passed, 1 total\nTests:       5 passed, 5 total\n",
			result.VerdictPassed, 5,
		},
		"jest's header within a sentence": {
			"saw FAIL ./b.test.js\nPASS ./a.test.js\nTest Suites: 1 passed, 1 total\nTests:       5 passed, 5 total\n",
			result.VerdictPassed, 5,
		},
		"jest's JSON that only says it failed": {`{"numFailedTestSuites":0,"success":false,"testResults":[]}`, result.VerdictFailed, 0},
	} {
		report, err := adapters.Read(strings.NewReader(c.output), adapters.Options{})
		if err != nil {
			t.Fatal(name, err)
		}
		if report.Verdict() != c.want || report.Counts.Passed != c.passed {
			t.Errorf("%s: %s with %s %q, want %s with %d passed", name, report.Verdict(), report.Counts, report.Reasons(), c.want, c.passed)
		}
	}
}
