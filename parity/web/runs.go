package web

import (
	"fmt"
	"slices"

	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
	"runparity/parity/stored"
)

const runsListed = 2000

// runs lists the stored runs, or those of a label or of one call.
func (r *request) runs() (*view.Document, error) {
	limit, err := r.number("limit", runsListed)
	if err != nil {
		return nil, err
	}
	past, err := r.history()
	if err != nil {
		return nil, err
	} else if r.query.Get("group") != "" {
		return r.runsOfCall(r.query.Get("group"))
	}
	list, err := stored.ListOf(past, history.Filter{Label: r.query.Get("label"), Limit: limit}, false)
	if err != nil {
		return nil, err
	}
	document := list.Document()
	if label := r.query.Get("label"); label != "" {
		document.Name += " with the label " + label
	}
	if len(list.Runs) == limit {
		more := view.RunsAddress.With("label", r.query.Get("label")).With("limit", fmt.Sprint(10*limit))
		document.Blocks = append(document.Blocks, view.Links{view.Link("Older runs too", more)})
	}
	return document, nil
}

// runsOfCall has no verdict: cells that all pass may still differ, which only matrix judges.
func (r *request) runsOfCall(group string) (*view.Document, error) {
	runs, err := r.past.List(history.Filter{Group: group})
	if err != nil {
		return nil, err
	} else if len(runs) == 0 {
		return nil, notFound("These runs are not stored", "They were pruned. Runs lists those that are stored.")
	}
	slices.Reverse(runs)
	first := runs[max(0, slices.IndexFunc(runs, func(run *history.Run) bool { return !run.Partial }))]
	others := otherCells(first, runs)
	var comparisons view.Links
	for _, other := range others {
		text := fmt.Sprintf("Compare %s with %s", first.Cell, other.Cell)
		comparisons = append(comparisons, view.Link(text, view.ComparisonAddress(first.ID, other.ID)))
	}
	gauge := func(run *history.Run) view.Block {
		label := view.Link(stored.Title(run), view.RunAddress(run.ID))
		return view.Gauge{Label: label, State: view.Toned(run.Verdict), Counts: run.Counts}
	}
	var gauges view.Panels
	for _, run := range append([]*history.Run{first}, others...) {
		gauges = append(gauges, gauge(run))
	}
	judge := view.Command{Label: "judge parity", Text: r.session.OwnCommand("matrix", "--from", fmt.Sprint(first.ID))}
	return &view.Document{
		Name: terminal.Count(len(runs), "run") + " made together", Stamp: stored.StampOf(first, r.session.Secrets),
		Blocks: view.Blocks{r.wholeOf(first), view.If(len(others) > 0, gauges, comparisons, judge), stored.Table(runs)},
	}, nil
}
