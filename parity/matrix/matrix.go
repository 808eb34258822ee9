// Package matrix runs one suite in several cells, and says which test differs and why.
//
// The tests of all cells and reruns are lined up in a table. A crash is placed in its file first, so that the
// tests it cost are one row and not many. For each file, each test and the run as a whole, the cells are grouped
// by what they agree on. The group where things went best is the usual one, and the cause is the smallest set of
// axis values that tells the others from it, unless a rerun disagrees with its own cell: then it is flaky.
// Each cell is also held against its baseline (overnight.go). People read one entry for each cause (entries.go).
package matrix

import (
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/history"
	"runparity/parity/compare"
	"runparity/parity/loglines"
)

// Cell is one cell of the grid.
type Cell struct {
	capture.Cell
	Run      int64
	Report   *result.Report // nil if the cell has none
	Absence  string         // then it "could not start", or "has no usable run"
	Failure  string         // and this is why
	Reruns   []*result.Report
	Baseline int64          // the earlier run that it was compared with
	earlier  *result.Report // of that run
	suite    harness.Suite
	refusal  *plan.Refusal                    // of its first run, if its mode was not asked for
	shardOf  map[*result.Report]history.Shard // of the reruns that are of one shard
}

// Trouble says why a cell is not trusted. An error, such as a timeout, tells more than the doubt that follows from it.
func (c *Cell) Trouble() string {
	if len(c.Report.Errors) > 0 {
		return c.Report.Errors[0].String()
	}
	return c.Report.Reasons()[0]
}

// Change is a test, a file or, with no name, a whole run that is not the same in all cells.
type Change struct {
	Name        string
	Cause       string
	Test        *result.Test // nil for a file or a run
	States      map[capture.Cell]string
	Usual, Odd  []capture.Cell
	Shown       [2]capture.Cell      // a usual cell and an odd one
	Differences []compare.Difference // between those
	Detail      string
	Reruns      int // of any cell, that bear on it
	Allowed     *compare.Allowance
	Refused     *compare.Allowance // it would cover the change, if that were no crash
	inShown     [2]*result.Test    // the test in each of Shown, or nil
	grave       bool
	since       string // in a listing, such as "regressed since nightly"
}

// Matrix is what came of running a suite in several cells.
type Matrix struct {
	Command     string
	Cells       []*Cell
	Changes     []Change
	Unsteady    []*result.Test // alike in all cells, but not in a rerun
	Compared    int            // tests
	Baseline    *compare.Comparison
	Awaited     string // the label of a baseline that has no run yet
	Slowdowns   []Slowdown
	Timelines   compare.Pasts
	Quarantined []Quarantined
	Masked      []string
	Notes       []string
	Notices     []compare.Notice

	emptyBaseline *Cell                         // one whose earlier run gave nothing to compare with
	tests         []*result.Test                // one for each test of any cell
	standsFor     map[*result.Test]*result.Test // which of those, for the test of a cell

	outputs map[loglines.Subject]view.Beside // for a page
	unshown string                           // why it lacks some
}

func ranTests(report *result.Report) bool { return report.Counts.Passed+report.Counts.Failed > 0 }

// Void says why the matrix proves nothing, or is empty.
func (m *Matrix) Void() string {
	for _, cell := range m.Cells {
		if cell.Report == nil {
			return fmt.Sprintf("cell %s %s: %s", cell, cell.Absence, cell.Failure)
		}
	}
	for _, cell := range m.Cells {
		if cell.Report.Format == "" && cell.Report.Counts.Total() == 0 && len(cell.Report.Errors) == 0 {
			return fmt.Sprintf("cell %s gave no results: %s", cell, cell.Report.Reasons()[0])
		}
	}
	if m.Baseline != nil && m.Baseline.Broken() {
		return ""
	}
	if !slices.ContainsFunc(m.Cells, func(cell *Cell) bool { return ranTests(cell.Report) }) {
		return "no test passed or failed in any cell"
	}
	if m.Broken() {
		return ""
	}
	if lost := m.lostShards(); lost != "" {
		return lost
	}
	// Cells that all stop at the same place agree, and say nothing of the tests after it.
	for _, cell := range m.Cells {
		if !cell.Report.Trusted() && !m.Explains(cell) {
			return fmt.Sprintf("the cells agree as far as they got, but %s is incomplete: %s", cell, cell.Trouble())
		}
	}
	if m.Awaited != "" {
		return fmt.Sprintf("no earlier run has the label %s; these cells are the baseline for the next time", m.Awaited)
	}
	if cell := m.emptyBaseline; cell != nil {
		return fmt.Sprintf("no test passed or failed in run %d, the baseline of %s: name another", cell.Baseline, cell)
	}
	if m.Baseline != nil {
		return m.Baseline.Void()
	}
	return ""
}

// lostShards says on one line which cells lack a shard, or is empty.
func (m *Matrix) lostShards() string {
	var cells, reasons []string
	for _, cell := range m.started() {
		for _, doubt := range cell.Report.Doubts {
			if doubt.Kind == result.ShardMissing {
				cells, reasons = append(cells, cell.String()), append(reasons, doubt.String())
			}
		}
	}
	switch {
	case len(cells) == 0:
		return ""
	case len(slices.Compact(reasons)) > 1:
		return fmt.Sprintf("%s lack shards; in the first, %s", terminal.List(cells, maxNamedCells), reasons[0])
	case len(cells) == len(m.Cells):
		return reasons[0]
	default:
		return fmt.Sprintf("in %s, %s", terminal.List(cells, maxNamedCells), reasons[0])
	}
}

// Explains reports whether a row for a file or a whole run says what went wrong in the cell.
func (m *Matrix) Explains(cell *Cell) bool {
	explains := func(change Change) bool { return change.Test == nil && slices.Contains(change.Odd, cell.Cell) }
	return slices.ContainsFunc(m.Changes, explains)
}

// Broken reports whether any difference is not allowed.
func (m *Matrix) Broken() bool {
	return slices.ContainsFunc(m.Changes, func(change Change) bool { return change.Allowed == nil }) ||
		m.Baseline != nil && m.Baseline.Broken()
}

// Holds reports whether something was compared and nothing differs.
func (m *Matrix) Holds() bool { return m.Void() == "" && !m.Broken() }

func (m *Matrix) started() []*Cell {
	return slices.DeleteFunc(slices.Clone(m.Cells), func(cell *Cell) bool { return cell.Report == nil })
}
