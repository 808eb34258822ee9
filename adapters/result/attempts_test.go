package result

import (
	"fmt"
	"reflect"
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
		report.Retry(ran(c.again))
		if outcomes(t, report) != c.want {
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
		report.Retry(ran(c.again))
		if outcomes(t, report) != c.want {
			t.Errorf("%s: got %q, want %q", c.why, outcomes(t, report), c.want)
		}
	}
}

func TestASkippedTestThatFailsInARetryCounts(t *testing.T) {
	report := ran("a b!")
	report.Tests[0].Status = Skipped
	report.Counts = Tally(report.Tests)
	report.Retry(ran("a! b"))
	if outcomes(t, report) != "failed: a! b~" {
		t.Errorf("got %q", outcomes(t, report))
	}
}

func TestARetryClearsNothingIfEitherRunIsIncomplete(t *testing.T) {
	for side := range 2 {
		runs := [2]*Report{ran("a b!"), ran("b")}
		runs[side].Doubts = []Doubt{{Kind: Reported, Text: "cut short"}}
		runs[0].Retry(runs[1])
		if runs[0].Verdict() == VerdictPassed {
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
	green.Repeat(ran(""))
	if green.Verdict() != VerdictUntrusted {
		t.Errorf("a repeat with no tests gives %s", green.Verdict())
	}
}

// said makes a run of the one test a, which failed with the message if there is one, on the given line.
func said(message string, line int) *Report {
	report := ran("a")
	if message != "" {
		report = ran("a!")
		report.Tests[0].Edit().Message = message
	}
	report.Tests[0].Span = At(line)
	return report
}

func attemptsOf(test *Test) string {
	text := ""
	for _, attempt := range test.Attempts() {
		text += fmt.Sprintf("%d:%s:%s@%d ", attempt.Retries, attempt.Status, attempt.Shape().Message, attempt.Span.First)
	}
	return text + fmt.Sprintf("shows %s:%s after %d", test.Status, test.Shape().Message, test.Retries)
}

func TestNoAttemptIsOverwritten(t *testing.T) {
	retry, repeat := (*Report).Retry, (*Report).Repeat
	for _, c := range []struct {
		fold       func(*Report, *Report)
		runs, want string
	}{
		{retry, "x,", "0:failed:x@1 shows passed: after 1"},
		{retry, "x,y", "0:failed:x@1 1:failed:y@2 shows failed:x after 1"},
		{retry, "x,y,", "0:failed:x@1 1:failed:y@2 shows passed: after 2"},
		{retry, ",y", "0:passed:@1 shows failed:y after 1"},
		{retry, ",y,", "0:passed:@1 1:failed:y@2 shows passed: after 2"},
		{repeat, ",", "shows passed: after 0"},
		{repeat, ",y", "0:passed:@1 shows failed:y after 0"},
		{repeat, ",y,z", "0:passed:@1 1:failed:y@2 2:failed:z@3 shows failed:y after 0"},
	} {
		runs := strings.Split(c.runs, ",")
		report := said(runs[0], 1)
		for i, message := range runs[1:] {
			c.fold(report, said(message, i+2))
		}
		if got := attemptsOf(report.Tests[0]); got != c.want {
			t.Errorf("%q: got %q, want %q", c.runs, got, c.want)
		}
	}
}

func TestARunnersOwnRetriesKeepTheirNumbers(t *testing.T) {
	report, rerun := said("x", 1), said("", 3)
	report.Tests[0].Retries, rerun.Tests[0].Retries = 2, 1
	rerun.Tests[0].AddAttempt(said("y", 2).Tests[0])
	report.Retry(rerun)
	if got, want := attemptsOf(report.Tests[0]), "2:failed:x@1 3:failed:y@2 shows passed: after 4"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := attemptsOf(rerun.Tests[0]), "0:failed:y@2 shows passed: after 1"; got != want {
		t.Errorf("the rerun now has %q", got)
	}
}

func TestOnlyTheFirstAttemptsOfManyAreKept(t *testing.T) {
	report := said("first", 1)
	for range 3 * maxAttempts {
		report.Repeat(said("again", 2))
	}
	if kept := report.Tests[0].Attempts(); len(kept) != maxAttempts || kept[0].Shape().Message != "first" {
		t.Errorf("got %s", attemptsOf(report.Tests[0]))
	}
}

func TestSupersededRunsOutlastEveryFold(t *testing.T) {
	withOld := func(names string) *Report {
		report := ran(names)
		report.Supersede(ran("old!"))
		return report
	}
	report := Sum(withOld("a!"), withOld("b"))
	report.Retry(withOld("a"))
	report.Repeat(withOld("a b"))
	if len(report.Superseded) != 4 || report.Superseded[3].Tests[0].Name != "old" {
		t.Errorf("got %+v", report.Superseded)
	}
}

func TestMasksAndCaptureNumbersReachEveryPart(t *testing.T) {
	report := said("secret", 1)
	report.Retry(said("", 2))
	report.add(&Test{Name: "unseen"})
	report.Errors = []RunError{{Message: "secret", Span: At(3)}}
	report.Doubts = []Doubt{{Text: "secret", Origin: []string{"secret"}, Span: At(4)}}
	report.Supersede(said("secret", 5))
	report.ChangeText(func(text string) string { return strings.ReplaceAll(text, "secret", "***") })
	report.MoveCaptures(2)
	first, old := report.Tests[0].Attempts()[0], report.Superseded[0].Tests[0]
	texts := []string{first.Shape().Message, old.Shape().Message, report.Errors[0].Message, report.Reasons()[0]}
	if got := strings.Join(texts, " "); got != "*** *** *** ***: ***" {
		t.Errorf("got %q", got)
	}
	for _, span := range []Span{first.Span, report.Tests[0].Span, report.Errors[0].Span, report.Doubts[0].Span, old.Span} {
		if span.Capture != 3 {
			t.Errorf("got %+v", span)
		}
	}
	if none := report.Tests[1].Span; none != (Span{}) {
		t.Errorf("a test with no span got %+v", none)
	}
}

func TestATestStaysInItsSizeClass(t *testing.T) {
	if size := reflect.TypeFor[Test]().Size(); size > 128 {
		t.Errorf("a test takes %d bytes", size)
	}
}
