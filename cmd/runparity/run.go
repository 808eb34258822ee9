package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/harness"
)

func (a *app) runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run a suite in one cell, and store it", ArgsUsage: "[SUITE | -- CMD...]",
		Description: `With no command, runs the suite of runparity.toml or the runner that the project's manifests name.

Examples:
   runparity run -- node --test
   runparity run --mode multi --tty pty -- tclsh tests/all.tcl
   runparity run --mode multi --files 't/*.sh' -- ./run-tests {files}`,
		Flags: runnerFlags(
			&cli.StringFlag{Name: "mode", Usage: "`single` process or multi", DefaultText: "as the command is typed"},
			&cli.StringFlag{Name: "tty", Usage: "give the runner a `pipe` or a pty", Value: string(capture.Pipe)},
			reporterFlag(reporters.Names()),
		),
		Action: interruptible(a.run),
	}
}

func (a *app) run(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() > 1 {
		return errors.New("run takes one suite: to run a command, put -- before it")
	}
	suite, err := a.loadSuite(cmd, cmd.Args().First())
	if err != nil {
		return err
	}
	options := suite.options
	if options.Cell, err = cellOf(cmd); err != nil {
		return err
	}
	if err := a.checkHistory(ctx, cmd); err != nil {
		return err
	}
	var outcome *harness.Outcome
	reporter, err := reporters.Open(cmd.StringSlice("reporter"), reporters.Setting{
		Stdout: a.stdout, Stderr: a.stderr, Recording: func() *capture.Recording { return outcome.Recording },
	})
	if err != nil {
		return err
	}
	options.Observe = func(event result.Event) { _ = reporter.Event(event) }
	if outcome, err = a.record(ctx, suite.Suite, options); err != nil {
		return err
	}
	defer outcome.Close()
	_, storeErr := a.store(ctx, cmd, outcome)
	if err := errors.Join(reporter.Finish(outcome.Report), storeErr); err != nil {
		return err
	}
	return exitForVerdict(outcome.Report.Verdict())
}

func cellOf(cmd *cli.Command) (cell capture.Cell, err error) {
	if cmd.IsSet("mode") {
		if cell.Mode, err = capture.ParseMode(cmd.String("mode")); err != nil {
			return cell, err
		}
	}
	cell.TTY, err = capture.ParseTTY(cmd.String("tty"))
	return cell, err
}
