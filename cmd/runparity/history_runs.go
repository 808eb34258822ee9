package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

const (
	commitDigits  = 8
	commandColumn = 50
)

// listedRun is a run as every history command prints it.
type listedRun struct {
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

func listed(runs []*history.Run) []listedRun {
	list := make([]listedRun, len(runs))
	for i, run := range runs {
		list[i] = listedRun{
			ID: run.ID, Verdict: run.Verdict, Label: run.Label, Counts: run.Counts, CellName: run.Cell.String(), Meta: run.Meta,
			Mode: run.Cell.Mode(), TTY: run.Cell.TTY(), Variant: run.Cell[capture.VariantAxis], cell: run.Cell,
			Command: run.Command, Runner: run.Runner, RunnerVersion: run.RunnerVersion, Env: run.Env,
			Started: run.Started.UTC(), DurationMS: run.Duration.Milliseconds(),
		}
	}
	return list
}

func writeRuns(out io.Writer, runs []listedRun, shown int, paint terminal.Paint) {
	if len(runs) == 0 {
		return
	}
	rows := [][]string{{"RUN", "STARTED", "VERDICT", "TESTS", "CELL", "COMMIT", "LABEL", "COMMAND"}}
	for _, run := range runs[:min(len(runs), shown)] {
		rows = append(rows, []string{
			fmt.Sprint(run.ID), localTime(run.Started), paint.Verdict(run.Verdict), run.Counts.String(),
			terminal.Line(placeOf(run.cell, run.Meta)), shortCommit(run.Commit, run.Dirty), terminal.Line(run.Label),
			ansi.Truncate(terminal.Line(shell.Join(run.Command)), commandColumn, "…"),
		})
	}
	fmt.Fprintln(out, strings.Join(terminal.Columns(rows), "\n"))
	if len(runs) > shown {
		fmt.Fprintln(out, paint.Faint(fmt.Sprintf("and %d more", len(runs)-shown)))
	}
}

// placeOf names a run's cell, and says if it was not the whole suite.
func placeOf(cell capture.Cell, meta history.Meta) string {
	place := cell.String()
	if meta.Shard.Count > 0 {
		place += " shard " + meta.Shard.String()
	}
	if meta.Partial {
		place += " (partial)"
	}
	return place
}

func localTime(moment time.Time) string { return moment.Local().Format("2006-01-02 15:04") }

// shortCommit marks uncommitted changes with a plus.
func shortCommit(commit string, dirty bool) string {
	commit = terminal.Line(commit[:min(len(commit), commitDigits)])
	if dirty {
		return commit + "+"
	}
	return commit
}
