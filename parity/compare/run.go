package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/cases/truth"
	"runparity/parity/match"
)

// compareRuns records the differences in a whole run that the changed tests do not explain.
func (j *judge) compareRuns() {
	if j.after.Crash != nil {
		return
	}
	j.compareTotals()
	j.checkSurplus()
	if j.before.Concludes && j.after.Concludes || j.newlyConcludesWrongly() {
		j.compareTrust()
	}
	if j.errorsComparable() {
		j.compareErrors()
	}
	j.compareVerdicts()
	j.compareSummaries()
}

// ownJSON reports whether both sides are tests or totals in JSON of their own, where a key that is left out is a difference.
func (j *judge) ownJSON() bool {
	own := func(output *external.Output) bool {
		return output.Kind == external.Tests || output.Kind == external.Totals
	}
	return own(j.before) && own(j.after)
}

// newlyConcludesWrongly reports whether AFTER has every test of a trusted run right, and adds a summary that denies it.
func (j *judge) newlyConcludesWrongly() bool {
	w := j.trustee()
	return j.ownJSON() && j.after.Concludes && !j.after.Report.Trusted() && w != nil && *w.trusted && len(j.panel) > 0 && j.panel[0].after.flawless()
}

func (j *judge) errorsComparable() bool {
	return j.before.Concludes && j.after.Concludes || j.ownJSON()
}

// compareSummaries finds a summary that is gone, or wrong in a new way, where no other change tells of it.
func (j *judge) compareSummaries() {
	before, after := j.before.Report, j.after.Report
	if before.Format != after.Format || j.out.Broken() {
		return
	}
	switch was, is := strings.Join(before.Reasons(), "\n"), strings.Join(after.Reasons(), "\n"); {
	case before.SummaryDetected && !after.SummaryDetected && (!j.after.Concludes || before.Trusted() == after.Trusted()):
		j.recordRun(Lost, "", "summary", "detected", "missing", "the summary is gone")
	case j.ownJSON() && len(j.out.Changes) == 0 && was != "" && is != "" && was != is:
		j.recordRun(Changed, "", "trust", was, is, "the reasons for distrust differ")
	}
}

func (j *judge) recordRun(class Class, witness Source, field, before, after, detail string) {
	j.record(Change{Class: class, Witness: witness, Differences: []Difference{{field, before, after}}, Detail: detail})
}

// compareTotals deals with the tests that a side counts and does not name.
func (j *judge) compareTotals() {
	before, after := j.before.Report, j.after.Report
	var rose, fell result.StatusSet
	unnamed, uncounted := 0, 0
	for _, status := range result.Statuses {
		was, is := j.unexplained.before.Of(status), j.unexplained.after.Of(status)
		switch {
		case j.quiet && !j.ownJSON() && (before.Uncounted | after.Uncounted).Has(status):
			uncounted += max(was, is)
			continue
		case is > was:
			rose |= result.SetOf(status)
		// Where the same bytes were read, naming a test that was only counted is no loss.
		case is < was && (j.quiet || after.Counts.Of(status) < before.Counts.Of(status)):
			fell |= result.SetOf(status)
		}
		unnamed += max(0, min(was, is))
	}
	j.out.count(Preserved, unnamed)
	if unnamed > 0 {
		j.note("tests that a side counts but does not name were compared by their totals")
	}
	if uncounted > 0 {
		j.note("%s not compared, because one side neither names nor counts their status", terminal.Count(uncounted, "test"))
	}
	if rose|fell != 0 && before.Counts != after.Counts {
		class, witness := j.classifyTotals(rose, fell)
		j.recordRun(class, witness, "totals", before.Counts.String(), after.Counts.String(), "the totals differ")
	}
}

func (j *judge) classifyTotals(rose, fell result.StatusSet) (Class, Source) {
	if counter := j.counter(); counter != nil {
		was, is := j.before.Yields() && counter.confirmsTotals(j.before.Report), counter.confirmsTotals(j.after.Report)
		switch {
		case is && !was:
			return Recovered, counter.Source
		case !j.after.Yields():
			return Lost, counter.Source
		case was && !is:
			return Regressed, counter.Source
		case !is && !j.before.Yields():
			return Invented, counter.Source
		case !is:
			return Changed, counter.Source
		}
	}
	switch {
	case fell == 0 && j.vouches:
		return Recovered, TrustedAfter
	case rose.Has(result.Failed):
		return Regressed, ""
	case fell == 0:
		return Added, ""
	case rose == 0:
		return Lost, ""
	case fell == result.SetOf(result.Failed) && rose == result.SetOf(result.Passed):
		return Fixed, ""
	default:
		return Changed, ""
	}
}

// checkSurplus catches new tests that no witness can judge by name, but that are more than it counts.
func (j *judge) checkSurplus() {
	counter := j.counter()
	if counter == nil {
		return
	}
	before, after := j.before.Report.Counts, j.after.Report.Counts
	for _, change := range j.out.Changes {
		if change.Class == Added && change.Before == nil && change.After != nil && counter.surplus(after, change.After.Status) > 0 &&
			change.After.Status != result.Other && after.Of(change.After.Status) > before.Of(change.After.Status) {
			j.recordRun(Invented, counter.Source, "totals", before.String(), after.String(), "the true totals are "+counter.counts.String())
			return
		}
	}
}

func (j *judge) compareTrust() {
	before, after := j.before.Report, j.after.Report
	if before.Trusted() == after.Trusted() {
		if j.Executions && !after.Trusted() {
			j.note("neither result is trusted, so both may lack tests: %s", after.Reasons()[0])
		}
		return
	}
	class, source := Regressed, Source("")
	detail := "the result is no longer trusted"
	if after.Trusted() {
		class, detail = Changed, "the result is now trusted"
	}
	if w := j.trustee(); w != nil {
		if class, source = Regressed, w.Source; *w.trusted == after.Trusted() {
			class = Recovered
		}
	} else if j.vouches {
		class, source = Recovered, TrustedAfter
	}
	j.recordRun(class, source, "trust", strings.Join(before.Reasons(), "\n"), strings.Join(after.Reasons(), "\n"), detail)
}

func (j *judge) compareErrors() {
	before, after := j.before.Report, j.after.Report
	// Formats word an error differently, so between two only its presence counts.
	if j.Executions && before.Format != after.Format && (len(before.Errors) > 0) == (len(after.Errors) > 0) {
		return
	}
	was, is := j.errorTexts(before), j.errorTexts(after)
	if slices.Equal(was, is) {
		if len(was) > 0 && j.Executions && !slices.EqualFunc(before.Errors, after.Errors, result.RunError.Same) {
			j.shapes.texts(fmt.Sprint(before.Errors), fmt.Sprint(after.Errors))
		}
		return
	}
	onlyMore := !slices.ContainsFunc(was, func(text string) bool { _, kept := slices.BinarySearch(is, text); return !kept })
	class, source := Changed, Source("")
	arbiter := j.arbiter()
	switch {
	case onlyMore && j.vouches:
		class, source = Recovered, TrustedAfter
	case len(was) == 0 && arbiter != nil && arbiter.errors, len(is) == 0 && arbiter != nil && arbiter.Verdict == result.VerdictPassed:
		class, source = Recovered, arbiter.Source
	case onlyMore && len(is) > len(was):
		class = Regressed
	case len(is) == 0 && j.Executions:
		class = Fixed
	case len(is) == 0:
		class = Lost
	}
	j.recordRun(class, source, "errors", strings.Join(was, "\n"), strings.Join(is, "\n"), "the errors outside tests differ")
}

// errorTexts is sorted, because processes end in any order.
func (j *judge) errorTexts(report *result.Report) []string {
	texts := make([]string, len(report.Errors))
	for i, err := range report.Errors {
		if texts[i] = strings.TrimSpace(err.String() + "\n" + err.Trace); j.Executions {
			// One mode names the file of an error where another cannot.
			texts[i] = match.Mask(err.Message)
		}
	}
	slices.Sort(texts)
	return texts
}

// falseGreen spares a bare list of tests, which has no way to say that a run was cut short.
func (j *judge) falseGreen(output *external.Output) bool {
	arbiter := j.arbiter()
	return arbiter != nil && output.Verdict() == result.VerdictPassed && arbiter.Verdict != result.VerdictPassed &&
		(arbiter.Verdict != result.VerdictUntrusted || output.Concludes || output.Kind == external.Totals)
}

var whyNotGreen = map[result.Verdict]string{
	result.VerdictFailed: "the run failed", result.VerdictUntrusted: "the run cannot be trusted", truth.Unreadable: "the capture holds no result",
}

func (j *judge) compareVerdicts() {
	was, is := j.before.Verdict(), j.after.Verdict()
	difference := []Difference{{"verdict", verdictWord(was), verdictWord(is)}}
	arbiter := j.arbiter()
	if j.falseGreen(j.after) && was != is {
		j.out.Changes = slices.Insert(j.out.Changes, 0, Change{
			Class: Regressed, Capture: j.Capture, Cell: j.Cell, Differences: difference, Witness: arbiter.Source, FalseGreen: true,
			Detail: "the result turned green, but " + whyNotGreen[arbiter.Verdict],
		})
		return
	}
	if was == is || j.verdictExplained() {
		return
	}
	change := Change{Class: Changed, Differences: difference, Detail: "the verdict differs"}
	switch {
	case arbiter != nil && arbiter.Verdict == is:
		change.Class, change.Witness = Recovered, arbiter.Source
	case arbiter != nil && arbiter.Verdict == was:
		change.Class, change.Witness = Regressed, arbiter.Source
	case is == result.VerdictFailed:
		change.Class = Regressed
	case was == result.VerdictFailed && is == result.VerdictPassed:
		change.Class = Fixed
	}
	j.record(change)
}

// verdictExplained reports whether the verdicts differ for a reason that has a change of its own, or cannot be compared.
func (j *judge) verdictExplained() bool {
	before, after := j.before.Report, j.after.Report
	red := func(report *result.Report) bool { return report.Verdict() == result.VerdictFailed }
	concluded := j.before.Concludes && j.after.Concludes
	switch {
	case (before.Counts.Failed > 0) != (after.Counts.Failed > 0), j.errorsComparable() && (len(before.Errors) > 0) != (len(after.Errors) > 0):
		return true
	case red(before) != red(after):
		return false
	default:
		return (before.Counts.Passed > 0) != (after.Counts.Passed > 0) || concluded && before.Trusted() != after.Trusted() ||
			before.Counts.Other != after.Counts.Other || !j.before.Yields() && !j.after.Yields()
	}
}

func verdictWord(verdict result.Verdict) string { return cmp.Or(string(verdict), "no result") }

func (j *judge) compareCrashes() {
	if crash := j.after.Crash; crash != nil {
		j.record(Change{
			Class: Regressed, Crash: crash, Differences: []Difference{{"crash", "", crash.Reason}}, Detail: "the parser " + crash.Reason,
		})
	} else if crash := j.before.Crash; crash != nil {
		change := Change{Class: Added, Crash: crash, Differences: []Difference{{"crash", crash.Reason, ""}}, Detail: "before, the parser " + crash.Reason}
		if j.out.Counts[Recovered] > 0 {
			change.Class, change.Witness = Recovered, j.capture.Witness
		}
		j.record(change)
	}
}
