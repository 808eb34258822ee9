package adapters_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// readStarted reads a console as that of a process which runparity started, and which exited 0.
func readStarted(t *testing.T, console string, runs result.Runs) *result.Report {
	t.Helper()
	process := capture.Capture{
		Command: []string{"make", "test"}, Console: capture.Bytes(console), Exit: capture.Exit{Code: new(0)},
	}
	report, err := adapters.ReportOf(process, adapters.Reading{Runs: runs})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestTheRunsOfAStartedProcessAddUp(t *testing.T) {
	const goRun = "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t0.01s\n"
	for name, console := range map[string]string{
		"tap":     redTAP + greenTAP,
		"bats":    "1..1\nnot ok 1 works\n1..1\nok 1 works\n",
		"go test": strings.NewReplacer("PASS", "FAIL", "ok  ", "FAIL").Replace(goRun) + goRun,
		"pytest":  "F  [100%]\nFAILED t.py::test_a - no\n1 failed in 0.01s\n.  [100%]\n1 passed in 0.01s\n",
		"rspec": "F\n\nFinished in 0.1 seconds (files took 0.1 seconds to load)\n1 example, 1 failure\n\n" +
			".\n\nFinished in 0.1 seconds (files took 0.1 seconds to load)\n1 example, 0 failures\n",
		"tcltest": "\n==== t-1 adds FAILED\n==== t-1 FAILED\n\na.test:\tTotal\t1\tPassed\t0\tSkipped\t0\tFailed\t1\n" +
			"++++ t-1 PASSED\na.test:\tTotal\t1\tPassed\t1\tSkipped\t0\tFailed\t0\n",
	} {
		if got := readStarted(t, console, result.RunsUndecided).Counts; got != (result.Counts{Passed: 1, Failed: 1}) {
			t.Errorf("%s: got %s", name, got)
		}
	}
	if got := readStarted(t, redTAP+greenTAP, result.LastRun).Verdict(); got != result.VerdictPassed {
		t.Errorf("with --runs last: got %s", got)
	}
}

func TestACachedResultIsNoExecution(t *testing.T) {
	const cached = "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t(cached)\n"
	started := readStarted(t, cached, result.RunsUndecided)
	if started.Verdict() != result.VerdictUntrusted || !strings.Contains(strings.Join(started.Reasons(), ""), "-count=1") {
		t.Errorf("a started process: got %s %q", started.Verdict(), started.Reasons())
	}
	if log := read(t, []byte(cached)); log.Verdict() != result.VerdictPassed {
		t.Errorf("a log: got %s %q", log.Verdict(), log.Reasons())
	}
}

func TestALiveReadingAndAReplayGiveOneReport(t *testing.T) {
	const cut = "TAP version 13\n1..2\nok 1 - a\n"
	for _, c := range []struct{ why, side, want string }{
		{"the side channel has results", cut, "unit: side channel: "},
		{"the console stands in", "nothing of use\n", "unit: the exit code is 3"},
	} {
		process := capture.Capture{
			Name: "unit", Console: capture.Bytes(greenTAP), Side: capture.Bytes(c.side), Exit: capture.Exit{Code: new(3)},
		}
		live := adapters.Reading{Source: adapters.SideChannel}
		live.Report, live.Err = adapters.Read(strings.NewReader(c.side), adapters.Options{})
		first, liveErr := adapters.ReportOf(process, live)
		again, err := adapters.ReportOf(process, adapters.Reading{})
		if liveErr != nil || err != nil {
			t.Fatal(liveErr, err)
		}
		if diff := cmp.Diff(first, again); diff != "" || !strings.HasPrefix(first.Reasons()[0], c.want) {
			t.Errorf("%s: got %q\n%s", c.why, first.Reasons(), diff)
		}
	}
}

func TestTheConsoleIsNoSideChannelThoughThereIsOne(t *testing.T) {
	process := capture.Capture{Console: capture.Bytes("prose\n"), Side: capture.Bytes(greenTAP)}
	report, err := adapters.ReportOf(process, adapters.Reading{Source: adapters.Console})
	if err != nil || !report.HasDoubt(result.NoKnownFormat) || report.Doubts[0].Origin != nil {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestASpanNamesItsCapture(t *testing.T) {
	var parts []*result.Report
	for _, status := range []result.Status{result.Passed, result.Failed} {
		tests := []*result.Test{{Name: status.String(), Status: status, Span: result.At(7)}}
		parts = append(parts, &result.Report{Tests: tests, Counts: result.Tally(tests)})
	}
	report := adapters.Combine(&capture.Recording{Captures: make([]capture.Capture, 2)}, parts)
	if first, second := report.Tests[0].Span, report.Tests[1].Span; first.Capture != 0 || second.Capture != 2 {
		t.Errorf("got %+v and %+v", first, second)
	}
}
