package stored

import (
	"slices"

	"runparity/adapters/view"
	"runparity/history"
)

// Nights shows a test's past with one mark for each night or call, however often a cell ran in it.
// It has the first of the cells, and any other in which the test changed otherwise. A page also has the rest of them.
// With no cells it has all.
func Nights(name history.TestName, timeline history.Timeline, cells ...string) view.Later {
	return func() view.Blocks {
		calendar, places := PastOf(name, timeline).Calendar(), placesOf(timeline, cells)
		var first []string
		for _, row := range calendar.Rows {
			if len(places) > 0 && row.Title.Text == places[0] {
				first = outcomesIn(row)
			}
		}
		var strips view.Blocks
		var rows []view.CalendarRow
		for _, row := range calendar.Rows {
			outcomes := outcomesIn(row)
			saysMore := len(slices.Compact(slices.Clone(outcomes))) > 1 && !slices.Equal(outcomes, first)
			matters := len(places) == 0 || row.Title.Text == places[0] || saysMore
			if matters || slices.Contains(places, row.Title.Text) {
				rows = append(rows, row)
			}
			if matters && len(outcomes) > 1 {
				marks := slices.DeleteFunc(slices.Clone(row.Marks), func(mark view.Phrase) bool { return mark.Text == "" })
				strips = append(strips, view.Strip{Label: "in " + row.Title.Text, Marks: marks})
			}
		}
		calendar.Rows = rows
		return append(strips, view.If(len(calendar.Moments) > 1 || len(cells) == 0, calendar))
	}
}

// placesOf names cells as the rows of a calendar do, which leave out seeds.
func placesOf(timeline history.Timeline, cells []string) []string {
	places := slices.Clone(cells)
	for _, outcome := range timeline {
		if at := slices.Index(cells, outcome.Run.Cell.String()); at >= 0 {
			places[at] = cellName(outcome.Run.Place())
		}
	}
	return places
}

func outcomesIn(row view.CalendarRow) (outcomes []string) {
	for _, mark := range row.Marks {
		if mark.Text != "" {
			outcomes = append(outcomes, string(mark.Tone))
		}
	}
	return outcomes
}
