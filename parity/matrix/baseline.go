package matrix

import (
	"cmp"
	"slices"
	"time"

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

// AddBaseline compares a cell with the same cell of an earlier run.
func (m *Matrix) AddBaseline(cell *Cell, run int64, earlier *result.Report) {
	cell.Baseline = run
	if !ranTests(earlier) {
		m.emptyBaseline = cell
		return
	}
	options := compare.Options{Capture: cell.String(), Cell: cell.String(), Executions: true}
	comparison := compare.Reports(earlier, cell.Report, options)
	comparison.Changes = byCause(comparison.Changes, earlier, cell)
	m.Baseline = cmp.Or(m.Baseline, &compare.Comparison{})
	m.Baseline.Add(comparison)
	for _, pair := range match.Reports(earlier, cell.Report, match.MovedLines) {
		before, after := pair.Before, pair.After
		if timedPass(before) && timedPass(after) &&
			after.Duration >= slowdownFactor*before.Duration && after.Duration-before.Duration >= slowdownFloor {
			m.Slowdowns = append(m.Slowdowns, Slowdown{after, cell.Cell, before.Duration, after.Duration})
		}
	}
}

// byCause leaves out what follows from another change: the tests that a crash cost, and a failed subtest's parent.
func byCause(changes []compare.Change, earlier *result.Report, cell *Cell) []compare.Change {
	if len(changes) == 0 {
		return nil
	}
	t := newTable([]*Cell{{Report: earlier}, {Report: cell.Report}}, match.MovedLines)
	now := t.columns[1]
	crashes, follows := map[*crash]bool{}, map[*result.Test]bool{}
	for _, row := range t.rows {
		cause := now.crashBehind(row, 1)
		if cause != nil && cause.lost > 0 {
			crashes[cause] = true
		}
		if crashes[cause] || t.followsSubtests(row) {
			follows[first(row)] = true
		}
	}
	changes = slices.DeleteFunc(changes, func(change compare.Change) bool {
		test := cmp.Or(change.Before, change.After)
		return follows[test] || test == nil && len(crashes) > 0
	})
	for _, file := range t.files {
		if cause := now.crashes[file]; crashes[cause] {
			changes = append(changes, compare.Change{
				Class: compare.Judge(compare.Fact{}, compare.Fact{State: compare.Failing}), Name: file,
				Capture: cell.String(), Cell: cell.String(), Detail: "crashed: " + cause.String(),
			})
		}
	}
	return changes
}

func timedPass(test *result.Test) bool {
	return test != nil && test.Timed && test.Status == result.Passed
}
