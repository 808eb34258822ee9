package runnertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/harness"
	"runparity/harness/runners"
	"runparity/harness/runners/plan"
)

// RanAll runs a suite with a failing test, and checks whether the report says that every test had its turn.
func RanAll(t *testing.T, suite harness.Suite, options harness.Options, want bool) *result.Report {
	t.Helper()
	report := Run(t, suite, options).Report
	if report.RanAll != want || report.Verdict() != result.VerdictFailed {
		t.Errorf("%q with %q: RanAll is %t after %s; errors %q, reasons %q",
			suite.Command, suite.Env, report.RanAll, report.Counts, report.Errors, report.Reasons())
	}
	return report
}

// RetryKeepsReports fails unless a run writes the files, and a retry of its failures leaves them alone,
// as does a listing of the suite's files.
func RetryKeepsReports(t *testing.T, suite harness.Suite, files ...string) {
	t.Helper()
	read := func() map[string]string {
		texts := map[string]string{}
		for _, file := range files {
			text, err := os.ReadFile(filepath.Join(suite.Dir, file))
			if len(text) == 0 {
				t.Fatalf("%s is empty: %v", file, err)
			}
			texts[file] = string(text)
		}
		return texts
	}
	failures := Run(t, suite, harness.Options{}).Report.Failures()
	first := read()
	retried := Run(t, suite, harness.Options{Rerun: true, Tests: failures}).Report
	if len(failures) == 0 || retried.Counts.Failed != len(failures) || !retried.Trusted() {
		t.Errorf("the retry of %q gave %s; errors %q, reasons %q", Names(failures), retried.Counts, retried.Errors, retried.Reasons())
	}
	if !suite.IsWrapper() {
		if _, err := Files(t, suite); err != nil {
			t.Error(err)
		}
	}
	if diff := cmp.Diff(first, read()); diff != "" {
		t.Errorf("the reports of the first attempt changed:\n%s", diff)
	}
}

// Files lists the files, or packages, from which the runner of a suite would deal its shards.
func Files(t *testing.T, suite harness.Suite) ([]string, error) {
	runner, command := runners.Recognise(suite.Command, suite.Dir, suite.Env, suite.Globs)
	return runner.Files(t.Context(), &plan.Request{Command: command, Jobs: 1, Scratch: t.TempDir()})
}

// RefusesMode fails unless the mode is refused, for a reason that holds the words.
func RefusesMode(t *testing.T, suite harness.Suite, mode capture.Mode, words string) {
	t.Helper()
	execution, err := harness.Run(t.Context(), suite, harness.Options{Cell: capture.CellOf(mode, "")})
	if err == nil {
		execution.Close()
	}
	if !plan.IsNoMode(err) || !strings.Contains(err.Error(), words) {
		t.Errorf("%q in %s mode: got %v, want a refusal with %q", suite.Command, mode, err, words)
	}
}

// Recognises checks which command lines a runner takes for a run of its tests. A line may start with NAME=value.
func Recognises(t *testing.T, runner plan.Runner, dir string, lines map[string]bool) {
	t.Helper()
	for line, want := range lines {
		command, words := plan.Command{Dir: dir}, strings.Fields(line)
		for strings.Contains(words[0], "=") {
			command.Env, words = append(command.Env, words[0]), words[1:]
		}
		command.Program, command.Prefix, command.Args = words[0], words[:1], words[1:]
		if got := runner.Recognises(command); got != want {
			t.Errorf("%s: recognised is %t", line, got)
		}
	}
}
