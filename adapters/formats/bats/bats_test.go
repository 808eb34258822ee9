package bats_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
)

func read(t *testing.T, output string) *result.Report {
	t.Helper()
	report, err := adapters.Read(strings.NewReader(output), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestTestsThatDidNotRunAreNoPass(t *testing.T) {
	report := read(t, "a.bats\n ✓ opens\n\n2 tests, 0 failures, 1 not run\n")
	if report.Verdict() != result.VerdictUntrusted || report.Counts.Passed != 1 {
		t.Errorf("%s with %s", report.Verdict(), report.Counts)
	}
}

func TestTheNextTestsNotesAreNotTheFailures(t *testing.T) {
	report := read(t, "a.bats\n ✗ opens\n   stuck at 1/3\n   closes     2/2\n   a note\n ✓ closes\n\n2 tests, 1 failure\n")
	if got := report.Tests[0].Shape().Message; got != "stuck at 1/3" || !report.Trusted() {
		t.Errorf("%q, %q", got, report.Reasons())
	}
}
