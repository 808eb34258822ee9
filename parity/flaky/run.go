package flaky

import (
	"context"
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/sys/proc"
	"runparity/harness"
	"runparity/harness/runners/plan"
)

// Options say what to investigate.
type Options struct {
	Suite           harness.Suite
	harness.Options        // whose Cell is the main one
	Repeat          int    // runs of the whole suite in a cell that matters
	Only            string // the one test to look at, if any
	Limit           int    // how many suspects are run alone
}

// job is a Lab's way to a real suite.
type job struct {
	Options
	session       *harness.Session
	lab           *Lab
	shown         map[capture.Cell]bool // whose command has been shown
	calls         []*harness.Call       // the runners behind a wrapper
	hidesFailures bool                  // the runner exits 0 after failures
}

// Investigate repeats a suite, finds the kind of each failure, and gives each a command that shows it.
func Investigate(ctx context.Context, session *harness.Session, options Options) (*Result, error) {
	if err := session.CheckStorage(); err != nil {
		return nil, err
	}
	bar := session.Board.Add("flaky")
	defer bar.Done()
	j := &job{Options: options, session: session, shown: map[capture.Cell]bool{}}
	j.lab = &Lab{Run: j.run, Cells: []capture.Cell{j.Cell}, Repeat: j.Repeat, Only: j.Only, Limit: j.Limit}
	j.lab.Working = bar.Doing
	found, err := j.lab.Investigate(ctx)
	if err != nil {
		return nil, err
	}
	for _, finding := range found.Findings {
		finding.Reproduce, err = j.reproduce(ctx, finding)
		if err != nil {
			finding.Notes = append(finding.Notes, "no command reproduces it: "+err.Error())
		}
	}
	return found, nil
}

func (j *job) run(ctx context.Context, trial Trial) (*result.Report, error) {
	// Only whole runs are stored: a test that passes alone and fails in its suite is not flaky.
	task := harness.Task{Suite: j.Suite, Options: j.optionsFor(trial), Repeats: j.shown[trial.Cell], Unstored: true}
	j.shown[trial.Cell] = true
	if trial.Tests == nil {
		task.Unstored, task.Review = false, j.learn
	}
	execution, err := j.session.Run(ctx, task)
	if plan.IsNoMode(err) {
		return nil, fmt.Errorf("%w: %w", ErrNoCell, err)
	} else if err != nil {
		return nil, err
	}
	defer execution.Close()
	report := execution.Report
	if report.Counts.Failed > 0 && report.ExitCode != nil && *report.ExitCode == 0 {
		j.hidesFailures = true
	}
	return report, nil
}

// learn takes from a run of the whole suite what stands behind a wrapper, which only a run shows.
func (j *job) learn(execution *harness.Execution) {
	if execution.Unreadable() {
		j.session.ShowOutputEnd(execution.Recording)
	}
	if len(execution.Calls) < len(j.calls) {
		return
	}
	j.calls = execution.Calls
	j.lab.ByFile = len(j.calls) == 0 && !j.Suite.Runner().SelectsTests ||
		slices.ContainsFunc(j.calls, func(call *harness.Call) bool { return !call.Runner.SelectsTests })
	others := slices.DeleteFunc(execution.Cells(), func(cell capture.Cell) bool {
		return cell == j.Cell || cell.TTY() == capture.PTY && proc.CheckPTY() != nil
	})
	j.lab.Cells = append([]capture.Cell{j.Cell}, others...)
}

func (j *job) optionsFor(trial Trial) harness.Options {
	options := j.Options.Options
	options.Cell, options.Tests = trial.Cell, trial.Tests
	return options
}
