package audit

import (
	"slices"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/match"
)

// habits are what a dialect's plain recording shows of a parser. It is held to nothing else.
type habits struct {
	*dialect
	words     map[string]result.Status // for statuses, where they are not the usual ones
	spellings []match.Spelling         // those of passing tests come first
	extras    []match.Spelling         // of entries beside the tests' own: a suite, a file, a second name
	names     result.StatusSet         // the statuses whose tests it names
	counts    result.StatusSet         // and those that it counts rightly
	texts     bool                     // it gives the message of a failure

	found        int // how many of the plain recording's tests it names
	byFile       bool
	uneven       bool // no spelling of passes is one of failures
	onlyTotals   bool
	onlyFailures bool    // in every dialect of its runner
	faults       []fault // on the plain recording
}

// learn finds the tests of the plain recording by their names, of which none is part of another.
func learn(d *dialect, output *external.Output) *habits {
	h := &habits{dialect: d, words: map[string]result.Status{}}
	tests := testsOf(d.plain().expect)
	h.learnWords(output.Report.Tests, tests)
	report := h.reread(output).Report
	h.onlyTotals = len(report.Tests) == 0
	for _, status := range []result.Status{result.Passed, result.Failed, result.Skipped} {
		h.learnStatus(status, report.Tests, tests)
	}
	for _, status := range result.Statuses {
		stated, isSure := d.plain().expect.Counts[status.String()]
		if isSure && !report.Uncounted.Has(status) && report.Counts.Of(status) == stated {
			h.counts |= result.SetOf(status)
		}
	}
	h.learnExtras(output, tests)
	return h
}

// learnWords takes no word that stands for two statuses.
func (h *habits) learnWords(entries, tests []*result.Test) {
	for _, entry := range entries {
		test, word := match.Named(entry, tests), entry.RawStatus()
		if test == nil || entry.Status != result.Other {
			continue
		}
		if earlier, seen := h.words[word]; seen && earlier != test.Status {
			h.words[word] = result.Other
		} else {
			h.words[word] = test.Status
		}
	}
}

// reread gives an output that the caller may change, in the statuses that the parser's words stand for.
func (h *habits) reread(output *external.Output) *external.Output {
	if output.JSON != nil && len(h.words) > 0 {
		return external.Reading{Words: h.words}.FromJSON(output.JSON)
	}
	copied, report := *output, *output.Report
	copied.Report, report.Tests = &report, slices.Clone(report.Tests)
	for i, test := range report.Tests {
		report.Tests[i] = new(*test)
	}
	return &copied
}

// learnStatus is for the tests of one status, since a parser may take their ids from other lines than the rest.
func (h *habits) learnStatus(status result.Status, allEntries, all []*result.Test) {
	tests := slices.DeleteFunc(slices.Clone(all), func(test *result.Test) bool { return test.Status != status })
	var entries []*result.Test
	hasText := map[*result.Test]bool{}
	for _, entry := range allEntries {
		if test := match.Named(entry, all); test != nil && test.Status == status {
			message := test.Shape().Message
			entries, hasText[test] = append(entries, entry), hasText[test] || message != "" && entry.Shape().Holds(message)
		}
	}
	if entries == nil {
		return
	}
	learned := match.Learn(entries, tests)
	if len(tests) == 1 { // one example is all there is
		learned = match.SpellingsOf(entries[0], tests[0])
	}
	if status == result.Failed {
		alsoOfFailures := func(s match.Spelling) bool { return slices.ContainsFunc(learned, s.Equal) }
		h.uneven = h.spellings != nil && !slices.ContainsFunc(h.spellings, alsoOfFailures)
		h.texts = !slices.ContainsFunc(tests, func(test *result.Test) bool { return !hasText[test] })
	}
	h.names, h.found, h.spellings = h.names|result.SetOf(status), h.found+len(hasText), append(h.spellings, learned...)
}

// learnExtras judges the plain recording. An entry that is no test is a fault
// only there, and only if it holds nothing of a test, its suite or its file.
func (h *habits) learnExtras(output *external.Output, tests []*result.Test) {
	var junk []match.Spelling
	for _, entry := range h.respell(h.plain(), output).strays {
		test := match.Named(entry, tests)
		if test == nil {
			test = tests[0]
		}
		spellings := match.SpellingsOf(entry, test)
		if spellings[0].HasPart() {
			h.extras = append(h.extras, spellings...)
		} else {
			junk = append(junk, spellings...)
		}
	}
	h.faults = h.judge(h.plain(), output)
	h.extras = append(h.extras, junk...)
}

// readsRightly reports whether the parser has the plain recording's failures right, and its passes if it gives them.
func (h *habits) readsRightly() bool {
	grave := func(f fault) bool { return f.of == result.Passed || f.of == result.Failed || f.severity <= Crash }
	byTotals := h.onlyTotals && h.counts.Has(result.Failed) && h.counts.Has(result.Passed)
	return (h.names.Has(result.Failed) || byTotals) && !slices.ContainsFunc(h.faults, grave)
}

func (h *habits) givesPasses() bool { return h.byFile || (h.names | h.counts).Has(result.Passed) }
