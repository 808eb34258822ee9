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

// allowForParents leaves out a test with subtests, where the other side's format has it only as
// a suite. A parent that fails though none of its subtests does is kept, since only it tells of that.
func (c *comparer) allowForParents(pairs []match.Pair) []match.Pair {
	before, after := c.before.Report, c.after.Report
	if !c.Executions || before.Format == after.Format {
		return pairs
	}
	onlySuiteBefore, onlySuiteAfter := suitesThatAreNoTests(before), suitesThatAreNoTests(after)
	failsBefore, failsAfter := match.SuiteNames(before.Failures()), match.SuiteNames(after.Failures())
	follows := func(parent *result.Test, hasFailure map[string]bool) bool {
		return parent.Status == result.Passed || parent.Status == result.Failed && hasFailure[parent.Name]
	}
	return slices.DeleteFunc(pairs, func(pair match.Pair) bool {
		switch {
		case pair.After == nil && onlySuiteAfter[pair.Before.Name] && follows(pair.Before, failsBefore):
			c.unexplained.before.Add(pair.Before.Status, -1)
		case pair.Before == nil && onlySuiteBefore[pair.After.Name] && follows(pair.After, failsAfter):
			c.unexplained.after.Add(pair.After.Status, -1)
		default:
			return false
		}
		c.note("tests that one format has only as suites were compared by their subtests")
		return true
	})
}

// suitesThatAreNoTests is empty for a report which shows that its format can have a suite as a test.
func suitesThatAreNoTests(report *result.Report) map[string]bool {
	suites := match.SuiteNames(report.Tests)
	if slices.ContainsFunc(report.Tests, func(test *result.Test) bool { return suites[test.Name] }) {
		return nil
	}
	return suites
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
