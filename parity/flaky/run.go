package flaky

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/parity/compare"
)

// Options say what to investigate.
type Options struct {
	Suite           harness.Suite
	harness.Options              // whose Cell is the main one
	Grid            capture.Grid // the modes and ttys to try; all, for an axis with none
	Vary            []Kind       // what to provoke
	Repeat          int          // runs of the whole suite in the main cell
	RepeatAll       bool         // also once the test of Only is explained
	Only            string       // the one test to look at, if any
	Limit           int          // how many suspects get a search of their own
	Budget          time.Duration
	Quarantine      *compare.AllowList
}

// observed is what a trial gives.
type observed struct {
	report   *result.Report
	ownOrder capture.Order
}

// job is a suite under investigation.
type job struct {
	Options
	session *harness.Session
	start   func(context.Context, Trial) (observed, error) // execute, but for tests
	pin     func(context.Context, *diagnosis)              // reproduce, but for tests
	working func(string)                                   // told what is being done
	say     func(string, ...any)

	clock   clock
	seen    *observations
	offer   offer
	refused map[refusable]*plan.Refusal
	notes   []string
	made    int             // runs of any kind
	pinned  map[string]runs // of each printed command

	// Only a run shows these.
	calls         []*harness.Call // the runners behind a wrapper
	cells         []capture.Cell  // that the command may have
	byFile        bool            // the runner can pick files, but not tests
	hidesFailures bool            // the runner exits 0 after failures
}

// Investigate provokes a suite, finds the cause of each failure, and gives each a command that shows it.
func Investigate(ctx context.Context, session *harness.Session, options Options) (*Result, error) {
	if err := session.CheckStorage(); err != nil {
		return nil, err
	}
	bar := session.Board.Add("flaky")
	defer bar.Done()
	j := &job{Options: options, session: session, pinned: map[string]runs{}}
	j.start, j.pin = j.execute, func(ctx context.Context, d *diagnosis) { d.reproduce(ctx) }
	j.working, j.say, j.clock.now = bar.Doing, session.Say, time.Now
	return j.investigate(ctx)
}

func (j *job) execute(ctx context.Context, trial Trial) (observed, error) {
	task := harness.Task{Suite: j.Suite, Options: j.optionsFor(trial), Unstored: true}
	// Only whole runs that provoke nothing are stored: the history must not hold failures of our making.
	if j.isPlain(trial) {
		task.Unstored = false
		task.Review = func(e *harness.Execution) { j.learn(ctx, e) }
	}
	execution, err := j.session.Run(ctx, task)
	if err != nil {
		return observed{}, err
	}
	defer execution.Close()
	seen := observed{report: execution.Report}
	if seen.report.Counts.Failed > 0 && seen.report.ExitCode != nil && *seen.report.ExitCode == 0 {
		j.hidesFailures = true
	}
	if task.Cell.Order() == "" && task.Tests == nil {
		seen.ownOrder = execution.OwnOrder(task.Suite)
	}
	return seen, nil
}

// learn takes from a run of the whole suite what stands behind a wrapper, which only a run shows.
func (j *job) learn(ctx context.Context, execution *harness.Execution) {
	if execution.Unreadable() && ctx.Err() == nil {
		j.session.ShowOutputEnd(execution.Recording)
	}
	if j.made > 0 && len(execution.Calls) <= len(j.calls) {
		return
	}
	j.calls, j.cells = execution.Calls, execution.Cells()
	j.byFile = slices.ContainsFunc(j.runners(), func(runner plan.Runner) bool { return !runner.SelectsTests })
	j.offer = j.findOffer(ctx)
}

func (j *job) runners() (runners []plan.Runner) {
	for _, call := range j.calls {
		runners = append(runners, call.Runner)
	}
	if runners == nil {
		return []plan.Runner{j.Suite.Runner()}
	}
	return runners
}

func (j *job) optionsFor(trial Trial) harness.Options {
	options := j.Options.Options
	options.Cell, options.Tests = trial.Cell, trial.Tests
	if !j.isPlain(trial) {
		options.Timeout = cmp.Or(options.Timeout, j.hangLimit())
	}
	return options
}

// hangLimit keeps a deadlock that was provoked from taking the whole budget.
// It leaves room for a suite that used every CPU, and now has one test at a time under load.
func (j *job) hangLimit() time.Duration {
	return max(30*time.Second, (j.clock.first * time.Duration(10+5*runtime.NumCPU())).Round(time.Second))
}

// run makes a trial. It never returns a run that the user or the budget cut short: that would count as a failure.
func (j *job) run(ctx context.Context, trial Trial) (*run, *result.Report, error) {
	if !j.clock.hasRoom(ctx, trial) {
		return nil, nil, harness.ErrOutOfTime
	}
	began := j.clock.now()
	seen, err := j.start(ctx, trial)
	if refusal := plan.RefusalIn(err); refusal != nil {
		j.refused[refusableOf(refusal.Axis, refusal.Value)] = refusal
	}
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, nil, err
	}
	j.made++
	j.clock.took(trial, j.clock.now().Sub(began))
	r := j.seen.read(trial, seen.report)
	r.ownOrder = seen.ownOrder
	return r, seen.report, nil
}

func (j *job) note(text string) {
	if !slices.Contains(j.notes, text) {
		j.notes = append(j.notes, text)
	}
}
