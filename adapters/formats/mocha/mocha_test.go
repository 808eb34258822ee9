package mocha_test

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
		"mocha without its last blank line": {"\n\n  a\n    ✔ b\n\n\n  1 passing (2ms)", result.VerdictPassed, 1},
		"mocha with a lost line":            {"\n\n  a\n    ✔ b\n\n\n  2 passing (2ms)\n\n", result.VerdictUntrusted, 2},
		"mocha that dies after a fake end":  {"\n\n  a\n\n  9 passing (2ms)\n\n    ✔ b\n", result.VerdictUntrusted, 1},
		"mocha that ran nothing":            {"\n\n  0 passing (0ms)\n\n", result.VerdictUntrusted, 0},
		"mocha's counters alone":            {"  4 passing (9ms)\n  2 failing\n", result.VerdictFailed, 4},
		"two packages of mocha":             {"\n\n  a\n    ✔ b\n\n\n  1 passing (2ms)\n\n\n\n  c\n    ✔ d\n\n\n  1 passing (2ms)\n\n", result.VerdictPassed, 2},
		"nyc after mocha": {
			"\n\n  a\n    ✔ b\n\n\n  1 passing (2ms)\n\nERROR: Coverage for lines (50%) does not meet global threshold (90%)\n", result.VerdictFailed, 1,
		},
		"the next step's crash after mocha": {
			"\n\n  a\n    ✔ b\n\n\n  1 passing (2ms)\n\n> node deploy.js\n/app/deploy.js:1\nboom\n^\n\nError: no\n\nNode.js v22.1.0\n", result.VerdictFailed, 1,
		},
		"a cut event of json-stream": {"[\"start\",{\"total\":1}]\n[\"pass\",{\"title\":\"a\n[\"end\",{\"suites\":0,\"passes\":0}]\n", result.VerdictUntrusted, 0},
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
