package audit

import (
	"cmp"
	"slices"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/match"
)

// habits are what a dialect's plain recording shows of a parser. It is held to nothing else.
type habits struct {
	*dialect
	first     *external.Output         // what it made of that recording
	words     map[string]result.Status // for statuses, where they are not the usual ones
	spellings []match.Spelling         // of passes, and then of failures
	ofSkips   []match.Spelling         // taken from one example, so no other test is held to them
	extras    []match.Spelling         // of entries beside the tests' own: a suite, a file, a second name
	names     result.StatusSet         // the statuses whose tests it names
	counts    result.StatusSet         // and those that it counts
	texts     bool                     // it gives the message of a failure

	knowsFailures bool // it has a word for failures alone
	found         int  // how many of the plain recording's tests it names, or else counts
	byFile        bool
	uneven        bool // no spelling of passes is one of failures
	onlyTotals    bool
	onlyFailures  bool    // in every dialect of its runner
	faults        []fault // on the plain recording
}

// learn finds the tests of the plain recording by their names, of which none is part of another.
func learn(d *dialect, output *external.Output) *habits {
	h := &habits{dialect: d, first: output, words: map[string]result.Status{}}
	tests := d.plain().expect.Results()
	h.learnWords(output.Report.Tests, tests)
	report := h.reread(output).Report
	h.onlyTotals = len(report.Tests) == 0
	for _, status := range []result.Status{result.Passed, result.Failed, result.Skipped} {
		h.learnStatus(status, report.Tests, tests)
	}
	h.learnTotals(report)
	h.learnExtras(output)
	// One fault in messages is enough: it would show in every other recording too.
	h.texts = h.texts && !slices.ContainsFunc(h.faults, func(f fault) bool { return f.ofMessage })
	return h
}

// learnTotals asks only for right totals beside tests, which may have further entries.
// Totals alone have no such excuse, but a parser that never looks for skips may count none.
func (h *habits) learnTotals(report *result.Report) {
	for _, status := range result.Statuses {
		truly, isSure := h.plain().expect.Counts[status.String()]
		if !isSure || report.Uncounted.Has(status) {
			continue
		}
		said := report.Counts.Of(status)
		if said == truly || h.onlyTotals && (said > 0 || status == result.Failed) {
			h.counts |= result.SetOf(status)
		}
		if said == truly && h.onlyTotals {
			h.found += said
		}
	}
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
	if output.Kind == external.Plain { // which package compare would not judge
		return external.NoResult()
	} else if output.JSON != nil && len(h.words) > 0 {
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
	named := map[*result.Test]bool{}
	for _, entry := range allEntries {
		if test := match.Named(entry, all); test != nil && test.Status == status {
			entries, named[test] = append(entries, entry), true
		}
	}
	if entries == nil {
		return
	}
	h.names, h.found = h.names|result.SetOf(status), h.found+len(named)
	learned := match.Learn(entries, tests)
	if len(tests) == 1 { // one example is all there is
		learned = match.SpellingsOf(entries[0], tests[0])
	}
	switch status {
	case result.Skipped:
		h.ofSkips = learned
		return
	case result.Failed:
		alsoOfFailures := func(s match.Spelling) bool { return slices.ContainsFunc(learned, s.Equal) }
		h.uneven = h.spellings != nil && !slices.ContainsFunc(h.spellings, alsoOfFailures)
		h.texts, h.knowsFailures = givesAMessage(entries, tests), result.Tally(entries).Other == 0
	}
	h.spellings = append(h.spellings, learned...)
}

// givesAMessage also takes that of another test: such a parser means to give messages, and mixes them up.
func givesAMessage(entries, failures []*result.Test) bool {
	return slices.ContainsFunc(failures, func(test *result.Test) bool {
		message := test.Shape().Message
		holds := func(entry *result.Test) bool { return entry.Shape().Holds(message) }
		return message != "" && slices.ContainsFunc(entries, holds)
	})
}

// learnExtras judges the plain recording. An entry that is no test is a fault
// only there, and only if it repeats an id, or holds nothing of a test, its suite or its file.
func (h *habits) learnExtras(output *external.Output) {
	var junk []match.Spelling
	p := h.respell(h.plain(), output)
	for _, entry := range p.strays {
		test := cmp.Or(match.Named(entry, p.tests), p.tests[0])
		spellings := match.SpellingsOf(entry, test)
		repeats := p.ids[entry] == p.ids[p.partner[test]]
		if spellings[0].HasPart() && !repeats {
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
	if h.onlyTotals {
		return h.counts.Has(result.Failed) && len(h.faults) == 0
	}
	grave := func(f fault) bool {
		ofOutcome := f.of == result.Passed || f.of == result.Failed
		return ofOutcome && !f.ofMessage || f.severity <= Crash
	}
	return h.names.Has(result.Failed) && !slices.ContainsFunc(h.faults, grave)
}

func (h *habits) givesPasses() bool { return h.byFile || (h.names | h.counts).Has(result.Passed) }

// givesOnly says what a parser gives in place of every test's status, if anything.
func (h *habits) givesOnly() string {
	switch {
	case h.onlyTotals:
		return "totals"
	case h.byFile:
		return "files"
	case !h.givesPasses():
		return "failures"
	default:
		return ""
	}
}
