package compare

import (
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
	"runparity/parity/match"
)

// Golden checks one parser against an approved truth, which takes the place of BEFORE.
func Golden(approved *Witness, output *external.Output, options Options) *Comparison {
	options.Witnesses = []*Witness{approved}
	j := newJudge(external.NoResult(), output, options)
	j.capture.Before = Summary{Verdict: approved.Verdict, Counts: approved.counts}
	switch {
	case output.Crash != nil && j.unreadable():
	case output.Crash != nil:
		j.compareCrashes()
	case output.Kind == external.Plain:
		j.capture.Empty = "no tests were recognised in the parser's JSON, so " + truth.FileName + " cannot judge it"
	default:
		j.checkTests(approved)
		j.checkRun(approved)
	}
	return j.finish()
}

func (j *judge) checkTests(w *Witness) {
	var unnamed result.StatusSet
	if !w.accepted && j.capture.ByTotals {
		return
	} else if !w.accepted && j.after.Kind == external.Totals {
		unnamed = excused(j.after.Report)
	}
	t := &testimony{Witness: w}
	for _, pair := range w.match(j.after.Report.Tests) {
		test, own := pair.Before, pair.After
		change := Change{Class: Preserved, Witness: Approved}
		switch {
		case own == nil && !t.callsPhantom(test), test == nil && unnamed.Has(own.Status):
			continue
		case own == nil:
			change.Class, change.Detail = Invented, "there is no such test"
		case test == nil:
			change.Class = Lost
		case test.Status != own.Status:
			change.Class = Regressed
		default:
			if change.Differences = j.checkShape(w, own, test); change.Differences != nil {
				change.Class = Changed
			}
		}
		j.tally(match.Pair{Before: own, After: test}, change)
	}
	linkReplacements(j.out.Changes, nil)
}

// checkShape does not ask a parser for fields that it never gave, unless the truth was accepted from it.
func (j *judge) checkShape(w *Witness, own, test *result.Test) []Difference {
	var differences []Difference
	for _, field := range result.Fields {
		text := test.Shape().Get(field)
		if (text != "" || w.accepted || j.after.Own) && w.onField(own, test, field) == wrong {
			differences = append(differences, Difference{field.String(), own.Shape().Get(field), text})
		}
	}
	return differences
}

func (j *judge) checkRun(w *Witness) {
	report := j.after.Report
	explained := len(j.out.Changes) > 0
	// A list of tests has no totals but its length, which is short where the output is quiet.
	countsAll := j.after.Kind != external.Tests || w.accepted || j.capture.ByTotals
	if !explained && countsAll {
		if explained = !w.confirmsTotals(report) || !j.after.Yields() && w.seesTests(); explained {
			j.recordRun(Regressed, Approved, "totals", w.counts.String(), report.Counts.String(), "the totals differ")
		} else {
			j.out.count(Preserved, j.unexplained.after.Total())
		}
	}
	verdict := j.after.Verdict()
	if verdict == "" {
		verdict = truth.Unreadable
	}
	switch {
	case j.falseGreen(j.after):
		j.compareVerdicts()
	case explained || !j.after.Concludes && !w.accepted:
	case w.Verdict != "" && w.Verdict != verdict:
		j.recordRun(Regressed, Approved, "verdict", string(w.Verdict), verdictWord(j.after.Verdict()), "the verdict differs")
	case w.trusted != nil && j.after.Concludes && *w.trusted != report.Trusted():
		words := map[bool]string{true: "trusted", false: "not trusted"}
		j.recordRun(Regressed, Approved, "trust", words[*w.trusted], words[report.Trusted()], "the trust differs")
	}
}

// Alone is the place in a golden check of a capture that has no approved truth.
func Alone(output *external.Output, options Options) *Comparison {
	j := newJudge(external.NoResult(), output, options)
	j.capture.Before, j.capture.Empty = Summary{}, "there is no approved "+truth.FileName+" to check it against"
	j.compareCrashes()
	return j.finish()
}
