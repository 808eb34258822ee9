package flaky

import (
	"context"
	"math/bits"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// Each run halves the chance that a bystander fits; so many beyond those that single one out leave 1 in 1000.
const sureRuns = 10

// polluterInShuffle is for a suite that shuffles itself, where a selection may
// not give the order that fails. It returns the test that came before the
// suspect in each run where that failed and in no other, or nil.
func (d *diagnosis) polluterInShuffle(ctx context.Context, cell capture.Cell) (*result.Test, error) {
	needed := sureRuns + bits.Len(uint(len(d.seen.records)))
	for range 2 * needed {
		fitting, runs := d.seen.predictors(d.suspect)
		if len(fitting) == 0 {
			break
		} else if len(fitting) == 1 && runs >= needed {
			return fitting[0], nil
		}
		if _, err := d.runSuite(ctx, cell, d.seen.runs[cell]+1); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// predictors returns the tests whose place tells the suspect's outcome in every serial run. It takes both outcomes.
func (o *observations) predictors(suspect *record) (fitting []*result.Test, runs int) {
	var seen Tally
	timesBefore, cleared := map[*result.Test]int{}, map[*result.Test]bool{}
	for _, run := range o.serial {
		at := slices.Index(run.order, suspect.test)
		if at < 0 {
			continue
		}
		failed := slices.Contains(run.failed, suspect)
		seen.add(failed)
		for _, earlier := range run.order[:at] {
			timesBefore[earlier]++
			cleared[earlier] = cleared[earlier] || !failed
		}
	}
	for test, times := range timesBefore {
		if seen.mixed() && times == seen.Failures && !cleared[test] {
			fitting = append(fitting, test)
		}
	}
	return fitting, seen.Runs
}
