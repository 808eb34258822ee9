package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters/reporters"
	"runparity/harness/runners"
	"runparity/parity/proving"
)

func (a *app) reporterCommand() *cli.Command {
	return &cli.Command{
		Name: "reporter", Usage: "put a reporter through an awkward suite, and check what its output means",
		ArgsUsage: "REPORTER [-- ARGS...]",
		Description: `REPORTER is a built-in name; exec:CMD, a program that reads check-events on stdin; or RUNNER:FILE, a
reporter that runs under the real runner: ` + strings.Join(runners.ReporterForms(), ", ") + `.
FILE can also be a package, or a reporter of the runner's own. ARGS go to the runner.

Examples:
   runparity reporter node:./my-tap.mjs
   runparity reporter jest:jest-junit
   runparity reporter pytest:my_plugin.py -- --my-report=out.xml
   runparity reporter --parser 'python3 read_csv.py' 'exec:python3 write_csv.py'
   runparity reporter --baseline golden --accept exec:./pretty`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "parser", Usage: "read the output back with `CMD`", DefaultText: "the built-in readers"},
			pathFlag("baseline", "also compare the output, times masked, with the golden files in `DIR`"),
			switchFlag("accept", "write the golden files of --baseline"),
			runsFlag(), reporterFlag(reporters.ForComparisons, a.reporterFiles),
		},
		Action: a.interruptible(a.reporter),
	}
}

func (a *app) reporterFiles(cmd *cli.Command) []usedFile {
	used := namedIn(append(a.operands(cmd), cmd.String("parser"))...)
	if dir := cmd.String("baseline"); dir != "" {
		golden, _ := filepath.Glob(filepath.Join(dir, "*.txt"))
		used = append(used, usedAs("a golden file", itself, golden...)...)
	}
	return used
}

func (a *app) reporter(ctx context.Context, cmd *cli.Command) error {
	options := proving.Options{
		Reporter: cmd.Args().First(), Args: a.command, Parser: cmd.String("parser"), Runs: runsOf(cmd),
		Baseline: proving.Baseline(cmd.String("baseline")), Accept: cmd.Bool("accept"),
	}
	switch {
	case cmd.NArg() != 1:
		return errors.New("reporter takes one reporter: a built-in name, 'exec:CMD' in quotes, or " +
			strings.Join(runners.ReporterForms(), ", "))
	case options.Accept && options.Baseline == "":
		return errors.New("--accept writes golden files: say where with --baseline DIR")
	}
	comparison, err := proving.Run(ctx, a.session, options)
	return a.conclude(cmd, comparison, err)
}
