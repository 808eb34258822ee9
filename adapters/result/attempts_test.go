package result

import (
	"strings"
	"testing"
)

// ran makes a finished run from names. A failed test's name ends in "!".
func ran(names string) *Report {
	report := &Report{SummaryDetected: true, RanAll: true}
	for _, name := range strings.Fields(names) {
		test := &Test{Name: strings.TrimSuffix(name, "!"), Status: Passed}
		if test.Name != name {
			test.Status = Failed
		}
		report.Tests = append(report.Tests, test)
	}
	report.Counts = Tally(report.Tests)
	report.WeighExit(min(report.Counts.Failed, 1))
	return report
}

func outcomes(t *testing.T, report *Report) string {
	t.Helper()
	if report.Counts != Tally(report.Tests) {
		t.Errorf("the counts are %s, the tests %s", report.Counts, Tally(report.Tests))
	}
	text := string(report.Verdict()) + ":"
	for _, test := range report.Tests {
		text += " " + test.Name
		if test.Flaky {
			text += "~"
		} else if test.Status == Failed {
			text += "!"
		}
	}
	return text
}

func TestARetryClearsOnlyWhatItSawPass(t *testing.T) {
	for _, c := range []struct{ why, first, again, want string }{
		{"a flake", "a b!", "b", "passed: a b~"},
		{"a real failure", "a b!", "b!", "failed: a b!"},
		{"it did not run", "a b!", "a", "failed: a b!"},
		{"one of two namesakes ran", "b! b!", "b", "failed: b! b!"},
		{"a test that was never reached fails", "a!", "a b!", "failed: a~ b!"},
		{"a test that was never reached passes", "a!", "a b", "passed: a~ b"},
		{"a test that had passed fails", "a b!", "a! b", "failed: a! b~"},
		{"a nameless test fails", "a!", "a !", "failed: a! !"},
	} {
		report := ran(c.first)
		if report.Retry(ran(c.again)); outcomes(t, report) != c.want {
			t.Errorf("%s: got %q, want %q", c.why, outcomes(t, report), c.want)
		}
	}
}

func TestAfterAPossibleStopOnlyAWholeRerunClears(t *testing.T) {
	for _, c := range []struct{ why, first, again, want string }{
		{"only the failure ran again", "a b!", "b", "failed: a b!"},
		{"as many others ran", "a b!", "b c", "failed: a b! c"},
		{"the whole suite ran", "a b!", "a b c", "passed: a b~ c"},
		{"the whole suite stopped later", "a b!", "a b c!", "failed: a b~ c!"},
	} {
		report := ran(c.first)
		report.RanAll = false
		if report.Retry(ran(c.again)); outcomes(t, report) != c.want {
			t.Errorf("%s: got %q, want %q", c.why, outcomes(t, report), c.want)
		}
	}
}

func TestASkippedTestThatFailsInARetryCounts(t *testing.T) {
	report := ran("a b!")
	report.Tests[0].Status = Skipped
	report.Counts = Tally(report.Tests)
	if report.Retry(ran("a! b")); outcomes(t, report) != "failed: a! b~" {
		t.Errorf("got %q", outcomes(t, report))
	}
}

func TestARetryClearsNothingIfEitherRunIsIncomplete(t *testing.T) {
	for side := range 2 {
		runs := [2]*Report{ran("a b!"), ran("b")}
		runs[side].Doubts = []Doubt{{Kind: Reported, Text: "cut short"}}
		if runs[0].Retry(runs[1]); runs[0].Verdict() == VerdictPassed {
			t.Errorf("run %d was cut short, and the verdict is passed", side)
		}
	}
}

func TestRepeatsKeepTheWorstOfEachTest(t *testing.T) {
	report, retried := ran("a b c c d"), ran("a b c c d")
	retried.Tests[4].Flaky = true
	for _, again := range []*Report{ran("a! b c c! d"), retried, ran("a b c c d e!")} {
		report.Repeat(again)
	}
	if got := outcomes(t, report); got != "failed: a! b c! c d~ e!" {
		t.Errorf("got %q", got)
	}
	green := ran("a")
	if green.Repeat(ran("")); green.Verdict() != VerdictUntrusted {
		t.Errorf("a repeat with no tests gives %s", green.Verdict())
	}
}

func TestOnlyAParentWithNoFailureOfItsOwnFollowsItsSubtests(t *testing.T) {
	failed := func(message, name string, suite ...string) *Test {
		return &Test{Name: name, Suite: suite, Status: Failed, Detail: &Detail{Shape: Shape{Message: message}}}
	}
	report := &Report{Tests: []*Test{
		failed("", "TestA", "pkg"), failed("no", "TestA/x/y", "pkg"),
		failed("1 subtest failed", "parent"), failed("no", "child", "parent"),
		failed("404", "GET /users", "api"), failed("404", "GET /users/1", "api"),
	}}
	if parents := report.FailedParents(); len(parents) != 2 || !parents[report.Tests[0]] || !parents[report.Tests[2]] {
		t.Errorf("got %v", parents)
	}
}
