package vitest_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
)

func TestVerdicts(t *testing.T) {
	const vitestEnd = "\n Test Files  1 passed (1)\n      Tests  1 passed (1)\n   Start at  07:09:39\n"
	const vitestBanner = "\n RUN  v5.1.2 /app\n\n"
	for name, c := range map[string]struct {
		output string
		want   result.Verdict
		passed int
	}{
		"vitest's counters alone":             {" Test Files  1 passed (1)\n      Tests  3 passed (3)\n", result.VerdictPassed, 3},
		"vitest killed at an interim summary": {vitestBanner + " Test Files 1 passed (1)\n      Tests 3 passed (3)\n   Start at 07:09:42\n", result.VerdictUntrusted, 0},
		"vitest killed after a logged run":    {vitestBanner + "stdout | a.test.js > b\n" + vitestBanner + vitestEnd, result.VerdictUntrusted, 0},
		"vitest with a test of no outcome":    {vitestBanner + strings.Replace(vitestEnd, "(1)\n   Start", "(2)\n   Start", 1), result.VerdictUntrusted, 1},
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
