// Package stored is the jobs on stored runs: list, show, print raw, follow a test, import, export and prune.
//
// Package history holds the data and the queries. Each job here opens the session's history, asks it,
// and returns a result that can be printed. Where several runs make up one night, the worst decides,
// and a run that is left out but was red is named.
package stored

import (
	"cmp"
	"os"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/harness"
	"runparity/history"
)

// RunList is the runs that fit a filter, newest first.
type RunList struct {
	Runs  []ListedRun `json:"runs"`
	rows  []row
	shown int
}

// List returns the runs that fit the filter. People see a matrix as one row, unless eachCell is set.
func List(session *harness.Session, filter history.Filter, eachCell bool) (*RunList, error) {
	past, err := session.ReadHistory()
	if err != nil {
		return nil, err
	}
	defer past.Close()
	if _, err := os.Stat(session.HistoryPath()); err != nil {
		session.Say("there is no history at %s yet", session.HistoryPath())
	}
	return ListOf(past, filter, eachCell)
}

// ListOf is List in a history that is open.
func ListOf(past *history.History, filter history.Filter, eachCell bool) (*RunList, error) {
	// The limit counts rows for people, and must not cut a matrix in two.
	limit := filter.Limit
	filter.Limit = 0
	runs, err := past.List(filter)
	if err != nil {
		return nil, err
	}
	list := &RunList{Runs: listed(runs), shown: cmp.Or(limit, runsShown)}
	// The cells with one verdict do not stand for their matrix.
	if eachCell || filter.Verdict != "" {
		list.rows = rowEach(list.Runs)
	} else {
		list.rows = rowForEachMatrix(list.Runs)
	}
	if limit > 0 {
		list.Runs, list.rows = list.Runs[:min(limit, len(list.Runs))], list.rows[:min(limit, len(list.rows))]
	}
	return list, nil
}

// runsShown is how many rows people see unless they give a limit. JSON has them all.
const runsShown = 20

// ListedRun is a run as every history command prints it.
type ListedRun struct {
	ID       int64          `json:"id"`
	Verdict  result.Verdict `json:"verdict"`
	Label    string         `json:"label"` // unlike in Meta, also when empty
	Counts   result.Counts  `json:"counts"`
	CellName string         `json:"cell"`
	Mode     capture.Mode   `json:"mode,omitempty"`
	TTY      capture.TTY    `json:"tty,omitempty"`
	Variant  string         `json:"variant,omitempty"`
	history.Meta
	Command       []string          `json:"command"`
	Runner        string            `json:"runner,omitempty"`
	RunnerVersion string            `json:"runnerVersion,omitempty"`
	Env           map[string]string `json:"env,omitempty"`
	Started       time.Time         `json:"started"`
	DurationMS    int64             `json:"durationMs"`
	cell          capture.Cell
}

func listed(runs []*history.Run) []ListedRun {
	list := make([]ListedRun, len(runs))
	for i, run := range runs {
		list[i] = ListedRun{
			ID: run.ID, Verdict: run.Verdict, Label: run.Label, Counts: run.Counts,
			CellName: run.Cell.String(), Meta: run.Meta,
			Mode: run.Cell.Mode(), TTY: run.Cell.TTY(), Variant: run.Cell[capture.VariantAxis], cell: run.Cell,
			Command: run.Command, Runner: run.Runner, RunnerVersion: run.RunnerVersion, Env: run.Env,
			Started: run.Started.UTC(), DurationMS: run.Duration.Milliseconds(),
		}
	}
	return list
}
