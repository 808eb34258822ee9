package scrape_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
)

func TestSummaries(t *testing.T) {
	const (
		green, red, unsure = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted

		minitestGreen = "2 runs, 2 assertions, 0 failures, 0 errors, 0 skips\n"
	)
	for name, c := range map[string]struct {
		log, counts string
		verdict     result.Verdict
	}{
		"JUnit 4":   {"Tests run: 3,  Failures: 1", "2 passed, 1 failed", red},
		"ScalaTest": {"[info] Tests: succeeded 3, failed 0, canceled 1, ignored 1, pending 1", "3 passed, 2 skipped, 1 pending", green},
		"dotnet's assemblies add up": {
			"Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5, Duration: 31 ms - A.dll (net8.0)\n" +
				"Passed!  - Failed:     0, Passed:     2, Skipped:     1, Total:     3, Duration: 1 s - B.dll (net8.0)",
			"6 passed, 1 failed, 1 skipped", red,
		},
		"dotnet's host crashed":              {"Passed!  - Failed: 0, Passed: 2, Skipped: 0, Total: 2\nTest Run Aborted.", "2 passed", red},
		"dotnet 9 cannot build a project":    {"Test summary: total: 2, failed: 0, succeeded: 2, skipped: 0, duration: 0.9s\nBuild failed with 1 error(s) in 2.0s", "2 passed", red},
		"counters that do not add up":        {"Test summary: total: 5, failed: 0, succeeded: 4, skipped: 0, duration: 0.9s", "4 passed", unsure},
		"Catch2, green":                      {"All tests passed (5 assertions in 3 test cases)", "3 passed", green},
		"Catch2, red":                        {"test cases: 4 | 2 passed | 1 failed | 1 failed as expected", "2 passed, 1 failed, 1 pending", red},
		"Jasmine":                            {"5 specs, 1 failure, 1 pending spec", "3 passed, 1 failed, 1 pending", red},
		"Cucumber":                           {"3 scenarios (1 undefined, 2 passed)", "2 passed, 1 failed", red},
		"busted":                             {"1 success / 0 failures / 0 errors / 1 pending : 0.01 seconds", "1 passed, 1 pending", green},
		"a red binary of Catch2 comes first": {"test cases: 1 | 1 failed\nAll tests passed (1 assertion in 1 test case)", "1 passed, 1 failed", red},
		"an exit code alone is no pass":      {"exit code: 0", "no tests counted", unsure},
		"an exit code fails a green summary": {minitestGreen + "##[error]Process completed with exit code 2.", "2 passed", red},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := adapters.Read(strings.NewReader(c.log), adapters.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if report.Counts.String() != c.counts || report.Verdict() != c.verdict || report.Confidence != result.Scraped {
				t.Errorf("got %s, %s, %s %q; want %s, %s", report.Confidence, report.Verdict(), report.Counts, report.Reasons(), c.verdict, c.counts)
			}
		})
	}
}

func TestProseIsNoResult(t *testing.T) {
	for _, prose := range []string{
		"OK", "Yesterday it said 4 runs, 6 assertions, 0 failures, 0 errors, 0 skips", "3 tests, 0 failures so far", "The exit code: 1 surprised me",
	} {
		if report, err := adapters.Read(strings.NewReader(prose), adapters.Options{}); !adapters.IsUnreadable(err) {
			t.Errorf("%q reads as %+v", prose, report)
		}
	}
}
