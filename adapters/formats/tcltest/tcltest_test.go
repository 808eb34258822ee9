package tcltest_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"runparity/adapters"
	"runparity/adapters/result"
	"runparity/fixtures/live"
)

func recording(t *testing.T, name string) []byte {
	t.Helper()
	output, err := os.ReadFile(live.Path("cases", "tcltest", name, "output.log"))
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func read(t testing.TB, output []byte) *result.Report {
	t.Helper()
	report, err := adapters.Read(bytes.NewReader(output), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestAMultiLineFailureGivesTheseEvents(t *testing.T) {
	want := []string{
		"start ledger-1.1", "passed ledger-1.1", "start ledger-1.2", "failed ledger-1.2",
		"start ledger-1.3", "passed ledger-1.3", "start ledger-1.4", "passed ledger-1.4", "skipped ledger-1.5",
		"start ledger-1.6", "passed ledger-1.6", "end true: 4 passed, 1 failed, 1 skipped",
	}
	output := recording(t, "multiline-description-full-verbose")
	for _, reader := range []io.Reader{bytes.NewReader(output), iotest.OneByteReader(bytes.NewReader(output))} {
		var got []string
		report, err := adapters.Read(reader, adapters.Options{Observe: func(event result.Event) {
			switch event.Kind {
			case result.TestStarted:
				got = append(got, "start "+event.Test.Name)
			case result.TestFinished:
				got = append(got, event.Test.Status.String()+" "+event.Test.Name)
			case result.RunEnded:
				got = append(got, fmt.Sprintf("end %t: %s", event.Ending.Complete, event.Ending.Claim))
			default:
				got = append(got, fmt.Sprintf("%+v", event))
			}
		}})
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Fatalf("%v\n%s", err, diff)
		}
		failure := &result.Test{
			Name: "ledger-1.2", Status: result.Failed, File: "/home/dev/project/ledger.test", Line: 8, Timed: true,
			Span: result.Lines(8, 22),
			Detail: &result.Detail{Shape: result.Shape{
				Description: "a refund lowers the balance\n    by the refunded amount,\n    not by the original price",
				Message:     "Result was: 60\nResult should have been (exact matching): 75",
				Trace:       "Contents of test case:\n    expr {100 - 40}",
				Expected:    "75", Actual: "60",
			}},
		}
		if diff := cmp.Diff(failure, report.Tests[1]); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAFilesErrorKeepsItsFileAndTrace(t *testing.T) {
	for name, want := range map[string]result.RunError{
		"source-error-multiproc":         {File: "alpha.test", Message: `invalid command name "loadPalette"`, Trace: `"loadPalette sunset"`},
		"setup-failure-with-msec-aborts": {File: "timing.test", Message: `can't read "timeStart": no such variable`, Trace: "line 8"},
	} {
		got := read(t, recording(t, name)).Errors
		if len(got) != 1 || got[0].File != want.File || got[0].Message != want.Message || !strings.Contains(got[0].Trace, want.Trace) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestALostLineNeverWedgesTheReader(t *testing.T) {
	for _, name := range []string{"banner-lookalike-descriptions", "setup-and-cleanup-failures", "all-multiproc"} {
		whole := bytes.SplitAfter(recording(t, name), []byte("\n"))
		passes := result.Tally(read(t, bytes.Join(whole, nil)).Tests).Passed
		for lost, line := range whole {
			report := read(t, append(bytes.Join(whole[:lost], nil), bytes.Join(whole[lost+1:], nil)...))
			if bytes.Contains(line, []byte("PASSED")) || bytes.Contains(line, []byte("Total")) {
				continue
			}
			if !report.SummaryDetected || report.Verdict() != result.VerdictFailed || result.Tally(report.Tests).Passed < passes {
				t.Errorf("%s without line %d: %s, summary %t", name, lost+1, result.Tally(report.Tests), report.SummaryDetected)
			}
		}
	}
}

func TestAReportWithoutItsClosingBannerIsDoubted(t *testing.T) {
	report := read(t, bytes.Replace(recording(t, "multiline-description"), []byte("==== ledger-1.2 FAILED\n"), nil, 1))
	want := []string{
		`line 6: the report of "ledger-1.2" has no closing banner`,
		"line 26: a failure's report was never closed, so what follows the run here was not read",
	}
	if diff := cmp.Diff(want, report.Reasons()); diff != "" || len(report.Tests) != 6 {
		t.Errorf("%d tests\n%s", len(report.Tests), diff)
	}
}

func TestAnUnclosedLookAlikeNeverSwallowsTheNextRun(t *testing.T) {
	const (
		summary = "a.test:\tTotal\t1\tPassed\t1\tSkipped\t0\tFailed\t0\n"
		redTAP  = "TAP version 13\n1..1\nnot ok 1 - later\n"
	)
	for _, printed := range []string{"\n==== t-1 heading\n", "\n==== ghost FAILED\n---- Result was:\n", "log:\n==== ghost FAILED\n---- Result was:\n"} {
		for _, frame := range []string{"---- t-1 start\n%s++++ t-1 PASSED\n", "---- t-1 start\n%s", "%s"} {
			if report := read(t, []byte(fmt.Sprintf(frame, printed)+summary+redTAP)); report.Verdict() != result.VerdictFailed {
				t.Errorf("%s when %q frames %q", report.Verdict(), frame, printed)
			}
		}
	}
}

func TestAnExpectedValueMayQuoteItsOwnClosingBanner(t *testing.T) {
	output := bytes.Replace(recording(t, "multiline-description"), []byte("\n75\n"), []byte("\n==== ledger-1.2 FAILED\n75\n"), 1)
	if report := read(t, output); report.Tests[1].Shape().Expected != "==== ledger-1.2 FAILED\n75" || !report.Trusted() {
		t.Errorf("%+v %q", report.Tests[1].Shape(), report.Reasons())
	}
}

func TestLookAlikePassesInATestAreNotKept(t *testing.T) {
	output := "---- t-1 start\n++++ t-1 PASSED\n---- t-2 start\n" + strings.Repeat("++++ ghost PASSED\n", 100_000)
	if cut := read(t, []byte(output)); len(cut.Tests) > 70_000 || cut.Verdict() != result.VerdictFailed {
		t.Errorf("%d tests, %s", len(cut.Tests), cut.Verdict())
	}
	whole := read(t, []byte(output+"++++ t-2 PASSED\na.test:\tTotal\t2\tPassed\t2\tSkipped\t0\tFailed\t0\n"))
	if len(whole.Tests) != 2 || whole.Verdict() != result.VerdictPassed {
		t.Errorf("%d tests, %s", len(whole.Tests), whole.Verdict())
	}
}

func TestOnlyATestsLastOutcomeCounts(t *testing.T) {
	const start, pass = "---- ledger-1.2 start\n", "++++ ledger-1.2 PASSED\n"
	plain := recording(t, "multiline-description")
	want := read(t, plain)
	for _, printed := range []string{
		pass + pass, pass + "++++ ghost PASSED\n", "++++ ledger-1.2 SKIPPED: no\n",
		pass + "ledger.test:\tTotal\t2\tPassed\t2\tSkipped\t0\tFailed\t0\n",
	} {
		got := read(t, bytes.Replace(plain, []byte(start), []byte(start+printed), 1))
		if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(result.Span{})); diff != "" {
			t.Errorf("when the failing body prints %q:\n%s", printed, diff)
		}
	}
}

func TestAValueMayQuoteItsOwnStartAndPass(t *testing.T) {
	const value = "---- ledger-1.2 start\n++++ ledger-1.2 PASSED"
	report := read(t, bytes.Replace(recording(t, "multiline-description"), []byte("\n60\n"), []byte("\n"+value+"\n"), 1))
	if report.Tests[1].Shape().Actual != value || !report.Trusted() {
		t.Errorf("%+v %q", report.Tests[1].Shape(), report.Reasons())
	}
}

func TestLinesPaddedByATerminalGiveTheSameOutcomes(t *testing.T) {
	report := read(t, bytes.ReplaceAll(recording(t, "all-multiproc"), []byte("\n"), []byte("  \n")))
	if want := (result.Counts{Passed: 4, Failed: 2, Skipped: 2}); result.Tally(report.Tests) != want || !report.Trusted() {
		t.Errorf("%s %q", result.Tally(report.Tests), report.Reasons())
	}
}

func TestAGreenFileNeverReplacesARedOne(t *testing.T) {
	const red = "\n==== t-1 adds FAILED\n---- Result was:\n1\n---- Result should have been (exact matching):\n2\n==== t-1 FAILED\n\n" +
		"a.test:\tTotal\t1\tPassed\t0\tSkipped\t0\tFailed\t1\n"
	for file, want := range map[string]result.Verdict{"a.test": result.VerdictUntrusted, "b.test": result.VerdictFailed} {
		green := "++++ t-1 PASSED\n" + file + ":\tTotal\t1\tPassed\t1\tSkipped\t0\tFailed\t0\n"
		if got := read(t, []byte(red+green)).Verdict(); got != want {
			t.Errorf("a.test and then %s is %s", file, got)
		}
	}
}

// generated is a run in which one test of each failEvery fails, with a description of two lines.
func generated(tests, failEvery int) []byte {
	var output bytes.Buffer
	for i := range tests {
		fmt.Fprintf(&output, "---- sum-%d start\n", i)
		if i%failEvery > 0 {
			fmt.Fprintf(&output, "++++ sum-%d PASSED\n", i)
			continue
		}
		fmt.Fprintf(&output, "\n\n==== sum-%[1]d adds\n    two numbers FAILED\n==== Contents of test case:\nadd 1 2\n"+
			"---- Result was:\n%[1]d\n---- Result should have been (exact matching):\n3\n==== sum-%[1]d FAILED\n\n", i)
	}
	failed := tests / failEvery
	fmt.Fprintf(&output, "sum.test:\tTotal\t%d\tPassed\t%d\tSkipped\t0\tFailed\t%d\n", tests, tests-failed, failed)
	return output.Bytes()
}

func BenchmarkRead(b *testing.B) {
	for _, failEvery := range []int{50, 1} {
		for _, tests := range []int{20_000, 200_000} {
			b.Run(fmt.Sprintf("tests=%d/failEvery=%d", tests, failEvery), func(b *testing.B) {
				output := generated(tests, failEvery)
				b.SetBytes(int64(len(output)))
				b.ReportAllocs()
				for b.Loop() {
					if report := read(b, output); len(report.Tests) != tests || !report.Trusted() {
						b.Fatal(len(report.Tests), report.Reasons())
					}
				}
			})
		}
	}
}

func TestARunThatAnUnclosedLookAlikeHidIsNoPass(t *testing.T) {
	quoting := append(recording(t, "quoted-report-default-verbose"), recording(t, "confounding-output-all-green")...)
	report := read(t, append(quoting, "TAP version 13\n1..1\nnot ok 1 - later\n"...))
	if report.Verdict() == result.VerdictPassed {
		t.Errorf("passed with %s", report.Counts)
	}
}
