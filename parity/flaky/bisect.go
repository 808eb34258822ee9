package flaky

import (
	"context"
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

const (
	// Each step of a bisection is confirmed, and its result again, so that a random failure cannot mislead it.
	stepRuns  = 2
	maxTrials = 300
)

// bisect returns the fewest of the candidates after which the suspect shows an effect every time, or nil.
func (q *inquiry) bisect(ctx context.Context, cell capture.Cell, candidates []*result.Test, effect func(Tally) bool) ([]*result.Test, error) {
	var failure error
	shows := func(before []*result.Test, runs int) bool {
		if failure == nil && q.trials > maxTrials {
			failure = fmt.Errorf("the bisection was given up after %d runs", maxTrials)
		}
		if failure != nil {
			return false
		}
		var tally Tally
		tally, failure = q.series(ctx, cell, before, runs, func(t Tally) bool { return t.Runs > 0 && !effect(t) })
		return failure == nil && effect(tally)
	}
	candidates = q.selectable(candidates)
	if len(candidates) == 0 || !shows(candidates, stepRuns+1) {
		return nil, failure
	}
	fewest := minimise(nil, candidates, nil, func(before []*result.Test) bool { return shows(before, stepRuns) })
	if !shows(fewest, confirmingRuns) {
		return nil, failure
	}
	return fewest, nil
}

// minimise returns the part of middle that is needed between head and tail. Some part of it is.
func minimise(head, middle, tail []*result.Test, shows func([]*result.Test) bool) []*result.Test {
	if len(middle) == 1 {
		return middle
	}
	left, right := middle[:len(middle)/2], middle[len(middle)/2:]
	for _, half := range [][]*result.Test{right, left} {
		if shows(slices.Concat(head, half, tail)) {
			return minimise(head, half, tail, shows)
		}
	}
	// It takes a test from each half.
	left = minimise(head, left, slices.Concat(right, tail), shows)
	return slices.Concat(left, minimise(slices.Concat(head, left), right, tail, shows))
}

// selectable drops the candidates that run with the suspect anyway, and keeps one test a file where only files can be picked.
func (q *inquiry) selectable(candidates []*result.Test) []*result.Test {
	suspect := q.finding.Test
	seen, files := map[*result.Test]bool{}, map[string]bool{suspect.File: true, "": true}
	return slices.DeleteFunc(slices.Clone(candidates), func(test *result.Test) bool {
		dropped := seen[test] || related(test, suspect) || q.ByFile && files[test.File]
		seen[test], files[test.File] = true, true
		return dropped
	})
}
