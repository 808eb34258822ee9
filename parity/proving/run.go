package proving

import (
	"fmt"
	"slices"

	"runparity/adapters/result"
	"runparity/parity/compare"
)

// checkTotals is for a parser that names no tests.
func (c *checker) checkTotals() {
	truth, read := c.printout.Truth.Counts, c.printout.Read.Report.Counts
	c.excuse("the parser gives only totals, so names and messages were not judged")
	extra := read.Failed - truth.Failed
	onlyStandIns := 0 <= extra && extra <= c.roomForStandIns()
	if onlyStandIns && truth.Passed == read.Passed && truth.Total()+extra == read.Total() {
		c.out.Counts[compare.Preserved] += truth.Total()
		return
	}
	totals := compare.Difference{Field: "totals", Before: truth.String(), After: read.String()}
	c.blameRun(compare.Other, "the totals differ", totals)
}

func (c *checker) checkRun() {
	truth, read := c.printout.Truth, c.printout.Read
	want, got := truth.Verdict(), read.Verdict()
	verdicts := compare.Difference{Field: "verdict", Before: string(want), After: string(got)}
	inCase := func(change compare.Change) bool { return change.Capture == c.printout.Case }
	switch turnedGreen := got == result.VerdictPassed && want != got; {
	case turnedGreen && !read.Concludes && truth.Counts.Failed == 0:
		c.excuse("the parser's output cannot carry a problem of the whole run")
	case turnedGreen:
		change := c.blameRun(compare.Passing, fmt.Sprintf("this %s run reads back as passed", want), verdicts)
		change.FalseGreen, change.Witness = true, witness
	case slices.ContainsFunc(c.out.Changes, inCase):
	case want == result.VerdictPassed && got != want:
		c.blameRun(compare.Failing, "a run that passed reads back as "+c.whyNotGreen(), verdicts)
	case c.roomForStandIns() == 0 && !read.Report.Trusted() && len(read.Report.Errors) == 0:
		c.blameRun(compare.Other, "the output reads back as damaged: "+read.Report.Reasons()[0])
	case c.limits.isXML:
		if err := wellFormed(c.printout.Printed); err != nil {
			c.blameRun(compare.Other, "the output is not well-formed: "+err.Error())
		}
	}
}

func (c *checker) whyNotGreen() string {
	read := c.printout.Read.Report
	if len(read.Errors) > 0 {
		return "failed: " + read.Errors[0].String()
	}
	if reasons := read.Explain(); len(reasons) > 0 {
		return "untrusted: " + reasons[0]
	}
	return string(read.Verdict())
}
