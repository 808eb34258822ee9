package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"runparity/adapters/reporters"
	"runparity/history"
	"runparity/parity/flaky"
)

// Any of these asks for the project's suite to be run, even with no command.
var investigationFlags = append(axisFlags(), "suite", "repeat", "limit", "timeout", "jobs", "files", "format", "save")

func (a *app) flakyCommand() *cli.Command {
	return &cli.Command{
		Name: "flaky", Usage: "find out why tests fail only sometimes; with no command, rank the history",
		ArgsUsage: "[TEST] [-- CMD...]",
		Description: `Examples:
   runparity flaky -- pytest
   runparity flaky --repeat 30 test_checkout -- pytest tests/test_cart.py
   runparity flaky --since 14d`,
		Flags: runnerFlags(append(cellFlags(),
			countFlag("repeat", 10, "run the whole suite `N` times"),
			textFlag("suite", "investigate the suite `NAME` of runparity.toml", nil),
			countFlag("limit", 20, "run at most `N` suspects alone"),
			textFlag("since", "rank only runs younger than `AGE`, such as 14d", checkAge),
			reporterFlag(reporters.ForResults, noFiles),
		)...),
		Action: a.interruptible(a.flaky),
	}
}

func (a *app) flaky(ctx context.Context, cmd *cli.Command) error {
	found, err := a.findFlakes(ctx, cmd)
	if ctx.Err() != nil {
		return errors.New("interrupted: the runs so far are stored, and `runparity flaky` ranks them")
	}
	if err := a.show(cmd, found, err); err != nil || len(found.Findings) == 0 {
		return err
	}
	return exitFailed
}

func (a *app) findFlakes(ctx context.Context, cmd *cli.Command) (*flaky.Result, error) {
	only := cmd.Args().First()
	switch {
	case cmd.NArg() > 1:
		return nil, errors.New("flaky takes one test name: to run a command, put -- before it")
	case a.command == nil && !anySet(cmd, investigationFlags...):
		return flaky.Rank(a.session, history.Filter{Label: cmd.String("label"), Since: ago(cmd.String("since"))}, only)
	case cmd.IsSet("since"):
		return nil, errors.New("--since is for ranking the history: leave out the command and the flags that run it")
	}
	suite, err := a.loadSuite(cmd, cmd.String("suite"))
	if err != nil {
		return nil, err
	}
	suite.Options.Cell, err = cellOf(cmd)
	if err != nil {
		return nil, err
	}
	return flaky.Investigate(ctx, a.saving(cmd), flaky.Options{
		Suite: suite.Suite, Options: suite.Options, Repeat: cmd.Int("repeat"), Only: only, Limit: cmd.Int("limit"),
	})
}
