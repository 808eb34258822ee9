package main

import (
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/reporters"
	"runparity/parity/parse"
)

func (a *app) parseCommand() *cli.Command {
	return &cli.Command{
		Name: "parse", Usage: "read a log or reports, and store nothing", ArgsUsage: "FILE|FOLDER|-",
		Description: `Examples:
   runparity parse ci.log
   node --test | runparity parse - -r json
   runparity parse --exit-code 1 -r junit=report.xml out.log
   runparity parse target/surefire-reports
   runparity parse --runs last retried-job.log
   runparity parse --follow .fg/check-events.ndjson`,
		Flags: []cli.Flag{
			formatFlag(), runsFlag(),
			&cli.IntFlag{Name: "exit-code", Usage: "the runner exited with `N`", DefaultText: "unknown"},
			switchFlag("follow", "show a file live while another process writes it, until its runs have ended"),
			reporterFlag(reporters.ForRuns, a.caseOperands),
		},
		Action: a.parse,
	}
}

func (a *app) parse(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() != 1 {
		return errors.New("parse takes one file or folder, or - for standard input")
	}
	options := parse.Options{
		Path: cmd.Args().First(), Stdin: os.Stdin, Parser: a.parserOf(cmd),
		Reading:  adapters.Options{Formats: a.formatsOf(cmd), Runs: runsOf(cmd)},
		ExitCode: given(cmd, "exit-code", cmd.Int), Reporters: cmd.StringSlice("reporter"),
	}
	if !cmd.Bool("follow") {
		return exitForReport(parse.Path(ctx, a.session, options))
	}
	return a.interruptible(func(ctx context.Context, _ *cli.Command) error {
		return exitForReport(parse.Follow(ctx, a.session, options))
	})(ctx, cmd)
}
