package bats_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/bats"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/runnertest"
)

func suite(t *testing.T, args ...string) harness.Suite {
	live.Need(t, "bats")
	return harness.Suite{Command: append([]string{"bats"}, args...), Dir: live.Suite(t, "bats")}
}

func TestModesAreRealAndTheConsoleAgrees(t *testing.T) {
	want := []string{
		"failed keeps # TODO in its name", "passed connects", `passed costs $5 (a+b) "net"`,
		"passed starts", "passed starts in 5ms", "skipped uses a proxy",
	}
	for _, cell := range capture.FullGrid().Cells() {
		tests := suite(t, "test")
		// One kind of terminal reads the side file, and the other the console.
		additions := map[capture.TTY]plan.Additions{capture.Pipe: plan.AddAll, capture.PTY: plan.AddSideOnly}[cell.TTY()]
		report := runnertest.Run(t, tests, harness.Options{Cell: cell, Jobs: 1, Additions: additions}).Report
		if diff := cmp.Diff(want, runnertest.Outcomes(report.Tests)); diff != "" || !report.Trusted() {
			t.Error(cell, diff, report.Reasons())
		}
		processesIn := map[capture.Mode]int{capture.Single: 1, capture.Multi: 2}
		if got, want := live.TakeProcesses(t, tests.Dir), processesIn[cell.Mode()]; got != want {
			t.Errorf("%s: got %d calls of bats, want %d", cell, got, want)
		}
	}
}

func TestSelectionIsExact(t *testing.T) {
	tests := suite(t, "--pretty", "test")
	all := runnertest.Run(t, tests, harness.Options{}).Report.Tests
	chosen := []*result.Test{all[0], all[2], all[4]}
	for _, mode := range []capture.Mode{capture.Single, capture.Multi} {
		report := runnertest.Run(t, tests, harness.Options{Cell: capture.CellOf(mode, ""), Tests: chosen}).Report
		if diff := cmp.Diff(runnertest.Outcomes(chosen), runnertest.Outcomes(report.Tests)); diff != "" {
			t.Error(mode, diff)
		}
	}
	report := runnertest.Run(t, tests, harness.Options{Tests: []*result.Test{{Name: "absent"}}}).Report
	if report.Verdict() == result.VerdictPassed || len(report.Tests) > 0 {
		t.Errorf("got %s with %s for a test that does not exist", report.Verdict(), report.Counts)
	}
}

func TestAStoppedRunNamesTheHungTest(t *testing.T) {
	tests := suite(t, "test/net.bats")
	tests.Env = []string{"HANG=1"}
	report := runnertest.InterruptAt(t, tests, "connects")
	if diff := cmp.Diff([]string{"failed connects"}, runnertest.Outcomes(report.Tests)); diff != "" {
		t.Error(diff)
	}
}

func TestAStopLeavesTestsOut(t *testing.T) {
	for _, additions := range []plan.Additions{plan.AddAll, plan.AddForPipe} {
		tests := suite(t, "test")
		runnertest.RanAll(t, tests, harness.Options{Additions: additions}, true)
		live.Write(t, tests.Dir, "test/cli.bats", "setup_file() { false; }\n@test 'is left out' {\n  true\n}\n")
		runnertest.RanAll(t, tests, harness.Options{Additions: additions}, false)
	}
}

func TestAbortLeavesTestsOut(t *testing.T) {
	tests := suite(t, "--abort", "test")
	tests.Command[0] = filepath.Join(os.Getenv("RUNPARITY_TOOLS"), "bats", "bin", "bats") // Debian's has no --abort
	live.Works(t, tests.Command[0], "--version")
	for _, additions := range []plan.Additions{plan.AddAll, plan.AddForPipe} {
		runnertest.RanAll(t, tests, harness.Options{Additions: additions}, false)
	}
}

func TestOnlyTheFirstAttemptWritesTheReport(t *testing.T) {
	tests := suite(t, "--report-formatter", "tap", "test")
	runnertest.RetryKeepsReports(t, tests, "report.tap")
	runnertest.RefusesMode(t, tests, capture.Multi, "--report-formatter")
}

func TestQuestionsAreNoRuns(t *testing.T) {
	runnertest.Recognises(t, bats.Runner, "", map[string]bool{
		"bats -rT test": true, "bats -f -c test": true, "bats --count test": false, "bats -rc test": false, "bats -v": false,
		"bats": false,
	})
}
