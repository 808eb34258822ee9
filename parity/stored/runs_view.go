package stored

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"runparity/adapters/capture"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

const (
	commitDigits  = 8
	commandColumn = 50
)

func runTable(rows []row, shown int) view.Blocks {
	line := func(runs row) view.Line {
		run, first := runs.worst(), runs[len(runs)-1]
		address := view.RunAddress(run.ID)
		if len(runs) > 1 {
			address = view.GroupAddress(run.Group)
		}
		return view.Line{
			view.Link(runs.numbers(), address), {Text: LocalTime(first.Started)}, view.Toned(run.Verdict),
			{Text: run.Counts.String()}, {Text: runs.place()}, {Text: ShortCommit(run.Commit, run.Dirty)},
			{Text: run.Label, Link: labelAddress(run.Label)},
			{Text: shortCommand(run.Command)},
		}
	}
	table := view.TableOf(rows[:min(len(rows), shown)], line,
		"RUN", "STARTED", "VERDICT", "TESTS", "CELL", "COMMIT", "LABEL", "COMMAND")
	table.Filtered = true
	return view.Blocks{table, view.If(len(rows) > shown, view.Faint.Line(fmt.Sprintf("and %d more", len(rows)-shown)))}
}

// shortCommand cuts between words: a part of a secret would no longer be found and masked.
func shortCommand(command []string) string {
	whole := terminal.Line(shell.Join(command))
	short := ansi.Truncate(whole, commandColumn, "…")
	if blank := strings.LastIndex(short, " "); short != whole && blank > 0 {
		return short[:blank] + " …"
	}
	return short
}

func labelAddress(label string) view.Address {
	if label == "" {
		return ""
	}
	return view.RunsAddress.With("label", label)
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

// LocalTime is a moment as people are shown it.
func LocalTime(moment time.Time) string { return moment.Local().Format("2006-01-02 15:04") }

// ShortCommit marks uncommitted changes with a plus.
func ShortCommit(commit string, dirty bool) string {
	commit = terminal.Line(commit[:min(len(commit), commitDigits)])
	if dirty {
		return commit + "+"
	}
	return commit
}

// Document is a table of the runs.
func (l *RunList) Document() *view.Document {
	none := view.If(len(l.Runs) == 0, view.Plain.Line("No stored run fits. runparity run stores one."))
	hasMatrix := slices.ContainsFunc(l.rows[:min(len(l.rows), l.shown)], func(runs row) bool { return len(runs) > 1 })
	hint := view.If(hasMatrix, view.Only{
		In:   view.Served,
		Show: view.Faint.Line("A matrix shows its worst run, and leads to each."),
		Else: view.Faint.Line("A matrix shows its worst run. --cells lists each."),
	})
	return &view.Document{Name: "Stored runs", Blocks: append(runTable(l.rows, l.shown), none, hint)}
}

// Document says what was exported.
func (e *Exported) Document() *view.Document {
	done := fmt.Sprintf("Exported %s to %s.", terminal.Count(len(e.Runs), "run"), e.File)
	return &view.Document{Name: "Export", Blocks: view.Blocks{view.Plain.Line(done)}}
}

// Document says what was imported.
func (i *Imported) Document() *view.Document {
	done := "Imported " + terminal.Count(len(i.Runs), "run")
	if i.Known > 0 {
		done += fmt.Sprintf("; the history already held %d", i.Known)
	}
	table := runTable(rowEach(i.Runs), runsShown)
	return &view.Document{Name: "Import", Blocks: append(table, view.Plain.Line(done+"."))}
}

// Document says what was dropped.
func (p *Pruned) Document() *view.Document {
	verb, kept := "Dropped", terminal.Count(p.Spared, "labelled run")+"; --labelled drops all but each label's baseline."
	if p.DryRun {
		verb = "Would drop"
	}
	if p.labelled {
		kept = terminal.Count(p.Spared, "baseline") + " of labels; --baselines drops those too."
	}
	done := fmt.Sprintf("%s %s: from %s to %s.", verb, terminal.Count(len(p.Dropped), "run"),
		humanize.Bytes(uint64(p.BytesBefore)), humanize.Bytes(uint64(p.BytesAfter)))
	return &view.Document{Name: "Pruning", Blocks: view.Blocks{
		view.If(p.DryRun, runTable(rowEach(p.Dropped), runsShown)), view.Plain.Line(done),
		view.If(p.Spared > 0, view.Plain.Line("Kept "+kept)),
	}}
}

// Document lists the captures.
func (r *Captures) Document() *view.Document {
	row := func(one rawCapture) view.Line {
		return view.Line{{Text: fmt.Sprint(one.Number)}, {Text: one.Name}, {Text: shell.Join(one.Command)}}
	}
	table := view.TableOf(r.Captures, row, "CAPTURE", "NAME", "COMMAND")
	return &view.Document{Name: fmt.Sprint("Captures of run ", r.Run), Blocks: view.Blocks{table}}
}

// Table has a row for each run.
func Table(runs []*history.Run) view.Block { return runTable(rowEach(listed(runs)), len(runs)) }
