package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v3"

	"runparity/adapters/view/terminal"
	"runparity/history"
)

func (a *app) historyExportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "write runs to a bundle, which another history can import", ArgsUsage: "FILE [RUN...]",
		Description: `With no RUN, writes every run that passes the filters. A number means that run alone;
last and a label bring the runs that count in its night, such as the other cells of a matrix.

Examples:
   runparity history export shard-2.bundle --label nightly
   runparity history export bug.bundle 7 last`,
		Flags:  append(filterFlags(), exportViews.flag()),
		Action: a.exportRuns,
	}
}

type exportResult struct {
	File string      `json:"file"`
	Runs []listedRun `json:"runs"`
}

var exportViews = views[exportResult]{{"detailed", writeExport}, {"json", writeJSON[exportResult]}}

func (a *app) exportRuns(_ context.Context, cmd *cli.Command) error {
	operands := a.operands(cmd)
	if len(operands) == 0 || operands[0] == "-" {
		return errors.New("history export needs the name of the file to write, such as runs" + history.BundleExtension)
	}
	past, err := readHistory(cmd)
	if err != nil {
		return err
	}
	defer past.Close()
	runs, err := past.List(filterOf(cmd))
	if err != nil {
		return err
	}
	named, err := a.namedRuns(past, operands[1:])
	if err != nil {
		return err
	}
	if runs = slices.DeleteFunc(runs, func(run *history.Run) bool { return len(named) > 0 && !named[run.ID] }); len(runs) == 0 {
		return errors.New("no stored run fits, so no bundle was written (runparity history lists them)")
	}
	if err := past.Export(operands[0], runs); err != nil {
		return err
	}
	return exportViews.show(a, cmd, exportResult{operands[0], listed(runs)})
}

func (a *app) namedRuns(past *history.History, references []string) (map[int64]bool, error) {
	named := map[int64]bool{}
	for _, reference := range references {
		run, err := past.Resolve(reference)
		if err != nil {
			return nil, err
		}
		if named[run.ID] = true; history.IsNumber(reference) {
			continue
		}
		night, err := past.Night(run)
		if err != nil {
			return nil, err
		}
		// A replaced run stays here: in one import with its replacement, both would count.
		if err := nameUncounted(past, night, a.say); err != nil {
			return nil, err
		}
		for _, other := range night.Counted {
			named[other.ID] = true
		}
	}
	return named, nil
}

func writeExport(out io.Writer, exported exportResult, _ terminal.Paint) error {
	_, err := fmt.Fprintf(out, "Exported %s to %s.\n", terminal.Count(len(exported.Runs), "run"), terminal.Line(exported.File))
	return err
}
