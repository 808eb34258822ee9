package audit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
	"runparity/parity/match"
)

// respelt is a parser's output and a recording's truth, brought to the same ids.
type respelt struct {
	output *external.Output
	expect truth.Expect   // without what the parser does not owe
	tests  []*result.Test // of expect

	ids     map[*result.Test]string       // each entry's, as the parser gave it
	partner map[*result.Test]*result.Test // from a test to its entry
	mangled []*result.Test                // the tests whose entry has a damaged id
	strays  []*result.Test                // the entries that are no test
}

func ran(test *result.Test) bool { return test.Status == result.Passed || test.Status == result.Failed }

func (h *habits) respell(r *recording, output *external.Output) *respelt {
	p := &respelt{
		output: h.reread(output), expect: h.owed(r), tests: r.expect.Results(),
		ids: map[*result.Test]string{}, partner: map[*result.Test]*result.Test{},
	}
	p.strays = slices.Clone(p.output.Report.Tests)
	for _, entry := range p.strays {
		p.ids[entry] = entry.FullName()
	}
	for _, spelling := range h.spellings {
		p.pair(spelling.Fits)
	}
	for _, spelling := range h.ofSkips {
		p.pair(func(entry, test *result.Test) bool { return !ran(test) && spelling.Fits(entry, test) })
	}
	p.strays = slices.DeleteFunc(p.strays, func(entry *result.Test) bool { return p.excuse(entry, h.extras) })
	// Tests of another kind, such as doc tests, may have a spelling of their own.
	unpaired := slices.DeleteFunc(slices.Clone(p.tests), func(test *result.Test) bool { return p.partner[test] != nil })
	for _, spelling := range match.Learn(p.strays, unpaired) {
		p.pair(spelling.Fits)
	}
	p.mangled = p.pair(h.looksLike)
	if brokeOff(r.expect) {
		// Any failed entry may tell of that, and so may no result at all.
		p.mangled = slices.DeleteFunc(p.mangled, func(test *result.Test) bool { return test.Status == result.Failed })
		for i := range p.expect.Tests {
			p.expect.Tests[i].Optional = p.expect.Tests[i].Optional || !p.output.Yields()
		}
	}
	return p
}

// owed returns a truth that asks only for the statuses, totals and texts that the parser gives at all.
func (h *habits) owed(r *recording) truth.Expect {
	expect := r.expect
	expect.Tests, expect.Counts = slices.Clone(expect.Tests), maps.Clone(expect.Counts)
	maps.DeleteFunc(expect.Counts, func(word string, _ int) bool {
		status, _ := result.ParseStatus(word)
		return !h.counts.Has(status)
	})
	for i := range expect.Tests {
		test := &expect.Tests[i]
		reported := h.names.Has(test.Status) || test.Status == result.Failed && !h.onlyTotals
		test.Optional = test.Optional || !reported
		// An unknown word is not green. But a failure like those of the plain recording must get their word.
		hasKnownWord := test.Status == result.Failed && h.knowsFailures && !r.FailsOtherwise
		if test.Status != result.Passed && !hasKnownWord {
			test.Also = append(slices.Clone(test.Also), result.Other)
		}
		if test.Status == result.Skipped { // runners use skipped and pending for one thing
			test.Also = append(test.Also, result.Pending)
		}
		if !h.texts {
			test.Detail = nil
		}
	}
	return expect
}

// pair gives each entry that fits a test the test's own name, and returns those tests.
func (p *respelt) pair(fits func(entry, test *result.Test) bool) (paired []*result.Test) {
	agrees := func(entry *result.Test, at int) bool { return p.expect.Tests[at].Allows(entry.Status) }
	failed := func(_ *result.Test, at int) bool { return p.tests[at].Status == result.Failed }
	preferences := []func(*result.Test, int) bool{agrees, failed, func(*result.Test, int) bool { return true }}
	if p.output.OnePerID { // one entry must answer for all namesakes, and so for the one that failed
		preferences = preferences[1:]
	}
	for _, prefers := range preferences {
		for at, test := range p.tests {
			isIts := func(entry *result.Test) bool { return prefers(entry, at) && fits(entry, test) }
			found := slices.IndexFunc(p.strays, isIts)
			if found < 0 || p.partner[test] != nil {
				continue
			}
			entry := p.strays[found]
			answersForAll := p.output.OnePerID || entry.Status == result.Failed
			for other, namesake := range p.tests {
				if answersForAll && namesake.Name == test.Name && other != at && fits(entry, namesake) {
					p.expect.Tests[other].Optional = true
				}
			}
			entry.Name, entry.Suite, entry.File, entry.ID = test.Name, test.Suite, test.File, ""
			p.partner[test], p.strays, paired = entry, slices.Delete(p.strays, found, found+1), append(paired, test)
		}
	}
	return paired
}

// cart.test.js (3 tests)
var remark = regexp.MustCompile(` \(\d[^()]*\)$`)

// excuse lets the truth have an entry of a kind that the parser always adds, or one for a suite or a file.
func (p *respelt) excuse(entry *result.Test, extras []match.Spelling) bool {
	if entry.Status == result.Failed && !isRed(p.expect) {
		return false
	}
	bare := &result.Test{Name: remark.ReplaceAllString(entry.Key(), "")}
	namesTwice := slices.ContainsFunc(extras, match.Spelling.HasName)
	excused := slices.ContainsFunc(p.tests, func(test *result.Test) bool {
		own := match.SpellingsOf(bare, test)[0]
		isPlace := own.HasPart() && !own.HasName() && !own.HasWords()
		isSecondName := namesTwice && own.HasName() && p.partner[test] != nil && p.partner[test].Status == entry.Status
		hidesNoFailure := test.Status != result.Failed || entry.Status != result.Passed
		isExtra := func(extra match.Spelling) bool {
			return extra.Fits(entry, test) && (hidesNoFailure || !extra.HasName())
		}
		return isPlace || isSecondName || slices.ContainsFunc(extras, isExtra)
	})
	if excused {
		p.expect.Tests = append(p.expect.Tests, truth.Test{
			Name: entry.Name, Suite: entry.Suite, Status: entry.Status, Also: result.Statuses[:], Optional: true,
		})
	}
	return excused
}

// looksLike reports whether an entry's id is that of a test with something added, changed or cut off.
func (h *habits) looksLike(entry, test *result.Test) bool {
	id := entry.Key()
	opening, _, _ := strings.Cut(test.Name, " ")
	cut := func(s match.Spelling) bool { return strings.HasPrefix(s.Of(test), id) && strings.Contains(id, opening) }
	return match.LikenessOf(test.Name, id) >= match.Respelt || slices.ContainsFunc(h.spellings, cut)
}
