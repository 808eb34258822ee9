package run

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/history"
)

// chooseFailed narrows the job to the failures of the last call that ran its command.
func (j *job) chooseFailed() error {
	past, err := j.session.ReadHistory()
	if err != nil {
		return err
	}
	defer past.Close()
	runs, err := j.lastRuns(past)
	if err != nil {
		return err
	}
	last := j.failedAmong(runs)
	report, err := foldFailures(past, runs, last.Cell)
	if err != nil {
		return err
	}
	tests := slices.DeleteFunc(report.Failures(), func(test *result.Test) bool { return test.Name == "" })
	if len(tests) == 0 {
		return fmt.Errorf("run %d (%s) names no failed test, so there is nothing to rerun: leave out --failed",
			last.ID, last.Verdict)
	}
	// The failures are those of a cell, and may not show in another.
	if !j.CellChosen {
		j.Cell = last.Cell
	}
	if !report.RanAll {
		j.session.Say("run %d may have stopped at a failure, so the whole suite runs", last.ID)
		return nil
	}
	j.Tests, j.Earlier = tests, report
	if !report.Trusted() || len(report.Errors) > 0 || len(tests) < report.Counts.Failed {
		j.incomplete = last.ID
	}
	return nil
}

// lastRuns returns all that the last call stored, newest first: the repeats of run, or the cells of matrix.
func (j *job) lastRuns(past *history.History) ([]*history.Run, error) {
	command := j.Suite.Typed()
	runs, err := past.List(history.Filter{Command: command, Dir: j.Suite.Dir, Limit: 1})
	switch {
	case err != nil:
		return nil, err
	case len(runs) == 0:
		return nil, fmt.Errorf("no run of %q is stored: run it once without --failed", shell.Join(command))
	case runs[0].Group == "":
		return runs, nil
	}
	return past.List(history.Filter{Command: command, Dir: j.Suite.Dir, Group: runs[0].Group})
}

// failedAmong prefers a run with failures, and among those one in the chosen cell.
func (j *job) failedAmong(runs []*history.Run) *history.Run {
	failed := slices.DeleteFunc(slices.Clone(runs), func(run *history.Run) bool { return run.Counts.Failed == 0 })
	if len(failed) == 0 {
		return runs[0]
	}
	inCell := slices.IndexFunc(failed, func(run *history.Run) bool { return j.CellChosen && run.Cell == j.Cell })
	return failed[max(inCell, 0)]
}

// foldFailures folds the runs of a cell that did not pass.
func foldFailures(past *history.History, runs []*history.Run, cell capture.Cell) (*result.Report, error) {
	var worst *result.Report
	for _, run := range runs {
		if run.Cell != cell || run.Verdict == result.VerdictPassed {
			continue
		}
		next, err := past.Report(run)
		if err != nil {
			return nil, err
		}
		if worst == nil {
			worst = next
		} else {
			worst.Repeat(next)
		}
	}
	return cmp.Or(worst, &result.Report{}), nil
}
