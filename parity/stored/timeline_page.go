package stored

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
	"runparity/parity/causes"
)

// What a test's HTML page has room for.
const (
	groupsShown   = 50
	failuresShown = 5 // of one group
	runsListed    = 1000
)

func (t *Timeline) page() view.Blocks {
	past := PastOf(t.name(), t.all)
	var onsets view.Blocks
	for _, cell := range t.Cells {
		if onset := cell.onset(); onset != "" {
			onsets = append(onsets, view.Fact{Label: cmp.Or(cell.Name, "imported"), Text: onset})
		}
	}
	newest := slices.Clone(t.all.Newest(runsListed))
	slices.Reverse(newest)
	runs := t.table(newest)
	runs.Filtered = true
	failed := slices.DeleteFunc(slices.Clone(newest), func(outcome history.Outcome) bool { return !outcome.Failed() })
	groups := causes.Group(failed, func(outcome history.Outcome) string { return cmp.Or(outcome.Message, "no message") })
	record := fmt.Sprintf("It failed in %d of %s.", t.all.Failures(), terminal.Count(len(t.all), "run"))
	return view.Blocks{
		view.Faint.Line(record), view.Panels{past.Calendar(), past.Durations()}, onsets, t.next,
		view.Each(groups[:min(len(groups), groupsShown)], t.groupFold).Under("Failures, the newest first"),
		view.Heading("Runs"), runs,
		view.If(len(t.all) > len(newest), view.Faint.Line(fmt.Sprintf("These are the newest of %d.", len(t.all)))),
	}
}

func (t *Timeline) table(outcomes []history.Outcome) view.Table {
	return view.TableOf(outcomes, t.row, "Run", "Started", "Status", "Cell", "Commit", "Label", "Message", "Time")
}

func (t *Timeline) linkTo(run *history.Run, text string) view.Phrase {
	return view.Link(fmt.Sprint(text, run.ID), view.ResultAddress(run.ID, t.name().String()))
}

func (t *Timeline) row(outcome history.Outcome) view.Line {
	run, status, took := outcome.Run, view.Outcome(outcome.Status, outcome.PassedOnRetry), ""
	if outcome.Duration != nil {
		took = terminal.Roughly(*outcome.Duration)
	}
	return view.Line{
		t.linkTo(run, "run "), {Text: LocalTime(run.Started)},
		status, {Text: placeOf(run.Cell, run.Meta)}, {Text: ShortCommit(run.Commit, run.Dirty)}, {Text: run.Label},
		{Text: outcome.Message}, {Text: took},
	}
}

func (t *Timeline) groupFold(group causes.Cause[history.Outcome]) view.Block {
	newest, oldest := group.Members[0].Run, group.Members[len(group.Members)-1].Run
	var cells []string
	for _, inPlace := range history.Timeline(group.Members).ByPlace() {
		cells = append(cells, cellName(inPlace[0].Run.Place()))
	}
	fold := view.Fold{
		Tone: view.Bad, Badge: terminal.Count(len(group.Members), "time"), Title: group.Text, Open: true,
		Aside: fmt.Sprintf("in %s, since %s", terminal.List(cells, cellsPlotted), LocalTime(oldest.Started)),
		Links: view.Line{t.linkTo(newest, "The newest, in run ")},
	}
	if pass := t.passToCompare(newest); pass != nil {
		logs := view.LogsAddress(pass.ID, newest.ID).Of(t.Suite, t.Name)
		fold.Links = append(fold.Links, view.Link(fmt.Sprint("Its log beside the pass in run ", pass.ID), logs))
	}
	shown := group.Members[:min(len(group.Members), failuresShown)]
	fold.Body = func() view.Blocks { return view.Blocks{t.table(shown)} }
	return fold
}

// passToCompare is the pass that is nearest before a failure in its cell, or else the newest anywhere.
func (t *Timeline) passToCompare(failure *history.Run) (anywhere *history.Run) {
	for _, outcome := range slices.Backward(t.all) {
		if outcome.Status != result.Passed || outcome.PassedOnRetry {
			continue
		} else if outcome.Run.Place() == failure.Place() && history.ByAge(outcome.Run, failure) < 0 {
			return outcome.Run
		}
		anywhere = cmp.Or(anywhere, outcome.Run)
	}
	return anywhere
}
