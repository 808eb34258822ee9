package matrix

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/compare"
	"runparity/parity/match"
)

// A slow-down is clear when it is large both as a ratio and as a time; either alone is noise.
const (
	slowdownFactor = 2
	slowdownFloor  = 250 * time.Millisecond
)

// Slowdown is a passing test that takes clearly longer than it did. It does not break parity.
type Slowdown struct {
	Test          *result.Test
	Cell          capture.Cell
	Before, After time.Duration
}

// AddBaseline compares a cell with the same cell of an earlier run. Where that run did not get to a test,
// the newest of the older runs that did stands in for it.
func (m *Matrix) AddBaseline(cell *Cell, run int64, earlier *result.Report, older ...*result.Report) {
	cell.Baseline, cell.earlier = run, earlier
	filled := fillIn(earlier, cell.Report, older)
	if !ranTests(filled) {
		m.emptyBaseline = cell
		return
	}
	options := compare.Options{Capture: cell.String(), Cell: cell.String(), Executions: true}
	comparison := compare.Reports(filled, cell.Report, options)
	if len(comparison.Changes) > 0 || !isWhole(earlier) {
		comparison.Changes = newOvernight(earlier, filled, cell).retell(comparison.Changes)
	}
	m.Baseline = cmp.Or(m.Baseline, &compare.Comparison{})
	m.Baseline.Add(comparison)
	for _, pair := range match.Reports(filled, cell.Report, match.MovedLines) {
		before, after := pair.Before, pair.After
		if timedPass(before) && timedPass(after) &&
			after.Duration >= slowdownFactor*before.Duration && after.Duration-before.Duration >= slowdownFloor {
			m.Slowdowns = append(m.Slowdowns, Slowdown{after, cell.Cell, before.Duration, after.Duration})
		}
	}
}

func timedPass(test *result.Test) bool {
	return test != nil && test.Timed && test.Status == result.Passed
}

// isWhole reports whether nothing can have kept a test from running.
func isWhole(report *result.Report) bool {
	crashes := func(test *result.Test) bool { return adapters.IsFileEntry(test) || endsProcess(test) }
	return report.Trusted() && len(report.Errors) == 0 && !slices.ContainsFunc(report.Failures(), crashes)
}

// fillIn adds to a baseline the tests that it did not get to, as older runs had them. Else a test that broke
// on the night of a crash or a lost shard would never be seen to, and one that has long failed would be new.
// What tonight did not get to either is left out.
func fillIn(earlier, tonight *result.Report, older []*result.Report) *result.Report {
	if len(older) == 0 {
		return earlier
	}
	cells := []*Cell{{Report: earlier}, {Report: tonight}}
	for _, report := range older {
		cells = append(cells, &Cell{Report: report})
	}
	t := newTable(cells, match.MovedLines)
	missed := func(row []*result.Test, i int) bool {
		return row[i] == nil && (!t.columns[i].report.Trusted() || !t.reached(row, i))
	}
	filled := *earlier
	filled.Tests = slices.Clone(earlier.Tests)
	for _, row := range t.rows {
		if !missed(row, wasColumn) || missed(row, nowColumn) {
			continue
		}
		for i := nowColumn + 1; i < len(row); i++ {
			if row[i] != nil && t.reached(row, i) {
				filled.Tests = append(filled.Tests, row[i])
				filled.Counts.Add(row[i].Status, 1)
			}
			if !missed(row, i) && t.reached(row, i) {
				break
			}
		}
	}
	// With every test known, one that is new and fails is a regression.
	if isWhole(older[len(older)-1]) && tonight.Trusted() {
		filled.Doubts, filled.SummaryDetected = nil, tonight.SummaryDetected
	}
	return &filled
}

// cart.js:12:5, and Python's `File "cart.py", line 12`
var lineNumber = regexp.MustCompile(`(\w\.[a-z]+(?::|", line ))\d+(?::\d+)?`)

// withoutLines is for texts of different commits: an edit above a failure moves it, and leaves it the same.
func withoutLines(text string) string { return lineNumber.ReplaceAllString(text, "${1}<line>") }
