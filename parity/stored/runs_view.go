package stored

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"runparity/adapters/capture"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

const (
	commitDigits  = 8
	commandColumn = 50
)

func writeRuns(out io.Writer, runs []ListedRun, shown int, paint terminal.Paint) {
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

// WriteRunList prints a table.
func WriteRunList(out io.Writer, list *RunList, paint terminal.Paint) error {
	if len(list.Runs) == 0 {
		fmt.Fprintln(out, "No stored run fits. runparity run stores one.")
	}
	writeRuns(out, list.Runs, list.shown, paint)
	return nil
}

// WriteExport says what was exported.
func WriteExport(out io.Writer, exported *Exported, _ terminal.Paint) error {
	_, err := fmt.Fprintf(out, "Exported %s to %s.\n", terminal.Count(len(exported.Runs), "run"), terminal.Line(exported.File))
	return err
}

// WriteImport says what was imported.
func WriteImport(out io.Writer, imported *Imported, paint terminal.Paint) error {
	writeRuns(out, imported.Runs, runsShown, paint)
	summary := "Imported " + terminal.Count(len(imported.Runs), "run")
	if imported.Known > 0 {
		summary += fmt.Sprintf("; the history already held %d", imported.Known)
	}
	_, err := fmt.Fprintln(out, summary+".")
	return err
}

// WritePrune says what was dropped.
func WritePrune(out io.Writer, pruned *Pruned, paint terminal.Paint) error {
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
