package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/harness"
	"runparity/harness/proc"
	"runparity/harness/runners/plan"
	"runparity/parity/compare"
	"runparity/parity/flaky"
	"runparity/parity/pages"
)

var flakyViews = pageViews(pages.Flaky, pages.FlakyJSON)

func (a *app) flakyCommand() *cli.Command {
	return &cli.Command{
		Name: "flaky", Usage: "find out why tests fail only sometimes; with no command, rank the history", ArgsUsage: "[TEST] [-- CMD...]",
		Description: `Examples:
   runparity flaky -- pytest
   runparity flaky --repeat 30 test_checkout -- pytest tests/test_cart.py
   runparity flaky`,
		Flags: runnerFlags(append(cellFlags(),
			&cli.IntFlag{Name: "repeat", Value: 10, Validator: atLeastOne, Usage: "run the whole suite `N` times"},
			&cli.StringFlag{Name: "suite", Usage: "investigate the suite `NAME` of runparity.toml"},
			&cli.IntFlag{Name: "limit", Value: 20, Validator: atLeastOne, Usage: "run at most `N` suspects alone"},
			flakyViews.flag(),
		)...),
		Action: interruptible(a.flaky),
	}
}

func (a *app) flaky(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() > 1 {
		return errors.New("flaky takes one test name: to run a command, put -- before it")
	}
	var found *flaky.Result
	var err, storeErr error
	if a.command != nil || cmd.IsSet("suite") || cmd.IsSet("repeat") {
		found, err = a.investigate(ctx, cmd, &storeErr)
	} else {
		found, err = rankHistory(cmd)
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
	if err := cmp.Or(err, a.checkHistory(ctx, cmd)); err != nil {
		return nil, err
	}
	bar := a.board.Add("flaky")
	defer bar.Done()
	group, shown := newGroup(), map[capture.Cell]bool{}
	lab := &flaky.Lab{
		Mask: compare.Mask, Cells: cellsToTry(suite.Suite, main), Repeat: cmd.Int("repeat"), Only: cmd.Args().First(),
		Limit: cmd.Int("limit"), ByFile: !suite.Runner().SelectsTests, Working: bar.Doing,
	}
	lab.Run = func(ctx context.Context, trial flaky.Trial) (*result.Report, error) {
		options := suite.optionsFor(trial)
		if !shown[trial.Cell] {
			shown[trial.Cell] = true
			options.Planned = func(processes []plan.Process) { a.showPlan(trial.Cell.String(), processes) }
		}
		outcome, err := harness.Run(ctx, suite.Suite, options)
		var noMode *plan.NoModeError
		if errors.As(err, &noMode) {
			return nil, fmt.Errorf("%w: %w", flaky.ErrNoCell, err)
		} else if err != nil {
			return nil, err
		}
		defer outcome.Close()
		// Only whole runs are stored: a test that passes alone and fails in its suite is not flaky.
		if trial.Tests == nil {
			if isUnreadable(outcome) {
				a.showLastWords(outcome.Recording)
			}
			_, err := a.store(ctx, cmd, outcome, group)
			*storeErr = cmp.Or(*storeErr, err)
		}
		return outcome.Report, nil
	}
	found, err := lab.Investigate(ctx)
	if err != nil {
		return nil, err
	}
	for _, finding := range found.Findings {
		if finding.Reproduce, err = suite.reproduce(ctx, finding); err != nil {
			finding.Notes = append(finding.Notes, "no command reproduces it: "+err.Error())
		}
	}
	return found, nil
}

// cellsToTry returns the main cell, and then every other that the runner may have.
func cellsToTry(suite harness.Suite, main capture.Cell) []capture.Cell {
	others := capture.FourCells()
	if suite.Runner().Name == "" && len(suite.Globs) == 0 {
		others = []capture.Cell{{TTY: capture.Pipe}, {TTY: capture.PTY}}
	}
	return append([]capture.Cell{main}, slices.DeleteFunc(others, func(cell capture.Cell) bool {
		return cell == main || cell.TTY == capture.PTY && proc.CheckPTY() != nil
	})...)
}

func (s *chosenSuite) optionsFor(trial flaky.Trial) harness.Options {
	options := s.options
	options.Cell, options.Tests = trial.Cell, trial.Tests
	return options
}

// reproduce returns the runner's own command for a finding. Where that needs a
// terminal, a pipe or many tries, it goes behind `runparity run`, which gives them.
func (s *chosenSuite) reproduce(ctx context.Context, finding *flaky.Finding) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	trial := finding.Trial
	wrapper := []string{ownName(), "run"}
	if trial.Cell.TTY == capture.PTY || finding.NeedsPipe {
		wrapper = append(wrapper, "--tty", string(trial.Cell.TTY))
	}
	if finding.Repeats > 1 {
		wrapper = append(wrapper, "--repeat", strconv.Itoa(finding.Repeats), "--until-failure")
	}
	if s.options.Timeout > 0 && (len(wrapper) > 2 || trial.Tests == nil || finding.Test.RawStatus() == result.Unfinished) {
		wrapper = append(wrapper, "--timeout", s.options.Timeout.String())
	}
	if trial.Tests == nil && trial.Cell.Mode == capture.Multi {
		// A process for each file or test is too much to spell out.
		wrapper = append(wrapper, "--mode", string(capture.Multi))
		for _, glob := range s.Globs {
			wrapper = append(wrapper, "--files", glob)
		}
		return s.TypedLine(here, s.readingAs(wrapper)), nil
	}
	if len(wrapper) == 2 {
		return s.CommandLine(ctx, s.optionsFor(trial), here, nil)
	}
	return s.CommandLine(ctx, s.optionsFor(trial), here, s.readingAs(wrapper))
}

// readingAs ends the flags of a runparity command.
func (s *chosenSuite) readingAs(words []string) []string {
	if s.Format != "" {
		words = append(words, "--format", s.Format)
	}
	return append(words, "--")
}

// ownName is how the user can start runparity from any folder.
func ownName() string {
	if _, err := exec.LookPath("runparity"); err == nil {
		return "runparity"
	}
	path, _ := filepath.Abs(os.Args[0])
	return path
}
