package compare

import (
	"maps"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/words"
)

// standIns is how one side tells of the errors outside tests that a witness knows. A map of statuses, and
// many a JUnit writer, can only do so by a failed entry such as "[build failed]", which is then no invention.
type standIns struct {
	best    []telling            // for each true error
	entries map[*result.Test]int // to the error that each stands for; a second entry for one error is a phantom
	errors  map[string]bool      // the side's own errors that tell of a true one, by errorText
	strays  int                  // its errors, and its failed entries that are no test of a witness
}

// telling is how much an entry or an error says of a true error.
type telling uint8

const (
	saysNothing telling = iota
	namesPlace          // its id is the file or package
	saysWhat            // its id says what went wrong
	givesCause          // its text has the error's own
)

// maxTrueErrors is how many errors each stray entry is held against.
const maxTrueErrors = 256

// trueError is an error that a witness knows, taken apart.
type trueError struct {
	place, what []string // words
	cause       []words.ID
}

func (c *comparer) findStandIns(known func(*result.Test) bool) {
	c.onErrors = c.strongest(func(w *Witness) bool { return len(w.outside) > 0 })
	if c.onErrors == noWitness || c.onVerdict.Verdict == result.VerdictPassed {
		return
	}
	index := &lineIndex{}
	var errors []trueError
	for _, err := range c.onErrors.outside[:min(len(c.onErrors.outside), maxTrueErrors)] {
		what, cause, _ := strings.Cut(err.Message, ": ")
		one := trueError{place: idWords(err.File), what: idWords(what)}
		for line := range strings.Lines(cause + "\n" + err.Trace) {
			if len(strings.Fields(line)) > 1 {
				one.cause = append(one.cause, index.add(line))
			}
		}
		errors = append(errors, one)
	}
	// A line that a test's failure has too, such as the head of a traceback, is no sign of an error.
	for _, own := range c.onErrors.tests {
		for id := range index.find(wholeText(own, nil)) {
			index.Remove(id)
		}
	}
	c.standIns.before = standInsOf(c.before.Report, errors, index, known)
	c.standIns.after = standInsOf(c.after.Report, errors, index, known)
	c.keepFirstStandIns()
}

// keepFirstStandIns is keepFirstEntries for errors: a new entry beside the one that stood for an error is a phantom.
func (c *comparer) keepFirstStandIns() {
	entries := c.standIns.after.entries
	for _, pair := range c.pairs {
		err, stood := c.standIns.before.entries[pair.Before]
		_, stands := entries[pair.After]
		if stood && !stands && pair.After != nil && pair.After.Status == result.Failed {
			maps.DeleteFunc(entries, func(_ *result.Test, other int) bool { return other == err })
			entries[pair.After] = err
		}
	}
}

func standInsOf(report *result.Report, errors []trueError, index *lineIndex, known func(*result.Test) bool) standIns {
	s := standIns{best: make([]telling, len(errors)), entries: map[*result.Test]int{}, errors: map[string]bool{}}
	tellers := make([]*result.Test, len(errors))
	// offer gives an entry, or with nil an error, to the true error that gains most by it.
	offer := func(entry *result.Test, id, text string) (tells bool) {
		s.strays++
		inID, lines := idWords(id), index.find(text)
		chosen, most := -1, 0
		for i, err := range errors {
			told := err.toldBy(inID, lines)
			tells = tells || told != saysNothing
			weight := int(told)
			if containsAll(inID, err.place) {
				weight += int(givesCause)
			}
			if told > s.best[i] && weight > most {
				chosen, most = i, weight
			}
		}
		if chosen >= 0 {
			s.best[chosen], tellers[chosen] = errors[chosen].toldBy(inID, lines), entry
		}
		return tells
	}
	for _, err := range report.Errors {
		s.errors[errorText(err)] = offer(nil, err.File, err.Message+"\n"+err.Trace)
	}
	for _, test := range report.Tests {
		if test.Status == result.Failed && !known(test) {
			offer(test, test.Key(), wholeText(test, nil))
		}
	}
	for i, entry := range tellers {
		if entry != nil {
			s.entries[entry] = i
		}
	}
	return s
}

func (e trueError) toldBy(id []string, text lineSet) telling {
	placed := len(e.place) > 0 && containsAll(id, e.place)
	rest := slices.DeleteFunc(slices.Clone(id), func(word string) bool { return slices.Contains(e.place, word) })
	switch {
	case text.hasAny(e.cause):
		return givesCause
	case len(rest) > 0 && containsAll(e.what, rest) && (placed || len(rest) == len(id)):
		return saysWhat
	case placed && len(rest) == 0:
		return namesPlace
	default:
		return saysNothing
	}
}

// idWords leaves out the words that any failed entry may have.
func idWords(id string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(strings.ToLower(id), words.IsSign), func(word string) bool {
		return word == "test" || external.StatusOf(word) == result.Failed
	})
}

func containsAll(all, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(all, word) })
}

// leftOutOf returns a report's totals without the stand-ins, which are no tests.
func (s standIns) leftOutOf(report *result.Report) *result.Report {
	return withFewerFailures(report, len(s.entries))
}

func withFewerFailures(report *result.Report, n int) *result.Report {
	totals := &result.Report{Counts: report.Counts, Uncounted: report.Uncounted}
	totals.Counts.Failed -= n
	return totals
}

// countsErrorsAsFailures is the stand-in of a summary: its totals are true, but for one failure for each true error.
func (c *comparer) countsErrorsAsFailures(report *result.Report) bool {
	w := c.onTotals
	totals := withFewerFailures(report, len(w.outside))
	return len(w.outside) > 0 && w.counted.Has(result.Failed) && w.confirmsTotals(totals)
}

func (c *comparer) standsIn(test *result.Test) bool {
	_, before := c.standIns.before.entries[test]
	_, after := c.standIns.after.entries[test]
	return before || after
}

// tellsErrorsOnce reports whether AFTER needs fewer entries and errors for all that BEFORE told of the true errors.
func (c *comparer) tellsErrorsOnce() bool {
	before, after := c.standIns.before, c.standIns.after
	for i, told := range before.best {
		lostCause := told == givesCause && after.best[i] != givesCause
		if lostCause || told != saysNothing && after.best[i] == saysNothing {
			return false
		}
	}
	return after.strays < before.strays
}

// mayDrop reports whether a stand-in that is gone takes nothing with it. The bare name of a file says only
// that the run is red, which answers.missedFailure looks after.
func (c *comparer) mayDrop(entry *result.Test) bool {
	before := c.standIns.before
	return before.best[before.entries[entry]] == namesPlace || c.tellsErrorsOnce()
}
