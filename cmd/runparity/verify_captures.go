package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/view/terminal"
	"runparity/cmd/runparity/config"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/history"
	"runparity/parity/cases"
	"runparity/parity/compare"
)

// captureSet is what the parsers of verify are tried on.
type captureSet struct {
	cases    []*cases.Case
	notes    []string
	suite    *chosenSuite       // still to be recorded, or nil
	outcomes []*harness.Outcome // of the suite
	past     *history.History
	storeErr error
}

func (s *captureSet) close() {
	for _, outcome := range s.outcomes {
		outcome.Close()
	}
	if s.past != nil {
		s.past.Close()
	}
}

// findCaptures takes the command line's captures, else those of runparity.toml.
func (a *app) findCaptures(cmd *cli.Command, project *config.Config) (set *captureSet, err error) {
	set = &captureSet{}
	paths := cmd.Args().Slice()
	switch live, stored := a.command != nil, cmd.IsSet("history"); {
	case live && (stored || len(paths) > 0), stored && len(paths) > 0:
		return nil, errors.New("give captures, --history N or a command after --, and only one of these")
	case (live || stored) && cmd.Bool("golden"):
		return nil, errors.New("--golden needs captures that have an expect.json: give the folder that --accept wrote")
	case (live || stored) && cmd.Bool("accept") && cmd.String("save") == "":
		return nil, errors.New("--accept writes an expect.json beside each capture: add --save DIR, so that they have a place")
	case live:
		set.suite, err = a.loadSuite(cmd, "")
		return set, err
	case stored:
		return set, set.fromHistory(cmd)
	case len(paths) == 0:
		paths = project.CapturePaths()
	}
	if len(paths) == 0 {
		return nil, errors.New("there are no captures: give logs or folders, --history N, or a suite's command after --")
	}
	if set.cases, err = cases.Find(paths...); err == nil && len(set.cases) == 0 {
		err = fmt.Errorf("there are no captures in %s", strings.Join(paths, ", "))
	}
	for _, one := range set.cases {
		err = cmp.Or(err, refusePipe(one))
	}
	return set, err
}

// refusePipe refuses a capture such as <(gh run view --log): the second parser would find it drained.
func refusePipe(one *cases.Case) error {
	path := string(one.Capture.Console.(capture.File))
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		return err
	}
	return fmt.Errorf("%s can be read only once, and each parser needs it: save it to a file", path)
}

func (s *captureSet) fromHistory(cmd *cli.Command) (err error) {
	if s.past, err = readHistory(cmd); err != nil {
		return err
	}
	runs, err := s.past.List(history.Filter{Limit: cmd.Int("history"), Label: cmd.String("label")})
	for _, run := range slices.Backward(runs) {
		var recording *capture.Recording
		if recording, err = s.past.Recording(run); err != nil {
			break
		}
		s.cases = append(s.cases, cases.Of(fmt.Sprint("run-", run.ID), recording)...)
	}
	if err == nil && len(s.cases) == 0 {
		err = errors.New("there are no captures: the history holds no such run (runparity run stores one)")
	}
	if err != nil {
		s.close()
	}
	return err
}

const ranAsTyped = "the command ran as typed, because "

// recordCaptures runs the suite in each cell that its runner has. One that has no modes runs as it is typed.
func (a *app) recordCaptures(ctx context.Context, cmd *cli.Command, set *captureSet) error {
	if set.suite == nil {
		return nil
	}
	if err := checkStorage(cmd); err != nil {
		return err
	}
	group, cells, withModes := history.NewGroup(), capture.FullGrid().Cells(), true
	for i := 0; i < len(cells); i++ {
		cell, options := cells[i], set.suite.options
		options.Cell, options.Additions, options.OrAsTyped = cell, plan.AddSideOnly, i == 0
		outcome, err := a.record(ctx, set.suite.Suite, options)
		if plan.IsNoMode(err) {
			if note := "not all cells were recorded: " + err.Error(); !slices.Contains(set.notes, note) {
				set.notes = append(set.notes, note)
			}
			if withModes && i == len(cells)-1 && len(set.outcomes) == 0 {
				cells, withModes, set.notes = append(cells, capture.FullGrid().WithoutModes().Cells()...), false, []string{ranAsTyped + err.Error()}
			}
			continue
		} else if err != nil {
			return fmt.Errorf("the cell %s could not start: %w", cell, err)
		}
		if outcome.Recording.Cell != cell {
			cells, withModes, set.notes = capture.FullGrid().WithoutModes().Cells(), false, []string{ranAsTyped + "no known runner ran tests behind it"}
		}
		set.outcomes = append(set.outcomes, outcome)
		for _, one := range cases.Of("", outcome.Recording) {
			one.Version = outcome.Report.RunnerVersion
			set.cases = append(set.cases, one)
		}
		_, err = a.addToHistory(cmd, outcome, history.Meta{Group: group})
		set.storeErr = cmp.Or(set.storeErr, err)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// saveCaptures gives recorded and stored captures a folder each, in which --accept can then write.
func (a *app) saveCaptures(dir string, set *captureSet) error {
	if dir == "" || len(set.cases) == 0 || set.suite == nil && set.past == nil {
		return nil
	}
	for _, one := range set.cases {
		if err := one.Write(dir); err != nil {
			return err
		}
	}
	a.say("saved %s in %s", terminal.Count(len(set.cases), "capture"), dir)
	return nil
}

// checkCells refuses a cell in which nobody saw a test: its runner did not get as far as running one.
func (a *app) checkCells(s *captureSet, comparison *compare.Comparison) error {
	for _, outcome := range s.outcomes {
		cell := outcome.Recording.Cell.String()
		if outcome.Report.Counts.Total() == 0 && outcome.Report.Uncounted == 0 &&
			!slices.ContainsFunc(comparison.Captures, func(one compare.Capture) bool { return one.Cell == cell && one.Empty == "" }) {
			a.showLastWords(outcome.Recording)
			return fmt.Errorf("the cell %s ran no test that runparity or either parser can see, so nothing could be compared", cell)
		}
	}
	return nil
}
