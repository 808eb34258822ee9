package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/sys/proc"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/history"
	"runparity/parity/compare"
	"runparity/parity/flaky"
	"runparity/parity/pages"
)

var flakyViews = pageViews(pages.Flaky, pages.FlakyJSON)

// Any of these asks for the project's suite to be run, even with no command.
var investigationFlags = []string{"suite", "repeat", "limit", "mode", "tty", "timeout", "jobs", "files", "format", "save"}

func (a *app) flakyCommand() *cli.Command {
	return &cli.Command{
		Name: "flaky", Usage: "find out why tests fail only sometimes; with no command, rank the history", ArgsUsage: "[TEST] [-- CMD...]",
		Description: `Examples:
   runparity flaky -- pytest
   runparity flaky --repeat 30 test_checkout -- pytest tests/test_cart.py
   runparity flaky --since 14d`,
		Flags: runnerFlags(append(cellFlags(),
			&cli.IntFlag{Name: "repeat", Value: 10, Validator: atLeastOne, Usage: "run the whole suite `N` times"},
			&cli.StringFlag{Name: "suite", Usage: "investigate the suite `NAME` of runparity.toml"},
			&cli.IntFlag{Name: "limit", Value: 20, Validator: atLeastOne, Usage: "run at most `N` suspects alone"},
			&cli.StringFlag{Name: "since", Usage: "rank only runs younger than `AGE`, such as 14d", Validator: checkAge},
			flakyViews.flag(),
		)...),
		Action: a.interruptible(a.flaky),
	}
}

func (a *app) flaky(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() > 1 {
		return errors.New("flaky takes one test name: to run a command, put -- before it")
	}
	var found *flaky.Result
	var err, storeErr error
	switch {
	case a.command == nil && !slices.ContainsFunc(investigationFlags, cmd.IsSet):
		found, err = rankHistory(cmd)
	case cmd.IsSet("since"):
		err = errors.New("--since is for ranking the history: leave out the command and the flags that run it")
	default:
		found, err = a.investigate(ctx, cmd, &storeErr)
	}
	if ctx.Err() != nil {
		return errors.New("interrupted: the runs so far are stored, and `runparity flaky` ranks them")
	} else if err != nil {
		return err
	}
	if err := errors.Join(flakyViews.show(a, cmd, found), storeErr); err != nil {
		return err
	}
	if len(found.Findings) > 0 {
		return exitFailed
	}
	return nil
}

func (a *app) investigate(ctx context.Context, cmd *cli.Command, storeErr *error) (*flaky.Result, error) {
	suite, err := a.loadSuite(cmd, cmd.String("suite"))
	if err != nil {
		return nil, err
	}
	main, err := cellOf(cmd)
	if err := cmp.Or(err, checkStorage(cmd)); err != nil {
		return nil, err
	}
	bar := a.board.Add("flaky")
	defer bar.Done()
	group, shown, hidesFailures := history.NewGroup(), map[capture.Cell]bool{}, false
	lab := &flaky.Lab{
		Mask: compare.Mask, Cells: []capture.Cell{main}, Repeat: cmd.Int("repeat"), Only: cmd.Args().First(),
		Limit: cmd.Int("limit"), Working: bar.Doing,
	}
	lab.Run = func(ctx context.Context, trial flaky.Trial) (*result.Report, error) {
		options := suite.optionsFor(trial)
		if !shown[trial.Cell] {
			shown[trial.Cell] = true
			options = a.announced(options)
		}
		outcome, err := harness.Run(ctx, suite.Suite, options)
		if plan.IsNoMode(err) {
			return nil, fmt.Errorf("%w: %w", flaky.ErrNoCell, err)
		} else if err != nil {
			return nil, err
		}
		defer outcome.Close()
		a.showNote(outcome)
		if trial.Tests == nil && len(outcome.Calls) >= len(suite.calls) {
			// Only a run shows what stands behind a wrapper.
			suite.calls = outcome.Calls
			lab.Cells, lab.ByFile = suite.cellsToTry(main), !suite.selectsTests()
		}
		if report := outcome.Report; report.Counts.Failed > 0 && report.ExitCode != nil && *report.ExitCode == 0 {
			hidesFailures = true
		}
		// Only whole runs are stored: a test that passes alone and fails in its suite is not flaky.
		if trial.Tests == nil {
			if isUnreadable(outcome) {
				a.showLastWords(outcome.Recording)
			}
			_, err := a.store(cmd, outcome, history.Meta{Group: group})
			*storeErr = cmp.Or(*storeErr, err)
		}
		return outcome.Report, nil
	}
	found, err := lab.Investigate(ctx)
	if err != nil {
		return nil, err
	}
	for _, finding := range found.Findings {
		if finding.Reproduce, err = suite.reproduce(ctx, finding, hidesFailures); err != nil {
			finding.Notes = append(finding.Notes, "no command reproduces it: "+err.Error())
		}
	}
	return found, nil
}

// cellsToTry returns the main cell, and then every other that the runner may have.
func (s *chosenSuite) cellsToTry(main capture.Cell) []capture.Cell {
	others := capture.FullGrid().Cells()
	if s.IsWrapper() && len(s.calls) == 0 {
		others = capture.FullGrid().WithoutModes().Cells()
	}
	return append([]capture.Cell{main}, slices.DeleteFunc(others, func(cell capture.Cell) bool {
		return cell == main || cell.TTY() == capture.PTY && proc.CheckPTY() != nil
	})...)
}

func (s *chosenSuite) selectsTests() bool {
	if len(s.calls) == 0 {
		return s.Runner().SelectsTests
	}
	return !slices.ContainsFunc(s.calls, func(call *harness.Call) bool { return !call.Runner.SelectsTests })
}

func (s *chosenSuite) optionsFor(trial flaky.Trial) harness.Options {
	options := s.options
	options.Cell, options.Tests = trial.Cell, trial.Tests
	return options
}
