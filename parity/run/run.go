// Package run is the job of running one suite in one cell.
//
// Each repeat is a run of its own in the history, and their reports fold into one that keeps the worse
// of everything. Reporters hear of tests as they finish, unless a retry or a repeat could still change them.
package run

import (
	"context"
	"errors"
	"fmt"

	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/harness"
	"runparity/harness/runners/plan"
)

// Options say what to run, and how often.
type Options struct {
	Suite harness.Suite
	harness.Options
	Repeat       int // 0 means once
	UntilFailure bool
	Retries      int
	Failed       bool // run only what failed last time
	CellChosen   bool // with Failed, keep Cell in place of that of the failures
	Reporters    []string
}

type job struct {
	Options
	session  *harness.Session
	reporter *reporters.Set
	// incomplete is the run whose failures run again, if it had trouble that no rerun of named tests makes good.
	incomplete int64
}

// Suite runs and stores the suite, and shows it through the reporters.
func Suite(ctx context.Context, session *harness.Session, options Options) (*result.Report, error) {
	j := &job{Options: options, session: session}
	err := session.CheckStorage()
	if err == nil && options.Failed {
		err = j.chooseFailed()
	}
	if err != nil {
		return nil, err
	}
	var first *harness.Execution
	j.reporter, err = reporters.Open(j.Reporters, session.Setting(func() *capture.Recording { return first.Recording }))
	if err != nil {
		return nil, err
	}
	defer j.reporter.Close()
	first, err = j.once(ctx, 1)
	if err != nil {
		return nil, err
	}
	defer first.Close()
	if err := j.repeat(ctx, first.Report); err != nil {
		return nil, err
	}
	if err := j.reporter.Finish(first.Report); err != nil {
		return nil, err
	}
	if first.Unreadable() {
		return nil, errors.New("the output is in no known format: `runparity formats` lists them, and --format names one")
	}
	return first.Report, nil
}

// repeat folds the further runs into the report of the first.
func (j *job) repeat(ctx context.Context, report *result.Report) error {
	runs, verdicts := 1, map[result.Verdict]int{report.Verdict(): 1}
	more := func() bool { return runs < j.Repeat && (!j.UntilFailure || report.Verdict() == result.VerdictPassed) }
	for ; more() && ctx.Err() == nil; runs++ {
		next, err := j.once(ctx, runs+1)
		if err != nil {
			return err
		}
		verdicts[next.Report.Verdict()]++
		report.Repeat(next.Report)
		next.Close()
	}
	if more() {
		report.Doubt(result.NotAllRan, fmt.Sprintf("only %d of the %d runs were made", runs, j.Repeat))
	}
	if runs > 1 {
		j.session.Say("%d of %d runs passed", verdicts[result.VerdictPassed], runs)
	}
	return nil
}

// once runs the suite with its retries.
func (j *job) once(ctx context.Context, number int) (*harness.Execution, error) {
	task := harness.Task{
		Suite: j.Suite, Options: j.Options.Options, Retries: j.Retries, NameFailures: !j.reporter.Streams(),
	}
	if j.Repeat > 1 {
		task.Step = fmt.Sprintf(", run %d of %d", number, j.Repeat)
	} else if j.Retries == 0 {
		// A later attempt could change any outcome, so only now may reporters hear of each at once.
		task.Observe = func(event result.Event) { _ = j.reporter.Event(event) }
	}
	task.Planned = func([]plan.Process) { j.reporter.Begin(j.Suite.Runner().Name, shell.Join(j.Suite.Typed())) }
	task.Review = func(execution *harness.Execution) {
		if !execution.Report.Trusted() && ctx.Err() == nil {
			j.session.ShowOutputEnd(execution.Recording)
		}
		execution.Partial = j.Earlier != nil
		if j.incomplete != 0 {
			execution.Report.Doubt(result.NotAllRan,
				fmt.Sprintf("run %d was incomplete, and only its failed tests ran again: run the whole suite", j.incomplete))
		}
	}
	execution, err := j.session.Run(ctx, task)
	if err == nil && execution.ID != 0 {
		j.session.Say("stored as run %d: %s (%s)", execution.ID, execution.Report.Verdict(), execution.Report.Counts)
	}
	if err == nil && j.Repeat > 1 {
		execution.Report.NameRun(execution.ID)
	}
	return execution, err
}
