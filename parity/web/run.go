package web

import (
	"cmp"
	"fmt"

	"runparity/adapters/reporters"
	"runparity/adapters/view"
	"runparity/history"
	"runparity/parity/stored"
)

func (r *request) run() (*view.Document, error) {
	run, err := r.runOf("id")
	if err != nil {
		return nil, err
	}
	report, err := r.past.Report(run)
	if err != nil {
		return nil, err
	}
	links, err := r.linksOf(run)
	if err != nil {
		return nil, err
	}
	document := reporters.Document(report, run.ID)
	document.Stamp = stored.StampOf(run, r.session.Secrets)
	document.Verdict.Source = stored.Title(run) + "; " + document.Verdict.Source
	document.Summary = append(view.Blocks{links, r.callOf(run)}, document.Summary...)
	return document, nil
}

// The other cells that a run offers to be set beside.
const mostCells = 8

// linksOf leads from a run to its log, to the run before it, and to the other cells of its invocation.
func (r *request) linksOf(run *history.Run) (view.Links, error) {
	earlier, err := r.past.Earlier(run)
	together, togetherErr := r.past.List(history.Filter{Group: run.Group})
	links := view.Links{view.Link("Log", view.ConsoleAddress(run.ID))}
	if len(earlier) > 0 {
		before := earlier[0].ID
		links = append(links, view.Link(fmt.Sprint("Compare with run ", before), view.ComparisonAddress(before, run.ID)))
	}
	for _, other := range otherCells(run, together) {
		links = append(links, view.Link("Compare with "+other.Cell.String(), view.ComparisonAddress(other.ID, run.ID)))
	}
	if len(together) > 1 {
		links = append(links, view.Link(fmt.Sprintf("All %d runs of this call", len(together)), view.GroupAddress(run.Group)))
	}
	return links, cmp.Or(err, togetherErr)
}

func otherCells(run *history.Run, together []*history.Run) (others []*history.Run) {
	met := map[string]bool{run.Cell.String(): true}
	for at := len(together) - 1; at >= 0 && len(others) < mostCells; at-- {
		if other := together[at]; !other.Partial && !met[other.Cell.String()] {
			met[other.Cell.String()], others = true, append(others, other)
		}
	}
	return others
}
