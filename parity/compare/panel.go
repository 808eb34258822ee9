package compare

import (
	"slices"

	"runparity/adapters/result"
)

// testimony is what one witness says of both sides.
type testimony struct {
	*Witness
	knows         map[*result.Test]*result.Test // a side's test to the witness's own
	before, after Score
	missedFailure bool // AFTER lacks a failure that the witness names, in a test or outside
}

// panel is the witnesses that can judge tests, strongest first.
type panel []*testimony

// hear leaves out a witness that names tests and knows no id of either side:
// the parser spells ids in its own way, and only its totals can be judged.
func hear(witnesses []*Witness, before, after *result.Report, knownIDs bool) (heard panel, deaf bool) {
	for _, witness := range witnesses {
		t := &testimony{Witness: witness, knows: map[*result.Test]*result.Test{}}
		t.before, _ = t.score(before)
		t.after, t.missedFailure = t.score(after)
		switch {
		case len(t.knows) > 0, (witness.accepted || knownIDs) && len(witness.tests) > 0:
			heard = append(heard, t)
		case len(witness.tests) > 0:
			deaf = true
		case witness.named != 0:
			heard = append(heard, t)
		}
	}
	return heard, deaf && len(heard) == 0
}

func (t *testimony) score(report *result.Report) (score Score, missedFailure bool) {
	unnamed := t.Unseen | excused(report)
	// A map of statuses can tell of a file that did not load only by a failed entry.
	missedFailure = t.errors && report.Verdict() != result.VerdictFailed
	for _, pair := range t.match(report.Tests) {
		test, own := pair.Before, pair.After
		switch {
		case own == nil:
			if t.callsPhantom(test) {
				score.Invented++
			}
			continue
		case test == nil:
			if own.Name != "" && !unnamed.Has(own.Status) {
				score.Missed++
			}
		case t.agrees(test.Status, own.Status):
			t.knows[test] = own
			score.Right++
			continue
		default:
			t.knows[test] = own
			score.Wrong++
		}
		missedFailure = missedFailure || own.Status == result.Failed
	}
	return score, missedFailure
}

// callsPhantom is asked of a test that the witness does not know.
func (t *testimony) callsPhantom(test *result.Test) bool {
	if test.Status == result.Other {
		return t.named == result.AllStatuses
	}
	return test.Name != "" && !slices.ContainsFunc(result.Statuses[:], func(status result.Status) bool {
		return t.agrees(status, test.Status) && !t.named.Has(status)
	})
}

// judge returns the opinion of the strongest witness that has one.
func (p panel) judge(test *result.Test) (opinion, *testimony) {
	for _, t := range p {
		own := t.knows[test]
		switch {
		case own == nil && t.callsPhantom(test):
			return phantom, t
		case own == nil:
		case own.Status == test.Status:
			return right, t
		case t.agrees(own.Status, test.Status), test.Status == result.Other && own.Status != result.Failed:
			return unknown, t
		default:
			return wrong, t
		}
	}
	return unknown, nil
}

// judgeField is judge for one field of a test's shape.
func (p panel) judgeField(test *result.Test, field result.Field) (opinion, *testimony) {
	for _, t := range p {
		if own := t.knows[test]; own != nil {
			if said := t.onField(own, test, field); said != unknown {
				return said, t
			}
		}
	}
	return unknown, nil
}

func (t *testimony) source() Source {
	if t == nil {
		return ""
	}
	return t.Source
}
