package adapters_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// readStarted reads a console as that of a process which runparity started, and which exited 0.
func readStarted(t *testing.T, console string, runs result.Runs) *result.Report {
	t.Helper()
	process := capture.Capture{Command: []string{"make", "test"}, Console: capture.Bytes(console), Exit: capture.Exit{Code: new(0)}}
	report, err := adapters.ReadCapture(process, runs)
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
