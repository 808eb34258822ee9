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
	document.Summary = append(view.Blocks{links, r.wholeOf(run)}, document.Summary...)
	return document, nil
}

// The other cells that a run offers to be set beside.
const mostCells = 8

// linksOf leads from a run to its log, to the run before it, and to the other cells of its call.
func (r *request) linksOf(run *history.Run) (view.Links, error) {
	neighbours, together, err := r.neighboursOf(run)
	links := view.Links{view.Link("Log", view.ConsoleAddress(run.ID))}
	for _, other := range neighbours {
		links = append(links, view.Link("Compare with "+other.name, view.ComparisonAddress(other.id, run.ID)))
	}
	if together > 1 {
		all := fmt.Sprintf("All %d runs made together", together)
		links = append(links, view.Link(all, view.GroupAddress(run.Group)))
	}
	return links, err
}

// neighbour is a run that another is worth setting beside.
type neighbour struct {
	id   int64
	name string
}

// neighboursOf returns the run before a run and the other cells of its call, and how many runs that made.
func (r *request) neighboursOf(run *history.Run) (neighbours []neighbour, together int, err error) {
	earlier, err := r.past.Earlier(run)
	group, groupErr := r.past.List(history.Filter{Group: run.Group})
	if len(earlier) > 0 {
		neighbours = append(neighbours, neighbour{earlier[0].ID, fmt.Sprint("run ", earlier[0].ID)})
	}
	for _, other := range otherCells(run, group) {
		neighbours = append(neighbours, neighbour{other.ID, other.Cell.String()})
	}
	return neighbours, len(group), cmp.Or(err, groupErr)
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
