package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/reporters"
)

func (a *app) parseCommand() *cli.Command {
	return &cli.Command{
		Name: "parse", Usage: "read a log or a report, and store nothing", ArgsUsage: "FILE|-",
		Description: `Examples:
   runparity parse ci.log
   node --test | runparity parse - -r json
   runparity parse --exit-code 1 -r junit=report.xml out.log`,
		Flags: []cli.Flag{
			formatFlag(),
			&cli.IntFlag{Name: "exit-code", Usage: "the runner exited with `N`", DefaultText: "unknown"},
			reporterFlag(reporters.Names()),
		},
		Action: a.parse,
	}
}

func (a *app) parse(_ context.Context, cmd *cli.Command) error {
	if cmd.NArg() != 1 {
		return errors.New("parse takes one file, or - for standard input")
	}
	name := cmd.Args().First()
	var blob capture.Blob = capture.File(name)
	reporter, err := reporters.Open(cmd.StringSlice("reporter"), reporters.Setting{Stdout: a.stdout, Stderr: a.stderr})
	if err != nil {
		return err
	}
	options := adapters.Options{Formats: formatsOf(cmd)}
	if name == "-" {
		blob = capture.File("/dev/stdin")
	}
	report, err := adapters.ReadBlob(blob, options)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if cmd.IsSet("exit-code") {
		report.WeighExit(cmd.Int("exit-code"))
	}
	if err := report.Replay(reporter); err != nil {
		return err
	}
	return exitForVerdict(report.Verdict())
}
