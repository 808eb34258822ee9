package compare

import (
	"slices"

	"runparity/adapters/result"
	"runparity/parity/match"
)

// allowForQuiet deals with tests that only one side names because the other is
// quiet about their status. They are left to the totals. A failure that the
// quiet side lacks is paired with one of its unnamed passes, if one is to spare.
func (c *comparer) allowForQuiet(pairs []match.Pair) []match.Pair {
	before, after := c.before.Report, c.after.Report
	quietBefore, quietAfter := quietAbout(before), mayLeaveUnnamed(after)
	if before.Format == after.Format {
		quietAfter &^= result.SetOf(result.Failed) // BEFORE shows that the format can name them
	}
	if !c.quiet || quietBefore|quietAfter == 0 {
		return pairs
	}
	pairs = slices.DeleteFunc(pairs, func(pair match.Pair) bool {
		return pair.After == nil && quietAfter.Has(pair.Before.Status) ||
			pair.Before == nil && quietBefore.Has(pair.After.Status)
	})
	// How many more passes AFTER has than BEFORE, beside those of the pairs that are left.
	spare := after.Counts.Passed - before.Counts.Passed
	for _, pair := range pairs {
		if FactOf(pair.Before).State == Passing {
			spare++
		}
		if FactOf(pair.After).State == Passing {
			spare--
		}
	}
	passed := func(test *result.Test) *result.Test {
		return &result.Test{Name: test.Name, Suite: test.Suite, ID: test.ID, Status: result.Passed}
	}
	for i, pair := range pairs {
		goneFailure := pair.After == nil && pair.Before.Status == result.Failed
		newFailure := pair.Before == nil && pair.After.Status == result.Failed
		switch {
		case goneFailure && quietAfter.Has(result.Passed) && (spare > 0 || after.Uncounted.Has(result.Passed)):
			pairs[i].After = passed(pair.Before)
			spare--
		case newFailure && quietBefore.Has(result.Passed) && spare < 0:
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

// mayLeaveUnnamed returns the statuses whose tests a report may leave unnamed and lose nothing.
// What names one failure could name them all.
func mayLeaveUnnamed(report *result.Report) result.StatusSet {
	if result.Tally(report.Tests).Failed > 0 {
		return quietAbout(report) &^ result.SetOf(result.Failed)
	}
	return quietAbout(report)
}
