package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
	"runparity/parity/match"
)

// Source says where a witness's knowledge comes from.
type Source string

// The sources, strongest first. TrustedAfter is the only witness of a diff.
const (
	Approved     Source = truth.FileName
	Native       Source = "the runner's native report"
	OwnReading   Source = "runparity's own reading"
	ExecReading  Source = "the parser of --format"
	RunnerEnding Source = "the runner's summary and exit code"
	TrustedAfter Source = "the trusted AFTER"
)

// Witness is what one source knows about a capture.
type Witness struct {
	Source  Source
	Verdict result.Verdict // empty if it cannot tell
	// Unseen holds the statuses whose tests the console does not name, so that no parser can miss them.
	Unseen result.StatusSet

	verdicts truth.Verdicts // all that an expect.json takes for right
	word     any            // for the verdict, in an accepted result
	tests    []*result.Test
	named    result.StatusSet // statuses whose tests it names in full
	counts   result.Counts
	counted  result.StatusSet
	errors   bool
	outside  []result.RunError // those errors, where it has them
	glimpse  *Witness          // a reading that cannot be trusted, but for the failures that it shows
	trusted  *bool
	accepted bool // written by --accept, and so in the parser's own ids
	exact    bool // its ids have no other spelling
	stated   map[*result.Test]truth.Test
}

// noWitness can tell nothing, and so contradicts nothing.
var noWitness = &Witness{}

// WitnessOf returns a report as a witness.
func WitnessOf(source Source, report *result.Report) *Witness {
	verdict := report.Verdict()
	if verdict == result.VerdictUntrusted && report.Trusted() && report.Uncounted.Has(result.Passed) {
		verdict = "" // a whole run with no failure, whose passes a parser may see where this reading counts none
	}
	return &Witness{
		Source: source, Verdict: verdict, tests: report.Tests, named: report.FullyNamed(),
		counts: report.Counts, counted: result.AllStatuses &^ report.Uncounted, errors: len(report.Errors) > 0,
		outside: report.Errors, trusted: new(report.Trusted()),
	}
}

// Glimpsing lets a witness of the verdict use a reading that is not trusted. That
// confirms nothing, but a test that it shows to have failed is no new pass.
func (w *Witness) Glimpsing(reading *result.Report) *Witness {
	w.glimpse = WitnessOf(w.Source, reading)
	return w
}

// WitnessOfTruth returns an expect.json as a witness. It holds bare names, so
// it borrows what ids are spelled from, and nothing else, from a reading of the capture.
func WitnessOfTruth(expect *truth.Expect, spellings []*result.Test) *Witness {
	w := &Witness{
		Source: Approved, Verdict: mildest(expect.Verdict), verdicts: expect.Verdict, trusted: expect.Trusted,
		accepted: expect.Accepted(), exact: !expect.MayHaveBareNames(), stated: map[*result.Test]truth.Test{},
		word: expect.VerdictWord,
	}
	for _, stated := range expect.Tests {
		test := stated.Result()
		w.tests, w.stated[test] = append(w.tests, test), stated
	}
	if !w.exact {
		for _, pair := range match.Tests(w.tests, spellings, match.OwnName) {
			if pair.Before != nil && pair.After != nil {
				borrowPlace(pair.Before, pair.After)
			}
		}
	}
	tally := result.Tally(w.tests)
	mayFail := slices.Contains(w.verdicts, result.VerdictFailed)
	owedFailure := func(test *result.Test) bool { return test.Status == result.Failed && !w.mayLeaveOut(test) }
	w.errors = mayFail && !slices.ContainsFunc(w.tests, owedFailure) && expect.Counts[result.Failed.String()] == 0
	for _, status := range result.Statuses {
		count, stated := expect.Counts[status.String()]
		if stated {
			w.counts.Add(status, count)
			w.counted |= result.SetOf(status)
		}
		if expect.Tests != nil && count <= tally.Of(status) || w.Verdict == truth.Unreadable {
			w.named |= result.SetOf(status)
		}
	}
	return w
}

// borrowPlace fills in what a truth leaves out, unless what it states shows that the other test is a namesake.
func borrowPlace(own, read *result.Test) {
	innermost := read.Suite[max(0, len(read.Suite)-len(own.Suite)):]
	otherFile := own.File != "" && read.File != "" && !result.SameFile(own.File, read.File)
	if otherFile || !slices.Equal(own.Suite, innermost) {
		return
	}
	own.File, own.ID = cmp.Or(own.File, read.File), read.ID
	borrowDescription(own, read)
	if own.Suite == nil {
		own.Suite = read.Suite
	}
}

func borrowDescription(own, read *result.Test) {
	if description := read.Shape().Description; description != "" && own.Shape().Description == "" {
		own.Edit().Description = description
	}
}

// NativeWitness returns a runner's report as a witness of its console, which shows the same run in other ways:
// it may leave tests unnamed, print docstrings, and count as a test what the report has only as a suite.
// It takes no text from a reading that a parser under test made.
func NativeWitness(native, console *result.Report, underTest bool) *Witness {
	w := WitnessOf(Native, native)
	w.Unseen = result.AllStatuses &^ console.FullyNamed()
	suites := match.SuiteNames(native.Tests)
	for _, pair := range match.Reports(console, native, 0) {
		read, own := pair.Before, pair.After
		switch {
		case read == nil:
		case own != nil && !underTest:
			borrowDescription(own, read)
		case own == nil && suites[read.Name] && console.Trusted():
			w.tests = append(w.tests, read)
			w.counts.Add(read.Status, 1)
		}
	}
	return w
}

// mildest is what stands for several right verdicts: that the run is not green, unless it may be.
func mildest(verdicts truth.Verdicts) result.Verdict {
	if len(verdicts) == 1 {
		return verdicts[0]
	} else if len(verdicts) == 0 || slices.Contains(verdicts, result.VerdictPassed) {
		return ""
	}
	return result.VerdictUntrusted
}

// Excerpt returns what the witness knows of the tests in some reports, as the truth of a part of the capture.
func (w *Witness) Excerpt(reports ...*result.Report) []truth.Test {
	known := map[*result.Test]bool{}
	excerpt := []truth.Test{}
	for _, report := range reports {
		for _, pair := range w.match(report.Tests) {
			if pair.Before != nil && pair.After != nil && !known[pair.After] {
				known[pair.After] = true
				excerpt = append(excerpt, truth.Test{Name: pair.Before.Name, Status: pair.After.Status})
			}
		}
	}
	return excerpt
}

func (w *Witness) seesTests() bool  { return len(w.tests) > 0 || w.counts.Total() > 0 }
func (w *Witness) isApproved() bool { return w.Source == Approved }

// showsTests reports whether any parser could find a test by name. Of a run that was cut short, none has to.
func (w *Witness) showsTests() bool {
	shown := func(test *result.Test) bool {
		return test.Name != "" && !w.Unseen.Has(test.Status) && !w.mayLeaveOut(test)
	}
	return (w.trusted == nil || *w.trusted) && slices.ContainsFunc(w.tests, shown)
}

// match pairs a side's tests, as Before, with the witness's.
func (w *Witness) match(tests []*result.Test) []match.Pair {
	return match.Tests(tests, w.tests, w.steps()|match.FailuresFirst)
}

func (w *Witness) steps() match.Steps {
	switch {
	case w.exact:
		return match.SameKey
	case w.accepted:
		return match.SameKey | match.Spellings
	default:
		return match.SameKey | match.Spellings | match.OwnName
	}
}

// matchOutput is match, without the witness's tests that the output lacks and does not
// owe: those that may be left out, and the namesakes for which one of its entries stands.
func (w *Witness) matchOutput(output *external.Output) []match.Pair {
	steps := w.steps()
	if !output.OnePerStatus {
		steps |= match.FailuresFirst
	}
	pairs := match.Tests(output.Report.Tests, w.tests, steps)
	entered := namesakesIn(output, pairs)
	return slices.DeleteFunc(pairs, func(pair match.Pair) bool {
		return pair.Before == nil && (w.mayLeaveOut(pair.After) || entered.standFor(pair.After))
	})
}

// mayLeaveOut reports whether a parser that lacks one of the witness's tests misses nothing.
func (w *Witness) mayLeaveOut(own *result.Test) bool {
	return w.stated[own].Optional
}

// allows reports whether a status is right for one of the witness's tests.
func (w *Witness) allows(own *result.Test, status result.Status) bool {
	return w.states(own, status) || w.agrees(own.Status, status)
}

// states is allows, for the very words of the witness.
func (w *Witness) states(own *result.Test, status result.Status) bool {
	stated, isTruth := w.stated[own]
	return status == own.Status || isTruth && stated.Allows(status)
}

// idle holds the statuses of a test that did not run.
var idle = result.SetOf(result.Skipped, result.Pending)

// agrees compares statuses. Runners and parsers disagree on which of the two
// words means a test that did not run, so only an approved truth tells them apart.
func (w *Witness) agrees(a, b result.Status) bool {
	return a == b || !w.isApproved() && idle.Has(a) && idle.Has(b)
}

// surplus is by how many tests of a status some totals exceed the witness's.
func (w *Witness) surplus(counts result.Counts, status result.Status) int {
	surplus := 0
	for _, other := range result.Statuses {
		if w.agrees(status, other) {
			if !w.counted.Has(other) {
				return 0
			}
			surplus += counts.Of(other) - w.counts.Of(other)
		}
	}
	return surplus
}

// confirmsTotals reports whether the witness counts the same, in the statuses that the report counts.
func (w *Witness) confirmsTotals(report *result.Report) bool {
	for _, status := range result.Statuses {
		// A summary with no place for pending tests may leave them out of its skipped ones.
		alone := report.Uncounted&idle != 0 && report.Counts.Of(status) == w.counts.Of(status)
		if !report.Uncounted.Has(status) && !alone && w.surplus(report.Counts, status) != 0 {
			return false
		}
	}
	return true
}

// noName matches what a parser takes from a line that only counts tests: "[100%]",
// or from pytest's "SKIPPED [2] test_db.py:3: no server", the count with or without the rest.
var noName = regexp.MustCompile(`^\pP[\pP\d ]*$|^\[\d+\] \S+:(?: |$)`)

// callsPhantom is asked of a test that the witness does not know.
func (w *Witness) callsPhantom(test *result.Test) bool {
	if test.Status == result.Other {
		return w.named == result.AllStatuses
	} else if w.counted.Has(test.Status) && noName.MatchString(test.Key()) {
		return true
	}
	unnamed := (result.AllStatuses &^ w.named).List()
	return test.Name != "" && !slices.ContainsFunc(unnamed, func(s result.Status) bool { return w.agrees(s, test.Status) })
}

// onField judges a field of a test, which the witness knows as own. Parsers
// word the same failure differently, so only an approved truth calls a message wrong.
func (w *Witness) onField(own, test *result.Test, field result.Field) Opinion {
	text, truly := strings.TrimSpace(test.Shape().Get(field)), strings.TrimSpace(own.Shape().Get(field))
	right := text != "" && text == truly
	knows := right || field&valueFields != 0 && w.Source == OwnReading && otherValue(text, truly)
	if w.isApproved() {
		right, knows = w.stated[own].Agrees(field, test.Shape())
	}
	if !knows {
		return Silent
	}
	return Fact{}.judged(w.Source, right).Says
}
