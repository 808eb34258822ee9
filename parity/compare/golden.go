package compare

import (
	"cmp"
	"slices"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
	"runparity/parity/match"
)

// compareWithGolden takes the approved truth for BEFORE. That side is its own witness,
// so it is right in all that it states, and AFTER is wrong wherever it differs.
func (c *comparer) compareWithGolden() {
	golden := c.strongest((*Witness).isApproved)
	c.capture.Before = Summary{Verdict: golden.Verdict, Counts: golden.counts}
	switch {
	case golden == noWitness:
		c.capture.Empty = "there is no approved " + truth.FileName + " to check it against"
		c.compareCrashes()
	case c.after.Crash != nil && c.unreadable():
	case c.after.Crash != nil:
		c.compareCrashes()
	case c.after.Kind == external.Plain:
		c.capture.Empty = "no tests were recognised in the parser's JSON, so " + truth.FileName + " cannot judge it"
	default:
		c.compareGoldenTests(golden)
		c.compareGoldenRun(golden)
	}
}

func fromGolden(was, is Fact, detail string, differences ...Difference) Change {
	return changeOf(was.judged(Approved, true), is.judged(Approved, false), detail, differences...)
}

func (c *comparer) compareGoldenTests(golden *Witness) {
	var unnamed result.StatusSet
	if !golden.accepted && c.capture.ByTotals {
		return
	} else if !golden.accepted && c.after.Kind == external.Totals {
		unnamed = mayLeaveUnnamed(c.after.Report)
	}
	for _, pair := range golden.matchOutput(c.after) {
		test, own := pair.Before, pair.After
		change := fromGolden(FactOf(own), FactOf(test), "")
		switch {
		case own == nil && !golden.callsPhantom(test), test == nil && unnamed.Has(own.Status):
			continue
		case own == nil && golden.errors && !golden.accepted && result.SetOf(result.Failed, result.Other).Has(test.Status):
			continue // a map of statuses has no other way to tell of a file that did not load
		case own == nil:
			change.Detail = noSuchTest
		case test != nil && golden.allows(own, test.Status):
			change = c.judgeGoldenShape(golden, own, test)
		}
		c.tally(match.Pair{Before: own, After: test}, change)
	}
	c.linkRenamed()
}

// judgeGoldenShape does not ask a parser for fields that it never gave, unless the truth was accepted from it.
func (c *comparer) judgeGoldenShape(golden *Witness, own, test *result.Test) Change {
	var differences []Difference
	for _, field := range result.Fields {
		text := test.Shape().Get(field)
		if owed := text != "" || golden.accepted || c.after.Own; owed && golden.onField(own, test, field) == Wrong {
			differences = append(differences, Difference{field.String(), own.Shape().Get(field), text})
		}
	}
	if was, is := golden.stated[own].Word, c.after.Words[test]; isRespelt(was, is) {
		differences = append(differences, wordsDiffer(was, is))
	}
	if differences == nil {
		return Change{Class: Preserved}
	}
	return fromGolden(Fact{State: Text}, Fact{State: Text}, "", differences...)
}

func (c *comparer) compareGoldenRun(golden *Witness) {
	report := c.after.Report
	// A list of tests has no totals but its length, which is short where the output is quiet.
	countsAll := c.after.Kind != external.Tests || golden.accepted || c.capture.ByTotals
	owed := func(own *result.Test) bool { return !golden.mayLeaveOut(own) }
	owesResult := golden.counts.Total() > 0 || slices.ContainsFunc(golden.tests, owed)
	switch {
	case len(c.out.Changes) > 0 || !countsAll:
	case !golden.confirmsTotals(report) || !c.after.Yields() && owesResult:
		c.record(fromGolden(Fact{}, Fact{}, totalsDiffer, totals(golden.counts, report.Counts)))
	default:
		c.out.count(Preserved, c.unexplained.after.Total())
	}
	switch {
	case c.falseGreen(c.after):
		c.compareVerdicts()
	case len(c.out.Changes) > 0 || !c.after.Concludes && !golden.accepted:
	case len(golden.verdicts) > 0 && !slices.Contains(golden.verdicts, cmp.Or(c.after.Verdict(), truth.Unreadable)):
		verdicts := Difference{"verdict", string(golden.verdicts[0]), verdictWord(c.after)}
		c.record(fromGolden(Fact{}, Fact{}, verdictDiffers, verdicts))
	case golden.trusted != nil && c.after.Concludes && *golden.trusted != report.Trusted():
		words := map[bool]string{true: "trusted", false: "not trusted"}
		trust := Difference{"trust", words[*golden.trusted], words[report.Trusted()]}
		c.record(fromGolden(Fact{}, Fact{}, "the trust differs", trust))
	case isRespelt(golden.word, c.after.Said.Word):
		c.record(fromGolden(Fact{}, Fact{State: Text}, verdictRespelt, wordsDiffer(golden.word, c.after.Said.Word)))
	}
}
