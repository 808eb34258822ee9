//go:build unix

package harness_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/harness/runners/runnertest"
	"runparity/history"
)

func TestAWrapperCannotHideAFailureNorCountATestTwice(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"bats b.bats; true",
		"bats b.bats | tee log",
		"bats b.bats | sed 's/^/[shop] /'",
		"bats b.bats | sed 's/ok \\([0-9]\\)/ok \\1 -/'",
		"bats b.bats >/dev/null 2>&1 || true",
		"bats b.bats >log; printf '1..1\\nok 1 - weighs\\n'",
	} {
		execution := runnertest.Run(t, shop(t, "pays false", line), harness.Options{})
		if report := execution.Report; report.Counts != (result.Counts{Passed: 1, Failed: 1}) {
			t.Errorf("%s: %s", line, report.Counts)
		}
		replayed, err := adapters.ReportOf(execution.Recording.Captures[0], adapters.Reading{})
		if err != nil || replayed.Verdict() == result.VerdictPassed {
			t.Errorf("%s: its capture reads as %+v (%v)", line, replayed, err)
		}
	}
}

func TestAWrapperGetsTheOutputAndTheExitCodeOfItsRunner(t *testing.T) {
	t.Parallel()
	suite := shop(t, "pays echo no cash >&2; false", "bats b.bats >out 2>err; echo $? >code")
	runnertest.Run(t, suite, harness.Options{})
	same(t, noted(t, suite, "out"), "1..2", "ok 1 weighs", "not ok 2 pays")
	same(t, noted(t, suite, "err"), "no cash")
	same(t, noted(t, suite, "code"), "1")
}

func TestAWrapperThatFailsAfterItsTestsFailsTheRun(t *testing.T) {
	t.Parallel()
	execution := runnertest.Run(t, shop(t, "", "bats a.bats; exit 3"), harness.Options{})
	report := execution.Report
	if report.Verdict() == result.VerdictPassed || *report.ExitCode != 3 || report.Counts.Passed != 1 {
		t.Errorf("%+v", report)
	}
}

func TestEachRunnerOfAWrapperIsACallThatKnowsItsFolder(t *testing.T) {
	t.Parallel()
	suite := shop(t, "", "bats a.bats; cd till && bats t.bats; printf '1..1\\nok 1 - by hand\\n'")
	live.Write(t, suite.Dir, "till/t.bats", "rings true\n")
	s := newSession(t)
	execution, err := s.Run(t.Context(), harness.Task{Suite: suite, Title: "all", Unstored: true})
	if err != nil {
		t.Fatal(err)
	}
	defer execution.Close()
	same(t, runnertest.Outcomes(execution.Report.Tests), "passed by hand", "passed opens", "passed rings")
	for _, words := range []string{"all: attached to bats\n", "all: attached to bats in till", "in no known runner"} {
		if !strings.Contains(s.said.String(), words) {
			t.Errorf("want %q in:\n%s", words, s.said)
		}
	}
	refused(t, suite, harness.Options{Shard: history.Shard{Index: 1, Count: 2}}, "cannot be sharded")
}

func TestARunnerThatATestStartsIsNoCall(t *testing.T) {
	t.Parallel()
	suite := shop(t, "", "BATS_TEST_NAME=outer bats a.bats; true")
	if execution := runnertest.Run(t, suite, harness.Options{}); len(execution.Calls) > 0 {
		t.Error(execution.Calls)
	}
}

func TestARetryAlsoRunsTheRunnerThatTheFailureKeptFromStarting(t *testing.T) {
	t.Parallel()
	suite := shop(t, "pays "+failsOnce, "bats a.bats && bats b.bats && bats c.bats")
	execution := runnertest.Run(t, suite, harness.Options{})
	if err := execution.Retry(t.Context(), suite, harness.Options{}, 1); err != nil {
		t.Fatal(err)
	}
	same(t, noted(t, suite, "ran.txt"), "opens", "weighs", "pays", "pays", "shuts")
	if report := execution.Report; report.Counts.Passed != 4 || report.Verdict() != result.VerdictPassed {
		t.Errorf("%+v", report)
	}
}

func TestOnlyTheLastOfAWrappersOwnAttemptsCountsWhenAsked(t *testing.T) {
	t.Parallel()
	suite := shop(t, "pays "+failsOnce, "bats b.bats || bats b.bats")
	if report := runnertest.Run(t, suite, harness.Options{}).Report; report.Verdict() != result.VerdictFailed {
		t.Errorf("%+v", report)
	}
	if err := os.Remove(filepath.Join(suite.Dir, "failed")); err != nil {
		t.Fatal(err)
	}
	report := runnertest.Run(t, suite, harness.Options{Runs: result.LastRun}).Report
	if report.Verdict() != result.VerdictPassed || report.Counts.Passed != 2 || len(report.Superseded) != 1 {
		t.Errorf("%+v", report)
	}
}

func TestAModeNeedsAKnownRunner(t *testing.T) {
	t.Parallel()
	suite := shop(t, "", printsAPass+"; true")
	refused(t, suite, harness.Options{Cell: multi}, "has no multi mode")
	execution := runnertest.Run(t, suite, harness.Options{Cell: multi, OrAsTyped: true})
	if !execution.OnlyAsTyped || execution.Recording.Cell.Mode() != "" || len(execution.Cells()) != 2 {
		t.Errorf("%+v", execution)
	}
}

func TestARunnersRefusalBehindAWrapperIsTheRunsOwn(t *testing.T) {
	t.Parallel()
	suite := shop(t, "", "bats --report-formatter junit *.bats || true")
	refused(t, suite, harness.Options{Cell: multi}, "each process would overwrite")
}
