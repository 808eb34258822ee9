package main

import (
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v3"

	"runparity/adapters/external"
	"runparity/adapters/reporters"
	"runparity/parity/compare"
	"runparity/parity/diff"
)

func allowFlag() cli.Flag {
	return listFlag("allow",
		"let changes of `CLASS` keep parity, repeatable: fixed, regressed, changed, lost, invented, renamed")
}

// comparisonFlags are the flags that diff and verify share.
func comparisonFlags(uses fileUses) []cli.Flag {
	return []cli.Flag{
		allowFlag(),
		switchFlag("frozen", "let any difference break parity, an improvement too: for ids that a data set has pinned"),
		listFlag("ignore",
			"leave out a `PATH` of the JSON, such as meta.host or tests.*.stdout, or a field such as trace; repeatable"),
		&cli.StringFlag{Name: "key", Usage: "pair the items of JSON arrays by `FIELD`", DefaultText: "find one"},
		reporterFlag(reporters.ForComparisons, uses),
	}
}

func (a *app) diffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", Usage: "compare two reports, logs or stored runs, test by test", ArgsUsage: "BEFORE AFTER",
		Description: "Each side is a file, a folder of reports, a case folder, - for standard input,\n" +
			`or a stored run: its number, last, last~N or a label.

Examples:
   runparity diff last~1 last
   runparity diff --allow fixed main.xml branch.log
   runparity diff --key id --ignore host before.json after.json`,
		Flags:  append(comparisonFlags(a.caseOperands), formatFlag(), runsFlag()),
		Action: a.diff,
	}
}

func (a *app) diff(ctx context.Context, cmd *cli.Command) error {
	options := diff.Options{Before: cmd.Args().Get(0), After: cmd.Args().Get(1), Stdin: os.Stdin}
	if cmd.NArg() != 2 || options.Before == "-" && options.After == "-" {
		return errors.New("diff takes BEFORE and AFTER: two files or stored runs, of which one may be - for standard input")
	}
	options.Reading = external.Reading{
		Formats: a.formatsOf(cmd), Runs: runsOf(cmd), Key: cmd.String("key"), Ignore: cmd.StringSlice("ignore"),
	}
	options.Parser, options.Frozen, options.Page = a.parserOf(cmd), cmd.Bool("frozen"), asksForPage(cmd)
	var err error
	_, options.Allowed, err = a.configFor(cmd)
	if err != nil {
		return err
	}
	comparison, err := diff.Compare(ctx, a.session, options)
	return a.conclude(cmd, comparison, err)
}

// conclude prints a comparison, and gives its exit code.
func (a *app) conclude(cmd *cli.Command, comparison *compare.Comparison, err error) error {
	err = a.show(cmd, comparison, err)
	switch {
	case err != nil:
		return err
	case comparison.Broken():
		return exitFailed
	case !comparison.Holds():
		return errors.New("nothing could be compared: " + comparison.Void())
	default:
		return nil
	}
}
