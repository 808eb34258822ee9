package stored

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

// How much of a test's past its pictures show.
const (
	momentsShown = 40
	cellsPlotted = 4
)

// Past is a timeline in a row for each cell, and a column for each time that the cells ran.
type Past struct {
	name    history.TestName
	places  []capture.Cell
	columns []column
}

// column has a cell's reruns with its first run.
type column struct {
	first   *history.Run
	byPlace map[capture.Cell]history.Timeline
}

// PastOf starts a column for each commit and night, and wherever another call runs a cell again.
func PastOf(name history.TestName, timeline history.Timeline) Past {
	var columns []column
	for _, outcome := range timeline {
		if len(columns) == 0 || !columns[len(columns)-1].takes(outcome.Run) {
			columns = append(columns, column{outcome.Run, map[capture.Cell]history.Timeline{}})
		}
		byPlace, place := columns[len(columns)-1].byPlace, outcome.Run.Place()
		byPlace[place] = append(byPlace[place], outcome)
	}
	past := Past{name: name, columns: columns[max(0, len(columns)-momentsShown):]}
	for _, inPlace := range timeline.ByPlace() {
		place := inPlace[0].Run.Place()
		if slices.ContainsFunc(past.columns, func(c column) bool { return c.byPlace[place] != nil }) {
			past.places = append(past.places, place)
		}
	}
	return past
}

func (c column) takes(run *history.Run) bool {
	taken := c.byPlace[run.Place()]
	if len(taken) > 0 {
		return taken[0].Run.Group == run.Group
	}
	sameNight := run.Night == c.first.Night && run.Started.Sub(c.first.Started) <= history.NightSpan
	return run.Group == c.first.Group || sameNight && run.Commit == c.first.Commit && run.Edits == c.first.Edits
}

func (p Past) moments() (moments []view.Moment) {
	for _, c := range p.columns {
		moment := MomentOf(c.first)
		moment.Link = view.ResultAddress(c.first.ID, p.name.String())
		moments = append(moments, moment)
	}
	return moments
}

// Calendar has one mark for each cell and column.
func (p Past) Calendar() view.Calendar {
	calendar := view.Calendar{Corner: "cell", Moments: p.moments()}
	for _, place := range p.places {
		row := view.CalendarRow{Title: view.Plain.Of(cellName(place))}
		for _, c := range p.columns {
			row.Marks = append(row.Marks, p.mark(c.byPlace[place]))
		}
		calendar.Rows = append(calendar.Rows, row)
	}
	return calendar
}

func cellName(place capture.Cell) string { return cmp.Or(place.String(), "imported") }

// mark leads to the first failure, if there is one.
func (p Past) mark(outcomes history.Timeline) view.Phrase {
	if len(outcomes) == 0 {
		return view.Phrase{}
	}
	hasPassed := func(outcome history.Outcome) bool { return outcome.Status == result.Passed }
	shown := outcomes[max(0, slices.IndexFunc(outcomes, history.Outcome.Failed))]
	mark := view.MarkOf(shown.Status, shown.PassedOnRetry)
	if failures := outcomes.Failures(); len(outcomes) > 1 && failures > 0 && slices.ContainsFunc(outcomes, hasPassed) {
		mark = view.Warn.Of(fmt.Sprintf("failed in %d of %d runs", failures, len(outcomes)))
	}
	return mark.To(view.ResultAddress(shown.Run.ID, p.name.String()))
}

// Durations plots the first time that the test took in each column, for the first cells.
func (p Past) Durations() view.Plot {
	plot := view.Plot{Title: "Duration", Moments: p.moments(), Spell: func(nanoseconds float64) string {
		return terminal.Roughly(time.Duration(nanoseconds))
	}}
	for _, place := range p.places[:min(len(p.places), cellsPlotted)] {
		series := view.Series{Name: cellName(place), Points: make([]view.Point, len(p.columns))}
		for at, c := range p.columns {
			if outcomes := c.byPlace[place]; len(outcomes) > 0 && outcomes[0].Duration != nil {
				series.Points[at] = view.Point{Value: float64(*outcomes[0].Duration), Known: true}
				if outcomes[0].Failed() {
					series.Points[at].Tone = view.Bad
				}
			}
		}
		plot.Series = append(plot.Series, series)
	}
	return plot
}
