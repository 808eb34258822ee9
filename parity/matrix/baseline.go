package matrix

import (
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/compare"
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
	comparison := compare.Reports(earlier, cell.Report, compare.Options{Capture: cell.String(), Cell: cell.String(), Executions: true})
	if m.Baseline == nil {
		m.Baseline = comparison
	} else {
		m.Baseline.Add(comparison)
	}
	for _, pair := range compare.Pairs(earlier, cell.Report) {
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
