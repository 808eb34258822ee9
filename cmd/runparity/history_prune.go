package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v3"

	"runparity/adapters/view/terminal"
	"runparity/history"
)

func (a *app) historyPruneCommand() *cli.Command {
	return &cli.Command{
		Name: "prune", Usage: "drop the oldest runs, and free their space",
		Description: `The cells and shards of a night go together, or not at all. Runs with a label stay unless you ask.
The numbers of dropped runs are never used again.

Examples:
   runparity history prune --older-than 30d
   runparity history prune --max-size 500MB --labelled --dry-run`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "older-than", Usage: "drop runs older than `AGE`, such as 12h, 30d or 8w", Validator: checkAge},
			&cli.StringFlag{Name: "max-size", Usage: "drop runs until the history is at most `SIZE`, such as 500MB"},
			&cli.BoolFlag{Name: "labelled", Usage: "drop labelled runs too, but keep each label's baseline: its newest run in each cell"},
			&cli.BoolFlag{Name: "baselines", Usage: "drop even the labels' baselines"},
			&cli.BoolFlag{Name: "dry-run", Usage: "say what would be dropped, and change nothing"},
			pruneViews.flag(),
		},
		Action: a.pruneRuns,
	}
}

type pruneResult struct {
	Dropped     []listedRun `json:"dropped"`
	Spared      int         `json:"spared"`
	BytesBefore int64       `json:"bytesBefore"`
	BytesAfter  int64       `json:"bytesAfter"`
	DryRun      bool        `json:"dryRun"`
	labelled    bool
}

var pruneViews = views[pruneResult]{{"detailed", writePrune}, {"json", writeJSON[pruneResult]}}

func pruningOf(cmd *cli.Command) (history.Pruning, error) {
	pruning := history.Pruning{
		Before: ago(cmd.String("older-than")), Labelled: cmd.Bool("labelled"), Baselines: cmd.Bool("baselines"), DryRun: cmd.Bool("dry-run"),
	}
	if cmd.NArg() > 0 || !cmd.IsSet("older-than") && !cmd.IsSet("max-size") {
		return pruning, errors.New("history prune takes --older-than AGE, --max-size SIZE or both, and no RUN")
	}
	if text := cmd.String("max-size"); cmd.IsSet("max-size") {
		// A 500 that was meant as megabytes, or 1,5GB, must not be misread.
		size, err := humanize.ParseBytes(text)
		if err != nil || size == 0 || size > math.MaxInt64 || strings.Trim(text, "0123456789. ") == "" || strings.Contains(text, ",") {
			return pruning, fmt.Errorf("%q is no size: write it with a unit, as 500MB or 1.5GiB", text)
		}
		pruning.MaxBytes = int64(size)
	}
	return pruning, nil
}

func (a *app) pruneRuns(ctx context.Context, cmd *cli.Command) error {
	pruning, err := pruningOf(cmd)
	if err != nil {
		return err
	}
	path, err := historyPath(cmd)
	if err != nil {
		return err
	}
	pruned, err := history.Prune(path, pruning, waitAloud(ctx, a.stderr))
	if err != nil {
		return err
	}
	if pruning.MaxBytes > 0 && pruned.BytesAfter > pruning.MaxBytes {
		a.say("what is left is still over %s", cmd.String("max-size"))
	}
	return pruneViews.show(a, cmd, pruneResult{
		listed(pruned.Dropped), pruned.Spared, pruned.BytesBefore, pruned.BytesAfter, pruning.DryRun, pruning.Labelled,
	})
}

func writePrune(out io.Writer, pruned pruneResult, paint terminal.Paint) error {
	verb := "Dropped"
	if pruned.DryRun {
		verb = "Would drop"
		writeRuns(out, pruned.Dropped, runsShown, paint)
	}
	fmt.Fprintf(out, "%s %s: from %s to %s.\n", verb, terminal.Count(len(pruned.Dropped), "run"),
		humanize.Bytes(uint64(pruned.BytesBefore)), humanize.Bytes(uint64(pruned.BytesAfter)))
	switch {
	case pruned.Spared > 0 && pruned.labelled:
		fmt.Fprintf(out, "Kept %s of labels; --baselines drops those too.\n", terminal.Count(pruned.Spared, "baseline"))
	case pruned.Spared > 0:
		fmt.Fprintf(out, "Kept %s; --labelled drops all but each label's baseline.\n", terminal.Count(pruned.Spared, "labelled run"))
	}
	return nil
}
