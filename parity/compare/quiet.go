package compare

import (
	"slices"

	"runparity/adapters/result"
	"runparity/parity/match"
)

// allowForQuiet deals with tests that only one side names because the other is
// quiet about their status. They are left to the totals. A failure that the
// quiet side lacks is paired with one of its unnamed passes, if one is to spare.
func (j *judge) allowForQuiet(pairs []match.Pair) []match.Pair {
	before, after := j.before.Report, j.after.Report
	quietBefore, quietAfter := quietAbout(before), excused(after)
	if before.Format == after.Format {
		quietAfter &^= result.SetOf(result.Failed) // BEFORE shows that the format can name them
	}
	if quietBefore|quietAfter == 0 {
		return pairs
	}
	spare := unnamedPasses(after) - unnamedPasses(before)
	pairs = slices.DeleteFunc(pairs, func(pair match.Pair) bool {
		switch {
		case pair.After == nil && quietAfter.Has(pair.Before.Status):
			if pair.Before.Status == result.Passed {
				spare--
			}
		case pair.Before == nil && quietBefore.Has(pair.After.Status):
			if pair.After.Status == result.Passed {
				spare++
			}
		default:
			return false
		}
		return true
	})
	passed := func(test *result.Test) *result.Test {
		return &result.Test{Name: test.Name, Suite: test.Suite, ID: test.ID, Status: result.Passed}
	}
	for i, pair := range pairs {
		switch {
		case pair.After == nil && pair.Before.Status == result.Failed && (spare > 0 || after.Uncounted.Has(result.Passed)) && quietAfter.Has(result.Passed):
			pairs[i].After = passed(pair.Before)
			spare--
		case pair.Before == nil && pair.After.Status == result.Failed && spare < 0 && quietBefore.Has(result.Passed):
			pairs[i].Before = passed(pair.After)
			spare++
		}
	}
	return pairs
}

// quietAbout returns the statuses whose tests a report leaves unnamed by design, and not by damage.
func quietAbout(report *result.Report) result.StatusSet {
	if !report.SummaryDetected {
		return report.Uncounted
	}
	return result.AllStatuses &^ report.FullyNamed()
}

// excused returns the statuses whose tests a report may leave unnamed and lose nothing.
// What names one failure could name them all.
func excused(report *result.Report) result.StatusSet {
	if result.Tally(report.Tests).Failed > 0 {
		return quietAbout(report) &^ result.SetOf(result.Failed)
	}
	return quietAbout(report)
}

func unnamedPasses(report *result.Report) int {
	return report.Counts.Passed - result.Tally(report.Tests).Passed
}
