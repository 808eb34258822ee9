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
func (c *comparer) compareRuns() {
	if c.after.Crash != nil {
		return
	}
	c.compareTotals()
	if c.bothConclude() || c.newlyConcludesWrongly() {
		c.compareTrust()
	}
	if c.bothConclude() || c.ownJSON() {
		c.compareErrors()
	}
	c.compareVerdicts()
	c.compareVerdictWords()
	c.compareSummaries()
}

func (c *comparer) bothConclude() bool { return c.before.Concludes && c.after.Concludes }

// ownJSON reports whether both sides are tests or totals in JSON of their own, where a missing key is a difference.
func (c *comparer) ownJSON() bool {
	own := []external.Kind{external.Tests, external.Totals}
	return slices.Contains(own, c.before.Kind) && slices.Contains(own, c.after.Kind)
}

// newlyConcludesWrongly reports whether AFTER has every test of a trusted run right, and adds a summary that denies it.
func (c *comparer) newlyConcludesWrongly() bool {
	denies := c.ownJSON() && c.after.Concludes && !c.after.Report.Trusted()
	allRight := c.byName && !c.capture.After.faulted()
	return denies && allRight && c.onTrust != noWitness && *c.onTrust.trusted
}

// compareTotals deals with the tests that a side counts and does not name.
func (c *comparer) compareTotals() {
	before, after := c.before.Report, c.after.Report
	var rose, fell result.StatusSet
	unnamed, uncounted := 0, 0
	for _, status := range result.Statuses {
		was, is := c.unexplained.before.Of(status), c.unexplained.after.Of(status)
		switch {
		case c.quiet && !c.ownJSON() && (before.Uncounted | after.Uncounted).Has(status):
			uncounted += max(was, is)
			continue
		case is > was:
			rose |= result.SetOf(status)
		// Where the same bytes were read, naming a test that was only counted is no loss.
		case is < was && (c.quiet || after.Counts.Of(status) < before.Counts.Of(status)):
			fell |= result.SetOf(status)
		}
		unnamed += max(0, min(was, is))
	}
	if unnamed > 0 {
		c.out.count(Preserved, unnamed)
		c.note("tests that a side counts but does not name were compared by their totals")
	}
	if uncounted > 0 {
		c.note("%s not compared, because one side neither names nor counts their status", terminal.Count(uncounted, "test"))
	}
	if rose|fell != 0 && before.Counts != after.Counts {
		was, is := c.totalsFacts(fell, rose)
		c.record(changeOf(was, is, totalsDiffer, totals(before.Counts, after.Counts)))
	}
}

const totalsDiffer = "the totals differ"

func totals(was, is result.Counts) Difference { return Difference{"totals", was.String(), is.String()} }

// totalsFacts goes by a witness that finds a side wrong, or else takes the tests to have moved from fell to rose.
func (c *comparer) totalsFacts(fell, rose result.StatusSet) (was, is Fact) {
	w := c.onTotals
	wasRight, isRight := c.before.Yields() && w.confirmsTotals(c.before.Report), w.confirmsTotals(c.after.Report)
	if c.countsErrorsAsFailures(c.after.Report) {
		wasRight, isRight = false, true
	}
	if bothRight := wasRight && isRight && c.after.Yields(); w != noWitness && !bothRight {
		yields := map[bool]Fact{false: {State: Absent}}
		was, is = yields[c.before.Yields()], yields[c.after.Yields()]
		return was.judged(w.Source, wasRight), is.judged(w.Source, isRight && !wasRight)
	}
	was.State, is.State = statesOfStatuses[fell], statesOfStatuses[rose]
	if rose.Has(result.Failed) {
		is.State = Failing
	}
	if fell == 0 {
		is = c.confirmedByAfter(is)
	}
	return was, is
}

func (c *comparer) compareTrust() {
	before, after := c.before.Report, c.after.Report
	if before.Trusted() == after.Trusted() {
		if c.Executions && !after.Trusted() {
			c.note("neither result is trusted, so both may lack tests: %s", after.Reasons()[0])
		}
		return
	}
	was, is, detail := Fact{}, Fact{State: Failing}, "the result is no longer trusted"
	if after.Trusted() {
		was, is, detail = is, was, "the result is now trusted"
	}
	if w := c.onTrust; w != noWitness {
		was, is = was.judged(w.Source, *w.trusted == before.Trusted()), is.judged(w.Source, *w.trusted == after.Trusted())
	}
	c.record(changeOf(was, c.confirmedByAfter(is), detail, c.reasons()))
}

func (c *comparer) reasons() Difference {
	before, after := c.before.Report.Reasons(), c.after.Report.Reasons()
	return Difference{"trust", strings.Join(before, "\n"), strings.Join(after, "\n")}
}

func (c *comparer) compareErrors() {
	before, after := c.before.Report, c.after.Report
	// Formats word an error differently, so between two only its presence counts.
	if c.Executions && before.Format != after.Format && (len(before.Errors) > 0) == (len(after.Errors) > 0) {
		return
	}
	old, now := c.errorTexts(before), c.errorTexts(after)
	if slices.Equal(old, now) {
		c.shapes.texts(fmt.Sprint(before.Errors), fmt.Sprint(after.Errors)) // notes the noise that was masked
		return
	}
	onlyMore := !slices.ContainsFunc(old, func(text string) bool {
		_, kept := slices.BinarySearch(now, text)
		return !kept
	})
	var was, is Fact
	switch {
	case onlyMore && len(now) > len(old):
		is.State = Failing
	case len(now) == 0 && c.Executions:
		was.State, is.State = Failing, Passing
	case len(now) == 0:
		is.State = Absent
	}
	w := c.onVerdict
	toldAlready := len(c.standIns.before.entries) > 0 && slices.Equal(c.standIns.before.best, c.standIns.after.best)
	rightlyNew := len(old) == 0 && w.errors && !toldAlready
	rightlyGone := len(now) == 0 && w.Verdict == result.VerdictPassed
	switch {
	case onlyMore && c.afterIsWitness:
		is = c.confirmedByAfter(is)
	case rightlyNew || rightlyGone:
		is = is.judged(w.Source, true)
	case c.dropsOnlyRepeats(old, now):
		is = is.judged(c.onErrors.Source, true)
	}
	texts := Difference{"errors", strings.Join(old, "\n"), strings.Join(now, "\n")}
	c.record(changeOf(was, is, "the errors outside tests differ", texts))
}

// dropsOnlyRepeats reports whether no error is new, and those that are gone told what is still told.
func (c *comparer) dropsOnlyRepeats(old, now []string) bool {
	has := func(texts []string, text string) bool {
		_, found := slices.BinarySearch(texts, text)
		return found
	}
	isNew := func(text string) bool { return !has(old, text) }
	isLost := func(text string) bool { return !has(now, text) && !c.standIns.before.errors[text] }
	return c.tellsErrorsOnce() && !slices.ContainsFunc(now, isNew) && !slices.ContainsFunc(old, isLost)
}

func errorText(err result.RunError) string { return strings.TrimSpace(err.String() + "\n" + err.Trace) }

// errorTexts is sorted, because processes end in any order.
func (c *comparer) errorTexts(report *result.Report) (texts []string) {
	for _, err := range report.Errors {
		text := errorText(err)
		if c.Executions {
			text = match.Mask(err.Message) // one mode names the file of an error where another cannot
		}
		texts = append(texts, text)
	}
	slices.Sort(texts)
	return texts
}

var whyNotGreen = map[result.Verdict]string{
	result.VerdictFailed:    "the run failed",
	result.VerdictUntrusted: "the run cannot be trusted",
	truth.Unreadable:        "the capture holds no result",
}

// falseGreen spares a bare list of tests, which has no way to say that a run was cut short.
func (c *comparer) falseGreen(output *external.Output) bool {
	truly := c.onVerdict.Verdict
	spared := truly == result.VerdictUntrusted && !output.Concludes && output.Kind != external.Totals
	notGreen := truly != "" && truly != result.VerdictPassed
	return output.Verdict() == result.VerdictPassed && notGreen && !spared
}

func (c *comparer) compareVerdicts() {
	was, is := c.verdictFact(c.before), c.verdictFact(c.after)
	verdicts := Difference{"verdict", verdictWord(c.before), verdictWord(c.after)}
	switch {
	case verdicts.Before == verdicts.After:
	case c.falseGreen(c.after):
		is = Fact{Passing, FalseGreen, c.onVerdict.Source}
		change := changeOf(was, is, "the result turned green, but "+whyNotGreen[c.onVerdict.Verdict], verdicts)
		change.Capture, change.Cell, change.FalseGreen = c.Capture, c.Cell, true
		c.out.Changes = slices.Insert(c.out.Changes, 0, change)
	case !c.verdictExplained():
		c.record(changeOf(was, is, verdictDiffers, verdicts))
	}
}

func (c *comparer) compareVerdictWords() {
	was, is := c.before.Said, c.after.Said
	if was.Status == is.Status && was.Status != result.Other && was.Word != is.Word {
		now := acceptedWord(c.onVerdict.word, is.Word)
		c.record(changeOf(Fact{}, now, verdictRespelt, wordsDiffer(was.Word, is.Word)))
	}
}

const (
	verdictDiffers = "the verdict differs"
	verdictRespelt = "the verdict is spelled differently"
)

func (c *comparer) verdictFact(output *external.Output) Fact {
	states := map[result.Verdict]State{result.VerdictPassed: Passing, result.VerdictFailed: Failing}
	fact := Fact{State: states[output.Verdict()]}
	if w := c.onVerdict; w.Verdict == output.Verdict() || slices.Contains(w.verdicts, output.Verdict()) {
		return fact.judged(c.onVerdict.Source, true)
	}
	return fact
}

func verdictWord(output *external.Output) string {
	return cmp.Or(string(output.Verdict()), "no result")
}

// verdictExplained reports whether the verdicts differ for a reason with a change of its own, or cannot be compared.
func (c *comparer) verdictExplained() bool {
	before, after := c.before.Report, c.after.Report
	byFailures := (before.Counts.Failed > 0) != (after.Counts.Failed > 0)
	byErrors := (c.bothConclude() || c.ownJSON()) && (len(before.Errors) > 0) != (len(after.Errors) > 0)
	if oneIsRed := (before.Verdict() == result.VerdictFailed) != (after.Verdict() == result.VerdictFailed); oneIsRed {
		return byFailures || byErrors
	}
	byTotals := (before.Counts.Passed > 0) != (after.Counts.Passed > 0) || before.Counts.Other != after.Counts.Other
	byTrust := c.bothConclude() && before.Trusted() != after.Trusted()
	bothEmpty := !c.before.Yields() && !c.after.Yields()
	return cmp.Or(byFailures, byErrors, byTotals, byTrust, bothEmpty)
}

// compareSummaries finds a summary that is gone, or wrong in a new way, where no other change tells of it.
func (c *comparer) compareSummaries() {
	before, after, reasons := c.before.Report, c.after.Report, c.reasons()
	gone := before.SummaryDetected && !after.SummaryDetected
	otherReasons := reasons.Before != "" && reasons.After != "" && reasons.Before != reasons.After
	switch {
	case before.Format != after.Format || c.out.Broken():
	case gone && (!c.after.Concludes || before.Trusted() == after.Trusted()):
		c.record(changeOf(Fact{}, Fact{State: Absent}, "the summary is gone", Difference{"summary", "detected", "missing"}))
	case otherReasons && c.ownJSON() && len(c.out.Changes) == 0:
		c.record(changeOf(Fact{}, Fact{}, "the reasons for distrust differ", reasons))
	}
}

func (c *comparer) compareCrashes() {
	var change Change
	if crash := c.after.Crash; crash != nil {
		change = changeOf(Fact{}, Fact{State: Failing}, "the parser "+crash.Reason, Difference{"crash", "", crash.Reason})
	} else if crash := c.before.Crash; crash != nil {
		var is Fact
		if c.out.Counts[Recovered] > 0 {
			is = Fact{Other, Right, c.capture.Witness}
		}
		change = changeOf(Fact{State: Absent}, is, "before, the parser "+crash.Reason, Difference{"crash", crash.Reason, ""})
	} else {
		return
	}
	change.Crash = cmp.Or(c.after.Crash, c.before.Crash)
	c.record(change)
}
