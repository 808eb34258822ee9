package proving

import (
	"fmt"
	"slices"

	"runparity/adapters/result"
	"runparity/parity/compare"
)

// judgeTotals is for a parser that names no tests.
func (j *judge) judgeTotals() {
	truth, read := j.printout.Truth.Counts, j.printout.Read.Report.Counts
	j.excuse("the parser gives only totals, so names and messages were not judged")
	if extra := read.Failed - truth.Failed; truth.Passed == read.Passed && truth.Total()+extra == read.Total() && 0 <= extra && extra <= j.roomForStandIns() {
		j.out.Counts[compare.Preserved] += truth.Total()
		return
	}
	j.blame(compare.Change{
		Class: compare.Changed, Detail: "the totals differ",
		Differences: []compare.Difference{{Field: "totals", Before: truth.String(), After: read.String()}},
	})
}

func (j *judge) judgeRun() {
	truth, read := j.printout.Truth, j.printout.Read
	want, got := truth.Verdict(), read.Verdict()
	verdicts := []compare.Difference{{Field: "verdict", Before: string(want), After: string(got)}}
	explained := slices.ContainsFunc(j.out.Changes, func(change compare.Change) bool { return change.Capture == j.printout.Case })
	switch {
	case got == result.VerdictPassed && want != got && !read.Concludes && truth.Counts.Failed == 0:
		j.excuse("the parser's output cannot carry a problem of the whole run")
	case got == result.VerdictPassed && want != got:
		j.blame(compare.Change{Class: compare.Changed, FalseGreen: true, Detail: fmt.Sprintf("this %s run reads back as passed", want), Differences: verdicts})
	case explained:
	case want == result.VerdictPassed && got != want:
		j.blame(compare.Change{Class: compare.Regressed, Detail: "a run that passed reads back as " + j.whyNotGreen(), Differences: verdicts})
	case j.roomForStandIns() == 0 && !read.Report.Trusted() && len(read.Report.Errors) == 0:
		j.blame(compare.Change{Class: compare.Changed, Detail: "the output reads back as damaged: " + read.Report.Reasons()[0]})
	case j.limits.validate != nil:
		if err := j.limits.validate(j.printout.Printed); err != nil {
			j.blame(compare.Change{Class: compare.Changed, Detail: "the output is not well-formed: " + err.Error()})
		}
	}
}

func (j *judge) whyNotGreen() string {
	read := j.printout.Read.Report
	if len(read.Errors) > 0 {
		return "failed: " + read.Errors[0].String()
	}
	if reasons := read.Explain(); len(reasons) > 0 {
		return "untrusted: " + reasons[0]
	}
	return string(read.Verdict())
}
