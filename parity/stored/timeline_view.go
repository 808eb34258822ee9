package stored

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

// Document has a fold for each cell.
func (t *Timeline) Document() *view.Document {
	const flaky = "flaky: it both passed and failed on the same sources in the same cell"
	return &view.Document{
		Verdict: view.Verdict{Text: t.name().String()}, Stamp: t.stamp,
		Blocks: view.Blocks{
			view.If(t.Flaky, view.Warn.Line(flaky)),
			view.Only{In: view.HTML, Show: view.Later(t.page), Else: view.Each(t.Cells, t.cellFold)},
		},
	}
}

func (t *Timeline) name() history.TestName { return history.TestName{Suite: t.Suite, Name: t.Name} }

func (t *Timeline) cellFold(cell cellTimeline) view.Block {
	strip := view.Strip{Label: "runs"}
	for _, entry := range cell.Outcomes[max(0, len(cell.Outcomes)-StripLength):] {
		strip.Marks = append(strip.Marks, view.MarkOf(entry.Status, entry.PassedOnRetry))
	}
	newest := slices.Clone(cell.Outcomes)
	slices.Reverse(newest)
	table := view.TableOf(newest[:min(len(newest), t.shown)], timelineEntry.row,
		"run", "started", "status", "time", "commit", "label", "message")
	table.Bare = true
	onset := cell.onset()
	body := view.Blocks{
		view.Only{In: view.Markdown, Show: strip}, view.If(onset != "", view.Plain.Line(onset)), table,
		view.Command{Label: "its output", Text: cmp.Or(cell.FirstFailure, &newest[0]).Raw},
	}
	return view.Fold{
		Title: cmp.Or(cell.Name, "imported"), Mark: strip.Line(), Open: true, Body: func() view.Blocks { return body },
		Aside: fmt.Sprintf("failed in %d of %s", cell.Failures, terminal.Count(cell.Runs, "run")),
	}
}

func (c cellTimeline) onset() string {
	switch {
	case c.FirstFailure == nil:
		return ""
	case c.Flaking && c.PassBefore == nil:
		return "first flaked in " + c.FirstFailure.origin() + ", with no pass stored on earlier sources"
	case c.Flaking:
		return "first flaked in " + c.FirstFailure.origin() + "; the last pass on earlier sources is " + c.PassBefore.origin()
	case c.PassBefore == nil:
		return "first failed in " + c.FirstFailure.origin() + ", with no pass stored before it"
	case c.MayFollowSeed:
		return "failed in " + c.FirstFailure.origin() + ", after a pass under other seeds in " + c.PassBefore.origin() +
			": it may follow the seed"
	default:
		return "began to fail in " + c.FirstFailure.origin() + ", after a pass in " + c.PassBefore.origin()
	}
}

func (e timelineEntry) origin() string {
	if e.Commit == "" {
		return fmt.Sprintf("run %d", e.Run)
	}
	return fmt.Sprintf("run %d at commit %s", e.Run, ShortCommit(e.Commit, e.Dirty))
}

func (e timelineEntry) row() view.Line {
	run, took := fmt.Sprint("run ", e.Run), ""
	if e.Cell != "" {
		run += " in " + e.Cell
	}
	if e.DurationMS != nil {
		took = fmt.Sprintf("%.1f ms", *e.DurationMS)
	}
	return view.Line{
		{Text: run}, {Text: LocalTime(e.Started)}, view.Outcome(e.Status, e.PassedOnRetry), {Text: took},
		{Text: ShortCommit(e.Commit, e.Dirty)}, {Text: e.Label}, {Text: e.Message},
	}
}
