package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v3"

	"runparity/adapters/view/terminal"
)

// runsShown is how many runs people see unless they give --limit. JSON has them all.
const runsShown = 20

type runList struct {
	Runs  []listedRun `json:"runs"`
	shown int
}

var runListViews = views[runList]{{"detailed", writeRunList}, {"json", writeJSON[runList]}}

func (a *app) listRuns(_ context.Context, cmd *cli.Command) error {
	if operands := a.operands(cmd); len(operands) > 0 {
		return fmt.Errorf("unknown history command %q: use show, test, raw, import, export or prune", operands[0])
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
	if path, _ := historyPath(cmd); len(runs) == 0 {
		if _, err := os.Stat(path); err != nil {
			a.say("there is no history at %s yet", path)
		}
	}
	return runListViews.show(a, cmd, runList{listed(runs), cmp.Or(cmd.Int("limit"), runsShown)})
}

func writeRunList(out io.Writer, list runList, paint terminal.Paint) error {
	if len(list.Runs) == 0 {
		fmt.Fprintln(out, "No stored run fits. runparity run stores one.")
	}
	writeRuns(out, list.Runs, list.shown, paint)
	return nil
}
