package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters/external"
	"runparity/cmd/runparity/config"
	"runparity/harness/parsers"
	"runparity/parity/cases"
	"runparity/parity/verify"
)

func (a *app) verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "give two versions of a parser the same bytes, and judge both against the truth",
		ArgsUsage: "[CAPTURE... | --history N | -- CMD...]",
		Description: `A PARSER is python:FILE:FUNCTION or node:FILE:EXPORT, which gets a capture's text, or a shell command,
which gets it on standard input or its path in place of {}. It gives a map of id to status, a list of tests,
a summary, a format that runparity reads, or null.
A CAPTURE is a log, a case folder, or a folder of both. With -- CMD, the suite is recorded in four cells.
NAME.witness.EXT beside NAME.log is that run's native report.

Examples:
   runparity verify --parser python:logs.py:parse_log logs/
   runparity verify --parser python:logs.py:parse_log --corpus
   runparity verify --parser node:parse.js:parse --frozen --before main logs/
   runparity verify --parser ./parser.bin --build 'go build -o parser.bin .' --before main -- go test ./...
   runparity verify --before-parser 'node old.js' --after-parser 'node new.js' --history 20
   runparity verify --parser python:logs.py:parse_log --probe --shrink cases/ logs/`,
		Flags: slices.Concat([]cli.Flag{
			textFlag("parser", "run `PARSER` in an export of each revision", nil),
			&cli.StringFlag{Name: "before", Usage: "the earlier `REV`", DefaultText: "HEAD"},
			&cli.StringFlag{Name: "after", Usage: "the later `REV`", DefaultText: "the working tree"},
			textFlag("build", "run `CMD` once in each export", nil),
			linkFlag(),
			textFlag("before-parser", "the earlier parser: a `PARSER` that runs here, or "+parsers.BuiltinName, nil),
			textFlag("after-parser", "the later parser: a `PARSER` that runs here, or "+parsers.BuiltinName, nil),
			&cli.StringFlag{
				Name: "parser-timeout", Usage: "end a parser that takes longer than `DURATION` on one capture",
				DefaultText: "--timeout, or 1m", Validator: checkDuration,
			},
			countFlag("history", 0, "take the captures of the last `N` stored runs"),
			switchFlag("corpus", "add the built-in recordings of the runners that the parser reads"),
			switchFlag("probe", "also replay altered captures, to find what will break the later parser next"),
			pathFlag("shrink", "save in `DIR` a case of a few lines for each finding and each broken test"),
			switchFlag("accept", "write the later parser's result as each capture's expect.json"),
			switchFlag("golden", "check the later parser alone, against each capture's expect.json"),
		}, comparisonFlags(a.verifyFiles), runnerFlags()),
		Action: a.interruptible(a.verify),
	}
}

func (a *app) verifyFiles(cmd *cli.Command) []usedFile {
	commands, inputs := []string{}, cmd.Args().Slice()
	for _, name := range []string{"parser", "before-parser", "after-parser", "build"} {
		commands = append(commands, cmd.String(name))
	}
	if project, err := config.Load(a.here); err == nil {
		commands = append(commands, project.Parser.Command, project.Parser.Build)
		inputs = slices.Concat(inputs, project.CapturePaths())
	}
	used := append(usedAs(anInput, cases.Files, inputs...), usedFile{cmd.String("shrink"), "the folder of --shrink"})
	return append(used, namedIn(commands...)...)
}

func (a *app) verify(ctx context.Context, cmd *cli.Command) error {
	options, err := a.verifyOptions(cmd)
	if err != nil {
		return err
	}
	comparison, err := verify.Run(ctx, a.session, options)
	if ctx.Err() != nil {
		return errors.New("interrupted, so nothing was proved")
	}
	return a.conclude(cmd, comparison, err)
}

// verifyOptions takes what the flags leave out from runparity.toml.
func (a *app) verifyOptions(cmd *cli.Command) (verify.Options, error) {
	project, allowed, err := a.configFor(cmd)
	if err := cmp.Or(err, a.checkVerifyFlags(cmd)); err != nil {
		return verify.Options{}, err
	}
	usual := project.Parser
	options := verify.Options{
		Parser: cmd.String("parser"), BeforeParser: cmd.String("before-parser"), AfterParser: cmd.String("after-parser"),
		Before: cmd.String("before"), After: cmd.String("after"), UsualBefore: usual.Before,
		Dir: a.here, Build: cmd.String("build"), Links: slices.Concat(usual.Link, cmd.StringSlice("link")),
		ParserTimeout: cmp.Or(durationOf(cmd, "parser-timeout"), durationOf(cmd, "timeout"), usual.Timeout.Duration),
		Reading: external.Reading{
			Runs: runsOf(cmd), Key: cmp.Or(cmd.String("key"), usual.Key),
			Ignore: slices.Concat(usual.Ignore, cmd.StringSlice("ignore")),
		},
		History: cmd.Int("history"), Paths: cmd.Args().Slice(), Formats: a.formatsOf(cmd), Reader: a.parserOf(cmd),
		Golden: cmd.Bool("golden"), Accept: cmd.Bool("accept"), Probe: cmd.Bool("probe"),
		Shrink: cmd.String("shrink"), Save: cmd.String("save"), Jobs: cmd.Int("jobs"), Allowed: allowed,
	}
	options.Corpus, options.Page = cmd.Bool("corpus"), asksForPage(cmd)
	options.Frozen = *cmp.Or(given(cmd, "frozen", cmd.Bool), &usual.Frozen)
	if options.Parser == "" && options.AfterParser == "" {
		options.Parser, options.Dir, options.Build = usual.Command, project.Root, cmp.Or(options.Build, usual.Build)
	}
	if len(options.Paths) == 0 {
		options.Paths = project.CapturePaths()
	}
	if a.command == nil {
		return options, nil
	}
	suite, err := a.loadSuite(cmd, "")
	options.Suite, options.Running = &suite.Suite, suite.Options
	return options, err
}

func (a *app) checkVerifyFlags(cmd *cli.Command) error {
	live, stored, onDisk := a.command != nil, cmd.IsSet("history"), cmd.Args().Present()
	switch unsaved := live || stored; {
	case live && stored, unsaved && onDisk:
		return errors.New("give captures, --history N or a command after --, and only one of these")
	case !live && cmd.IsSet("results"):
		return errors.New("--results names the files that a command writes: give that command after --")
	case cmd.Bool("corpus") && (cmd.Bool("golden") || cmd.Bool("accept")):
		return errors.New("--corpus is for two versions of a parser: runparity audit checks one, and its --save writes cases")
	case unsaved && cmd.Bool("golden"):
		return errors.New("--golden needs captures that have an expect.json: give the folder that --accept wrote")
	case unsaved && cmd.Bool("accept") && cmd.String("save") == "":
		return errors.New("--accept writes an expect.json beside each capture: add --save DIR, so that they have a place")
	}
	for _, name := range []string{"parser", "before-parser", "after-parser", "before", "after"} {
		if cmd.IsSet(name) && strings.TrimSpace(cmd.String(name)) == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}
