package matrix

import (
	"cmp"
	"fmt"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/parity/compare"
)

// What only the HTML page of a matrix has.

func onlyOnPage(blocks ...view.Block) view.Block {
	return view.Only{In: view.HTML, Show: view.Blocks(blocks)}
}

// gauges is the grid with each cell under its own name, so that a narrow page can stack them.
func (m *Matrix) gauges() (rows view.Blocks) {
	for _, cell := range m.Cells {
		if cell.TTY() == m.Cells[0].TTY() {
			rows = append(rows, view.Beside{})
		}
		gauge := view.Gauge{Label: view.Plain.Of(cell.String()), State: view.Warn.Of(cell.Absence)}
		if cell.Report != nil {
			gauge.State, gauge.Counts = view.Toned(cell.Report.Verdict()), cell.Report.Counts
		}
		if cell.Run != 0 {
			gauge.Aside = fmt.Sprint("run ", cell.Run)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1].(view.Beside), gauge)
	}
	return rows
}

// retries has the tests that needed one in some cell, and are listed for nothing else.
func (m *Matrix) retries() view.Blocks {
	listed := map[*result.Test]bool{}
	for _, test := range m.differingTests() {
		listed[cmp.Or(m.standsFor[test], test)] = true
	}
	var tests []*result.Test
	cells := map[*result.Test]capture.Cell{}
	for _, cell := range m.started() {
		for _, test := range cell.Report.Tests {
			if test.Flaky && !listed[cmp.Or(m.standsFor[test], test)] {
				listed[cmp.Or(m.standsFor[test], test)], cells[test], tests = true, cell.Cell, append(tests, test)
			}
		}
	}
	fold := func(test *result.Test) view.Block { return compare.RetryFold(cells[test].String(), test) }
	return view.Blocks{view.Each(tests, fold).Under("Passed on a retry")}
}
