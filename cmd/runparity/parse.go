package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/sys/cleanup"
)

func (a *app) parseCommand() *cli.Command {
	return &cli.Command{
		Name: "parse", Usage: "read a log or a report, and store nothing", ArgsUsage: "FILE|-",
		Description: `Examples:
   runparity parse ci.log
   node --test | runparity parse - -r json
   runparity parse --exit-code 1 -r junit=report.xml out.log
   runparity parse --runs last retried-job.log
   runparity parse --follow .fg/check-events.ndjson`,
		Flags: []cli.Flag{
			formatFlag(), runsFlag(),
			&cli.IntFlag{Name: "exit-code", Usage: "the runner exited with `N`", DefaultText: "unknown"},
			&cli.BoolFlag{Name: "follow", Usage: "show a file live while another process writes it, until its runs have ended"},
			reporterFlag(reporters.Names()),
		},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			switch {
			case cmd.NArg() != 1:
				return errors.New("parse takes one file, or - for standard input")
			case cmd.Bool("follow"):
				return a.interruptible(a.follow)(ctx, cmd)
			default:
				return a.parse(cmd)
			}
		},
	}
}

func (a *app) parse(cmd *cli.Command) error {
	name, input := cmd.Args().First(), a.stdin
	var saved capture.Blob
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			saved = a.secrets.Blob(capture.File(name))
		}
	}
	recording := &capture.Recording{}
	specs := cmd.StringSlice("reporter")
	reporter, err := reporters.Open(specs, reporters.Setting{
		Stdout: a.stdout, Stderr: a.stderr, Secrets: a.secrets, Recording: func() *capture.Recording { return recording },
	})
	if err != nil {
		return err
	}
	defer reporter.Close()
	options := adapters.Options{Formats: formatsOf(cmd), Runs: runsOf(cmd)}
	var report *result.Report
	if saved != nil {
		recording.Captures = []capture.Capture{{Console: saved}}
		report, err = adapters.ReadSaved(saved, options)
	} else {
		input = a.secrets.Reader(input)
		// A pipe can be read only once, and raw prints the bytes again.
		if slices.ContainsFunc(specs, func(spec string) bool { return strings.HasPrefix(spec, "raw") }) {
			spool, err := cleanup.TempFile("runparity-")
			if err != nil {
				return err
			}
			defer spool.Discard()
			input, recording.Captures = io.TeeReader(input, spool), []capture.Capture{{Console: spool.Blob()}}
		}
		report, err = adapters.Read(input, options)
	}
	if err != nil {
		return readError(name, err)
	}
	return showParsed(cmd, report, reporter)
}

func readError(name string, err error) error {
	if adapters.IsUnreadable(err) {
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}

func showParsed(cmd *cli.Command, report *result.Report, reporter *reporters.Set) error {
	if cmd.IsSet("exit-code") {
		report.WeighExit(cmd.Int("exit-code"))
	}
	reporter.Begin(report.Format, "")
	if err := report.Replay(reporter); err != nil {
		return err
	}
	return exitForVerdict(report.Verdict())
}
