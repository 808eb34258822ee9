package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/history"
)

// failedTests is what --failed runs, and what it cannot make good.
type failedTests struct {
	run        int64
	earlier    *result.Report
	tests      []*result.Test
	incomplete bool
}

func lastFailures(cmd *cli.Command, suite *chosenSuite) (*failedTests, error) {
	past, err := readHistory(cmd)
	if err != nil {
		return nil, err
	}
	defer past.Close()
	runs, err := past.List(history.Filter{Command: suite.Typed(), Dir: suite.Dir, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("no run of %q is stored: run it once without --failed", shell.Join(suite.Typed()))
	}
	// One call can store many runs: the repeats of run, the cells of matrix.
	last := runs[0]
	if last.Group != "" {
		if runs, err = past.List(history.Filter{Command: suite.Typed(), Dir: suite.Dir, Group: last.Group}); err != nil {
			return nil, err
		}
	}
	chosen := cmd.IsSet("mode") || cmd.IsSet("tty")
	failedIn := func(run *history.Run) bool { return run.Counts.Failed > 0 }
	if at := slices.IndexFunc(runs, func(run *history.Run) bool { return failedIn(run) && run.Cell == suite.options.Cell }); chosen && at >= 0 {
		last = runs[at]
	} else if at := slices.IndexFunc(runs, failedIn); at >= 0 {
		last = runs[at]
	}
	// The failures are those of a cell, and may not show in another.
	if !chosen {
		suite.options.Cell = last.Cell
	}
	var report *result.Report
	for _, run := range runs {
		if run.Cell != last.Cell || run.Verdict == result.VerdictPassed {
			continue
		}
		next, err := past.Report(run)
		if err != nil {
			return nil, err
		}
		if report == nil {
			report = next
		} else {
			report.Repeat(next)
		}
	}
	report = cmp.Or(report, &result.Report{})
	tests := slices.DeleteFunc(report.Failures(), func(test *result.Test) bool { return test.Name == "" })
	if len(tests) == 0 {
		return nil, fmt.Errorf("run %d (%s) names no failed test, so there is nothing to rerun: leave out --failed", last.ID, last.Verdict)
	}
	return &failedTests{last.ID, report, tests, !report.Trusted() || len(report.Errors) > 0 || len(tests) < report.Counts.Failed}, nil
}

// carryOver keeps a partial rerun from clearing a run that never got to some of its tests.
func (f *failedTests) carryOver(report *result.Report) {
	if f.incomplete {
		report.Reasons = append(report.Reasons,
			fmt.Sprintf("run %d was incomplete, and only its failed tests ran again: run the whole suite", f.run))
	}
}
