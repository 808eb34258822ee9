package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"runparity/adapters/reporters"
	"runparity/parity/run"
)

func (a *app) runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run a suite in one cell, and store it", ArgsUsage: "[SUITE | -- CMD...]",
		Description: `With no command, runs the suite of runparity.toml or the runner that the project's manifests name.

Examples:
   runparity run -- node --test
   runparity run --mode multi --tty pty -- tclsh tests/all.tcl
   runparity run --mode multi --files 't/*.sh' -- ./run-tests {files}
   runparity run --results report.xml -- phpunit --log-junit report.xml
   runparity run --format exec:./parse.py -- ./run-tests`,
		Flags: runnerFlags(append(cellFlags(),
			countFlag("repeat", 1, "run the suite `N` times; a test that fails once has failed"),
			switchFlag("until-failure", "end --repeat at the first run that does not pass"),
			&cli.UintFlag{
				Name: "retries", Usage: "run failed tests again up to `N` times; one that then passes is marked flaky",
			},
			switchFlag("failed", "run only the tests that failed in the last run of this command"),
			shardFlag(),
			reporterFlag(reporters.ForRuns, noFiles),
		)...),
		Action: a.interruptible(a.run),
	}
}

func (a *app) run(ctx context.Context, cmd *cli.Command) error {
	switch {
	case cmd.Bool("until-failure") && !cmd.IsSet("repeat"):
		return errors.New("--until-failure needs --repeat N, the most runs to make")
	case cmd.Bool("failed") && cmd.IsSet("shard"):
		return errors.New("--failed chooses the tests itself: leave out --shard")
	}
	suite, err := a.suiteOf(cmd)
	if err != nil {
		return err
	}
	options := run.Options{
		Suite: suite.Suite, Options: suite.Options, Repeat: cmd.Int("repeat"), UntilFailure: cmd.Bool("until-failure"),
		Retries: int(cmd.Uint("retries")), Failed: cmd.Bool("failed"), CellChosen: anySet(cmd, axisFlags()...),
		Reporters: cmd.StringSlice("reporter"),
	}
	options.Cell, err = cellOf(cmd)
	if err != nil {
		return err
	}
	return exitForReport(run.Suite(ctx, a.saving(cmd), options))
}
