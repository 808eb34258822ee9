package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters/reporters"
	"runparity/adapters/view/terminal"
	"runparity/parity/audit"
)

func (a *app) auditCommand() *cli.Command {
	return &cli.Command{
		Name: "audit", Usage: "find a parser's faults on built-in recordings of real runners", ArgsUsage: "PARSER...",
		Description: `A PARSER is python:FILE:FUNCTION, node:FILE:EXPORT, or a shell command in quotes that reads a log on
standard input. It is judged only on the runners that it reads, and in its own spelling of ids and statuses.

Examples:
   runparity audit python:logs.py:parse_log
   runparity audit --runner pytest --save golden/ 'node parse.js'
   runparity audit 'python:parsers/*.py:parse_*'`,
		Flags: []cli.Flag{
			listFlag("runner", "use only the recordings of the runner `NAME`, such as pytest or go; repeatable"),
			pathFlag("save", "write the findings as golden cases in `DIR`, for verify --golden"),
			&cli.StringFlag{
				Name: "parser-timeout", Usage: "end a parser that takes longer than `DURATION` on one recording",
				DefaultText: audit.DefaultTimeout.String(), Validator: checkDuration,
			},
			countFlag("jobs", 0, "audit `N` parsers at once; by default one for each CPU"),
			reporterFlag(reporters.ForComparisons, func(cmd *cli.Command) []usedFile { return namedIn(a.operands(cmd)...) }),
		},
		Action: a.interruptible(a.audit),
	}
}

func (a *app) audit(ctx context.Context, cmd *cli.Command) error {
	given := cmd.Args().Slice()
	isEmpty := func(parser string) bool { return strings.TrimSpace(parser) == "" }
	if len(given) == 0 || a.command != nil || slices.ContainsFunc(given, isEmpty) {
		return errors.New("audit takes parsers, as in python:logs.py:parse_log, or a command in quotes: 'node parse.js'")
	}
	found, err := audit.Run(ctx, a.session, audit.Options{
		Parsers: given, Dir: a.here, Runners: cmd.StringSlice("runner"), Timeout: durationOf(cmd, "parser-timeout"),
		Save: cmd.String("save"), Jobs: cmd.Int("jobs"),
	})
	if ctx.Err() != nil {
		return errors.New("interrupted, so nothing was judged")
	}
	err = a.show(cmd, found, err)
	switch {
	case err != nil || found.Clean():
		return err
	case found.Unjudged() > 0:
		return fmt.Errorf("%s could not be judged", terminal.Count(found.Unjudged(), "parser"))
	default:
		return exitFailed
	}
}
