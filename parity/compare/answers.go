package compare

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/match"
)

// answers is what one witness says of the tests of both sides.
type answers struct {
	*Witness
	ofBefore, ofAfter []match.Pair
	knows             map[*result.Test]*result.Test // a side's test to the witness's own
	repeats           map[*result.Test]*result.Test // a new entry to the one that AFTER had already for its test
	missedFailure     bool                          // AFTER lacks a failure of the witness, in a test or outside

	// These are made when they are first needed.
	missing map[result.Status][]*result.Test // some of the tests that AFTER lacks
	texts   *texts
}

var noAnswers = &answers{Witness: noWitness}

// askWitnesses leaves out a witness that names tests and knows no id of either side, where BEFORE has
// ids too: the parser spells them in its own way, and only its totals can be judged.
func (c *comparer) askWitnesses() {
	c.capture.Witness = c.strongest(func(*Witness) bool { return true }).Source
	if len(c.before.Report.Tests)+len(c.after.Report.Tests) == 0 {
		return
	}
	var all []*answers
	for _, w := range c.Witnesses {
		if len(w.tests) > 0 || w.named != 0 {
			all = append(all, c.answersOf(w))
		}
	}
	c.findStandIns(func(test *result.Test) bool {
		return slices.ContainsFunc(all, func(a *answers) bool { return a.knows[test] != nil })
	})
	hadIDs := c.Golden || len(c.before.Report.Tests) > 0
	onlyStandIns := len(c.after.Report.Tests) > 0 && len(c.after.Report.Tests) == len(c.standIns.after.entries)
	for _, a := range all {
		sharesIDs := len(a.knows) > 0 || a.accepted || c.KnownIDs || !hadIDs || onlyStandIns
		if len(a.tests) > 0 && !sharesIDs {
			continue
		}
		before, _ := c.score(a, c.before, a.ofBefore)
		after, missedFailure := c.score(a, c.after, a.ofAfter)
		if len(c.answers) == 0 {
			c.capture.Witness = a.Source
		}
		if len(a.tests) > 0 && !c.byName {
			c.byName, c.capture.Witness, c.capture.Before.Score, c.capture.After.Score = true, a.Source, before, after
		}
		c.answers, a.missedFailure = append(c.answers, a), missedFailure
	}
	namesTests := func(w *Witness) bool { return len(w.tests) > 0 }
	c.capture.ByTotals = !c.byName && slices.ContainsFunc(c.Witnesses, namesTests)
	c.askGlimpse()
}

func (c *comparer) answersOf(w *Witness) *answers {
	a := &answers{Witness: w, knows: map[*result.Test]*result.Test{}}
	a.ofBefore, a.ofAfter = w.matchOutput(c.before), w.matchOutput(c.after)
	for _, pair := range slices.Concat(a.ofBefore, a.ofAfter) {
		if pair.Before != nil && pair.After != nil {
			a.knows[pair.Before] = pair.After
		}
	}
	a.keepFirstEntries(c.pairs)
	return a
}

// keepFirstEntries lets an entry that both sides have stay the test that it was. A new entry for that test is then a
// second one, and no recovery. That is, unless only the new one is spelled as the parser spells its other ids.
func (a *answers) keepFirstEntries(sides []match.Pair) {
	displaced := map[*result.Test]*result.Test{} // from the witness's test to AFTER's entry
	var others, theirTests []*result.Test
	for _, pair := range sides {
		switch own := a.knows[pair.Before]; {
		case own == nil || pair.After == nil:
		case a.knows[pair.After] == nil:
			displaced[own] = pair.After
		default:
			others, theirTests = append(others, pair.After), append(theirTests, own)
		}
	}
	if len(displaced) == 0 {
		return
	}
	a.repeats = map[*result.Test]*result.Test{}
	spellings := match.Learn(others, theirTests)
	isUsual := func(entry, own *result.Test) bool {
		fits := func(s match.Spelling) bool { return s.Fits(entry, own) }
		return entry.Key() == own.Shape().Description || slices.ContainsFunc(spellings, fits)
	}
	for _, pair := range sides {
		own := a.knows[pair.After]
		first := displaced[own]
		if first == nil || pair.Before != nil {
			continue
		}
		if len(spellings) == 0 || isUsual(first, own) || !isUsual(pair.After, own) {
			a.knows[first], a.repeats[pair.After] = own, first
			delete(a.knows, pair.After)
		}
	}
	for i, pair := range a.ofAfter {
		if pair.Before != nil {
			a.ofAfter[i].After = a.knows[pair.Before]
		}
	}
}

func (c *comparer) glimpse() *Witness {
	return cmp.Or(c.strongest(func(w *Witness) bool { return w.glimpse != nil }).glimpse, noWitness)
}

func (c *comparer) glimpsedFailures() int { return c.glimpse().counts.Failed }

func (c *comparer) askGlimpse() {
	w := c.glimpse()
	if w.counts.Failed == 0 {
		return
	}
	c.glimpsed = map[*result.Test]Source{}
	for _, pair := range w.matchOutput(c.after) {
		if FactOf(pair.Before).State == Passing && FactOf(pair.After).State == Failing {
			c.glimpsed[pair.Before] = w.Source
		}
		c.glimpsesIDs = c.glimpsesIDs || pair.Before != nil && pair.After != nil
	}
}

// score is nil where the witness has nothing to say of any test.
func (c *comparer) score(a *answers, output *external.Output, pairs []match.Pair) (_ *Score, missedFailure bool) {
	var score Score
	unnamed := a.Unseen | mayLeaveUnnamed(output.Report)
	// A map of statuses can tell of a file that did not load only by a failed entry.
	missedFailure = a.errors && output.Report.Verdict() != result.VerdictFailed
	for _, pair := range pairs {
		test, own := pair.Before, pair.After
		switch {
		case own == nil:
			if a.callsPhantom(test) && (a.accepted || !c.standsIn(test)) {
				score.Invented++
			}
			continue
		case test == nil:
			if own.Name != "" && !unnamed.Has(own.Status) {
				score.Missed++
			}
		case a.allows(own, test.Status):
			score.Right++
			continue
		default:
			score.Wrong++
		}
		missedFailure = missedFailure || own.Status == result.Failed
	}
	if score == (Score{}) {
		return nil, missedFailure
	}
	return &score, missedFailure
}

// maxSuspects is how many missing tests each phantom is held against.
const maxSuspects = 1000

// lacksTestOf reports whether a phantom's id holds the name of a test that AFTER lacks, or is cut from that name.
func (a *answers) lacksTestOf(phantom *result.Test) bool {
	if a.missing == nil {
		a.missing = map[result.Status][]*result.Test{}
		for _, pair := range a.ofAfter {
			if own := pair.After; pair.Before == nil && len(a.missing[own.Status]) < maxSuspects {
				a.missing[own.Status] = append(a.missing[own.Status], own)
			}
		}
	}
	suspects := a.missing[phantom.Status]
	cutFrom := func(own *result.Test) bool {
		opening, _, isSpaced := strings.Cut(own.Name, " ")
		return isSpaced && opening != "" && strings.HasSuffix(phantom.Name, opening)
	}
	return match.Named(phantom, suspects) != nil || slices.ContainsFunc(suspects, cutFrom)
}

// ask returns a test's state, with the opinion of the strongest witness that knows it or calls it a phantom.
func (c *comparer) ask(test *result.Test) (Fact, *answers) {
	fact := FactOf(test)
	for _, a := range c.answers {
		switch own := a.knows[test]; {
		case own == nil && c.standsIn(test) && !a.accepted:
			return fact.judged(c.onErrors.Source, true), a
		case own == nil && test != nil && a.callsPhantom(test):
			return fact.judged(a.Source, false), a
		case own == nil:
		case a.states(own, test.Status):
			return fact.judged(a.Source, true), a
		case a.allows(own, test.Status), test.Status == result.Other && own.Status != result.Failed:
			return Fact{fact.State, Silent, a.Source}, a
		default:
			return fact.judged(a.Source, false), a
		}
	}
	if c.standsIn(test) {
		fact = fact.judged(c.onErrors.Source, true)
	}
	return fact, noAnswers
}

// askField is ask for one field of a test's shape.
func (c *comparer) askField(test *result.Test, field result.Field) (Fact, *answers) {
	for _, a := range c.answers {
		if own := a.knows[test]; own != nil {
			if says := a.onField(own, test, field); says != Silent {
				return Fact{Text, says, a.Source}, a
			}
		}
	}
	return Fact{State: Text}, noAnswers
}
