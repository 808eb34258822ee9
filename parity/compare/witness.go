package compare

import (
	"slices"
	"strings"
	"unicode"

	"runparity/adapters/result"
	"runparity/parity/cases/truth"
	"runparity/parity/match"
)

// Source says where a witness's knowledge comes from.
type Source string

// The ladder, strongest first. TrustedAfter is the only witness of a diff.
const (
	Approved     Source = truth.FileName
	Native       Source = "the runner's native report"
	OwnReading   Source = "runparity's own reading"
	RunnerEnding Source = "the runner's summary and exit code"
	TrustedAfter Source = "the trusted AFTER"
)

// Witness is what one source knows about a capture.
type Witness struct {
	Source  Source
	Verdict result.Verdict // empty if it cannot tell
	// Unseen holds the statuses whose tests the console does not name, so that no parser can miss them.
	Unseen result.StatusSet

	tests    []*result.Test
	named    result.StatusSet // statuses whose tests it names in full
	counts   result.Counts
	counted  result.StatusSet
	errors   bool
	trusted  *bool
	accepted bool // written by --accept, and so in the parser's own ids
	stated   map[*result.Test]truth.Test
}

// WitnessOf returns a report as a witness.
func WitnessOf(source Source, report *result.Report) *Witness {
	return &Witness{
		Source: source, Verdict: report.Verdict(), tests: report.Tests, named: report.FullyNamed(),
		counts: report.Counts, counted: result.AllStatuses &^ report.Uncounted, errors: len(report.Errors) > 0,
		trusted: new(report.Trusted()),
	}
}

// WitnessOfTruth returns an expect.json as a witness. It holds bare names, so
// it borrows suites and runner ids, and nothing else, from a reading of the capture.
func WitnessOfTruth(expect *truth.Expect, spellings []*result.Test) *Witness {
	w := &Witness{
		Source: Approved, Verdict: expect.Verdict, trusted: expect.Trusted,
		accepted: expect.Accepted(), stated: map[*result.Test]truth.Test{},
	}
	for _, stated := range expect.Tests {
		test := stated.Result()
		w.tests, w.stated[test] = append(w.tests, test), stated
	}
	if expect.MayHaveBareNames() {
		for _, pair := range match.Tests(w.tests, spellings, match.OwnName) {
			if pair.Before != nil && pair.After != nil {
				pair.Before.Suite, pair.Before.ID = pair.After.Suite, pair.After.ID
			}
		}
	}
	tally := result.Tally(w.tests)
	w.errors = expect.Verdict == result.VerdictFailed && tally.Failed == 0 && expect.Counts[result.Failed.String()] == 0
	for _, status := range result.Statuses {
		count, stated := expect.Counts[status.String()]
		if stated {
			w.counts.Add(status, count)
			w.counted |= result.SetOf(status)
		}
		if expect.Tests != nil && count <= tally.Of(status) || expect.Verdict == truth.Unreadable {
			w.named |= result.SetOf(status)
		}
	}
	return w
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

func (w *Witness) seesTests() bool { return len(w.tests) > 0 || w.counts.Total() > 0 }

// showsTests reports whether any parser could find a test by name. Of a run that was cut short, no result is a fair answer.
func (w *Witness) showsTests() bool {
	return (w.trusted == nil || *w.trusted) &&
		slices.ContainsFunc(w.tests, func(test *result.Test) bool { return test.Name != "" && !w.Unseen.Has(test.Status) })
}

// match pairs a side's tests, as Before, with the witness's.
func (w *Witness) match(tests []*result.Test) []match.Pair {
	steps := match.SameKey | match.Spellings | match.FailuresFirst
	if !w.accepted {
		steps |= match.OwnName
	}
	return match.Tests(tests, w.tests, steps)
}

// idle holds the statuses of a test that did not run.
var idle = result.SetOf(result.Skipped, result.Pending)

// agrees compares statuses. Runners and parsers disagree on which of the two
// words means a test that did not run, so only an approved truth tells them apart.
func (w *Witness) agrees(a, b result.Status) bool {
	return a == b || w.Source != Approved && idle.Has(a) && idle.Has(b)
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

// opinion is what a witness makes of a test or of one of its fields.
type opinion uint8

const (
	unknown opinion = iota
	right
	wrong
	phantom
)

// onField judges a field of a test, which the witness knows as own. Parsers
// word the same failure differently, so only an approved truth calls a message wrong.
func (w *Witness) onField(own, test *result.Test, field result.Field) opinion {
	if w.Source == Approved {
		switch agrees, stated := w.stated[own].Judge(field, test.Shape()); {
		case !stated:
			return unknown
		case agrees:
			return right
		default:
			return wrong
		}
	}
	if text := strings.TrimSpace(test.Shape().Get(field)); text != "" && text == strings.TrimSpace(own.Shape().Get(field)) {
		return right
	} else if field&valueFields != 0 && w.Source == OwnReading && otherValue(text, own.Shape().Get(field)) {
		return wrong
	}
	return unknown
}

const valueFields = result.Expected | result.Actual

// otherValue tells two values from two spellings of one, which differ in quotes, layout or how much they keep.
func otherValue(a, b string) bool {
	bare := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	a, b = strings.Map(bare, a), strings.Map(bare, b)
	return !strings.Contains(a, b) && !strings.Contains(b, a)
}
