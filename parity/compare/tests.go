package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/match"
)

func (c *comparer) compareTests() {
	before, after := c.before.Report, c.after.Report
	var steps match.Steps
	if c.Executions {
		steps = match.MovedLines
	}
	for _, pair := range c.allowForQuiet(match.Reports(before, after, steps)) {
		if pair.Before != nil && pair.After != nil && StatusWord(pair.Before) == StatusWord(pair.After) {
			c.tally(pair, c.judgeShape(pair))
		} else {
			c.tally(pair, c.judgeStatus(pair))
		}
	}
	c.linkRenamed()
	var missing []string
	for _, field := range result.Fields {
		if c.shapes.Fields&field == 0 {
			missing = append(missing, field.String())
		}
	}
	if missing != nil && before.Counts.Failed > 0 && after.Counts.Failed > 0 {
		c.note("%s and %s do not both carry these fields, which were not compared: %s",
			before.Format, after.Format, strings.Join(missing, ", "))
	}
}

// tally counts a judged test, and takes it out of the totals that remain to be explained.
func (c *comparer) tally(pair match.Pair, change Change) {
	if pair.Before != nil {
		c.unexplained.before.Add(pair.Before.Status, -1)
	}
	if pair.After != nil {
		c.unexplained.after.Add(pair.After.Status, -1)
	}
	c.out.Counts[change.Class]++
	if change.Class != Preserved {
		change.Name, change.Before, change.After = match.NameOf(cmp.Or(pair.After, pair.Before)), pair.Before, pair.After
		c.record(change)
	}
}

// StatusWord is a test's status, or the word that stood for it if that is unknown.
func StatusWord(test *result.Test) string {
	if test.Status == result.Other {
		return cmp.Or(test.RawStatus(), test.Status.String())
	}
	return test.Status.String()
}

const noSuchTest = "there is no such test"

// judgeStatus is for a test that is gone, is new, or has another status.
func (c *comparer) judgeStatus(pair match.Pair) Change {
	was, earlier := c.ask(pair.Before)
	is, by := c.ask(pair.After)
	gone, fresh := pair.After == nil, pair.Before == nil
	if fresh && is.Says == Silent {
		is = c.confirmedByAfter(FactOf(pair.After))
	}
	phantom := gone && was.Says == Wrong && earlier.knows[pair.Before] == nil
	var detail string
	switch {
	case phantom && was.State == Failing && earlier.missedFailure:
		detail = "a phantom, but it may have stood for a real failure that is still missing"
	case phantom:
		is.Says, detail = Right, "a phantom that is gone"
	case is.Says == Wrong && by.knows[pair.After] != nil:
		detail = "its true status is " + by.knows[pair.After].Status.String()
	case is.Says == Wrong && fresh:
		detail = noSuchTest
	case is.Says == Right && fresh:
		is, detail = c.checkValues(pair.After, is)
	case !gone && c.totalsMended(pair.After, -1) && (fresh || c.totalsMended(pair.Before, +1)):
		is, detail = is.judged(c.onTotals.Source, true), "judged by the totals"
	}
	return changeOf(was, is, detail)
}

// checkValues is for a new test with the right status, which must not bring the values of another.
func (c *comparer) checkValues(test *result.Test, is Fact) (Fact, string) {
	for _, field := range []result.Field{result.Expected, result.Actual} {
		if said, by := c.askField(test, field); said.Says == Wrong {
			if truly, text := by.knows[test].Shape().Get(field), test.Shape().Get(field); otherValue(truly, text) {
				return is.judged(by.Source, false), fmt.Sprintf("its %s value is %.60q, not %.60q", field, truly, text)
			}
		}
	}
	return is, ""
}

// totalsMended reports whether ids cannot be judged, the totals are right now,
// and BEFORE had too few (-1) or too many (+1) tests of the test's status.
func (c *comparer) totalsMended(test *result.Test, sign int) bool {
	return len(c.answers) == 0 && sign*c.onTotals.surplus(c.before.Report.Counts, test.Status) > 0 &&
		c.onTotals.confirmsTotals(c.after.Report)
}

// judgeShape gives a test the gravest class among its fields.
func (c *comparer) judgeShape(pair match.Pair) Change {
	change := Change{Class: Preserved, Differences: c.shapes.Differences(pair.Before, pair.After)}
	gravity := []Class{Preserved, Added, Recovered, Changed}
	weigh := func(was, is Fact) {
		if class := Judge(was, is); slices.Index(gravity, class) > slices.Index(gravity, change.Class) {
			change.Class, change.Witness = class, is.By
		}
	}
	for _, field := range result.Fields {
		if len(change.Differences) > 0 && slices.Contains(change.Fields(), field.String()) {
			weigh(c.fieldFacts(pair, field))
		}
	}
	if c.before.Kind != external.Formatted && c.after.Kind != external.Formatted {
		for _, extra := range c.diffJSON(c.before.Extras[pair.Before], c.after.Extras[pair.After]) {
			change.Differences = append(change.Differences, Difference{extra.Path, extra.Before, extra.After})
			was, is := jsonFacts(extra)
			if is.State == Failing {
				was.State = Text // a new word of failure is no harmless addition
			}
			weigh(was, Fact{State: Text})
		}
	}
	return change
}

func (c *comparer) fieldFacts(pair match.Pair, field result.Field) (was, is Fact) {
	is, by := c.askField(pair.After, field)
	// Parsers word a failure in their own ways, so only their own accepted words can be wrong.
	reworded := is.Says == Wrong && field&(result.Message|result.Trace) != 0 && !by.accepted
	if reworded {
		is = Fact{State: Text}
	}
	if pair.Before.Shape().Get(field) == "" {
		return Fact{State: Absent}, c.confirmedByAfter(is)
	}
	// Nor is a text better for being runparity's, or for agreeing with a witness as the old one did.
	was, _ = c.askField(pair.Before, field)
	if is.Says == Right && (was.Says == Right || is.By == OwnReading || is.By == ExecReading) {
		is = Fact{State: Text}
	}
	return was, is
}
