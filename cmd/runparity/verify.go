package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/external"
	"runparity/adapters/view/terminal"
	"runparity/parity/compare"
	"runparity/parity/parsers"
	"runparity/parity/verify"
)

// Long enough for a first "go run", which compiles.
const defaultParserTimeout = time.Minute

// Each step of progress is a line in a CI log.
const capturesPerStep = 100

func (a *app) verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "give two versions of a parser the same bytes, and judge both against the truth",
		ArgsUsage: "[CAPTURE... | --history N | -- CMD...]",
		Description: `A parser is a shell command. It gets a capture on standard input, or its path in place of {}, and prints
a format that runparity reads, a JSON map of id to status, a list of tests, a summary, or null.
A CAPTURE is a log, a case folder, or a folder of both. With -- CMD, the suite is recorded in four cells.

Examples:
   runparity verify --parser 'python3 parse.py' logs/
   runparity verify --parser ./parser.bin --build 'go build -o parser.bin .' --before main -- go test ./...
   runparity verify --before-parser 'node old.js' --after-parser 'node new.js' --history 20
   runparity verify --parser 'python3 parse.py' --probe --shrink cases/ logs/`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "parser", Usage: "run `CMD` in an export of each revision"},
			&cli.StringFlag{Name: "before", Usage: "the earlier `REV`", DefaultText: "HEAD"},
			&cli.StringFlag{Name: "after", Usage: "the later `REV`", DefaultText: "the working tree"},
			&cli.StringFlag{Name: "build", Usage: "run `CMD` once in each export"},
			&cli.StringSliceFlag{Name: "link", Usage: "copy an ignored `PATH` into the exports, as node_modules and virtual environments are; repeatable"},
			&cli.StringFlag{Name: "before-parser", Usage: "the earlier parser: a `CMD` that runs here, or " + parsers.BuiltinName},
			&cli.StringFlag{Name: "after-parser", Usage: "the later parser: a `CMD` that runs here, or " + parsers.BuiltinName},
			&cli.StringFlag{
				Name: "parser-timeout", Usage: "end a parser that takes longer than `DURATION` on one capture", DefaultText: "--timeout, or 1m",
				Validator: checkDuration,
			},
			&cli.IntFlag{Name: "history", Usage: "take the captures of the last `N` stored runs", Validator: atLeastOne, HideDefault: true},
			&cli.BoolFlag{Name: "probe", Usage: "also replay altered captures, to find what will break the later parser next"},
			&cli.StringFlag{Name: "shrink", TakesFile: true, Usage: "save in `DIR` a case of a few lines for each finding and each broken test"},
			&cli.BoolFlag{Name: "accept", Usage: "write the later parser's result as each capture's expect.json"},
			&cli.BoolFlag{Name: "golden", Usage: "check the later parser alone, against each capture's expect.json"},
		}, comparisonFlags(), runnerFlags()),
		Action: a.interruptible(func(ctx context.Context, cmd *cli.Command) error {
			err := a.verify(ctx, cmd)
			if ctx.Err() != nil {
				return errors.New("interrupted, so nothing was proved")
			}
			return err
		}),
	}
}

func (a *app) verify(ctx context.Context, cmd *cli.Command) error {
	project, err := loadConfig()
	if err != nil {
		return err
	}
	allowed, err := project.AllowList("verify", cmd.StringSlice("allow")...)
	if err != nil {
		return err
	}
	// What is quick to refuse comes before builds, and builds come before a suite's run.
	captures, err := a.findCaptures(cmd, project)
	if err != nil {
		return err
	}
	defer captures.close()
	for _, one := range captures.cases {
		if err := one.Mask(a.secrets); err != nil {
			return err
		}
	}
	pair, err := a.prepareParsers(ctx, cmd, project, captures.cases)
	if err != nil {
		return err
	}
	defer pair.close()
	// What was recorded is saved even if a later cell could not start.
	if err := cmp.Or(a.recordCaptures(ctx, cmd, captures), a.saveCaptures(cmd.String("save"), captures)); err != nil {
		return err
	}
	trial := &verify.Trial{
		Before: pair.before.parser, After: pair.after.parser, Cases: captures.cases,
		Formats: formatsOf(cmd), Runs: runsOf(cmd), Key: pair.reading.Key, Jobs: cmp.Or(cmd.Int("jobs"), runtime.NumCPU()),
	}
	if err := pair.checkInstalled(ctx, trial); err != nil {
		return err
	}
	comparison, results, err := a.runTrial(ctx, cmd, trial)
	if err != nil {
		return err
	}
	comparison.Before, comparison.After = pair.before.label, pair.after.label
	comparison.Notes = append(comparison.Notes, captures.notes...)
	if err := a.checkCells(captures, comparison); err != nil {
		return err
	}
	if err := pair.checkSound(ctx, comparison, captures.cases); err != nil {
		return err
	}
	if err := a.probeAndShrink(ctx, cmd, trial, comparison, allowed); err != nil {
		return err
	}
	if cmd.Bool("accept") {
		if err := a.accept(comparison, captures.cases, results); err != nil {
			return err
		}
	}
	// An exit code is never printed, and would hide that the runs were not stored.
	if err = a.conclude(cmd, comparison); errors.Is(err, exitFailed) {
		return cmp.Or(captures.storeErr, err)
	}
	return errors.Join(err, captures.storeErr)
}

// runTrial also returns the later parser's results, if they are to be accepted.
func (a *app) runTrial(ctx context.Context, cmd *cli.Command, trial *verify.Trial) (*compare.Comparison, []*external.Output, error) {
	bar := a.board.Add("replaying " + terminal.Count(len(trial.Cases), "capture"))
	defer bar.Done()
	var done atomic.Int64
	results, keep := make([]*external.Output, len(trial.Cases)), cmd.Bool("accept")
	trial.Judged = func(i int, after *external.Output) {
		if keep {
			results[i] = after
		}
		if n := done.Add(1); n%capturesPerStep == 0 {
			bar.Doing(fmt.Sprint(n, " done"))
		}
	}
	comparison, err := trial.Run(ctx)
	return comparison, results, err
}

// probeAndShrink applies the allow list in between: what is allowed needs no case.
func (a *app) probeAndShrink(ctx context.Context, cmd *cli.Command, trial *verify.Trial, comparison *compare.Comparison, allowed *compare.AllowList) (err error) {
	bar := a.board.Add("altering captures")
	defer bar.Done()
	var leads []verify.Lead
	if cmd.Bool("probe") {
		bar.Doing("probing")
		if leads, err = trial.Probe(ctx, comparison); err != nil {
			return err
		}
	}
	comparison.Allow(allowed)
	if dir := cmd.String("shrink"); dir != "" {
		bar.Doing("shrinking")
		return trial.Shrink(ctx, dir, comparison, leads)
	}
	return nil
}
