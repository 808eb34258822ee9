package playwright

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// section is the errors of one test. Its title may go on with the steps that failed.
type section struct {
	title    string
	span     result.Span
	failures []failure
}

type failure struct {
	retry int
	result.Shape
}

var (
	//     Retry #1 ───────────
	retryHeading = console.Re(`^    Retry #(\d+) [─-]*$`)
	indented     = console.Re(`^    `)
	outdented    = console.Re(`^ {0,3}\S`)
	attachment   = console.Re(`^(?:Error Context: |attachment #\d+: )`)
)

func (r *reader) section(m console.Match) {
	r.noteStray()
	heading := r.Here()
	r.Below(func(block console.Block) {
		// Above the errors stands the rest of a title, and below them may follow what other tests print.
		_, text := console.CutAt(block.Text, indented)
		text, after := console.CutAt(text, outdented)
		if _, stray := console.CutAt(after, errorHead); stray != "" {
			r.stray = console.Block{Text: stray, Span: block.Span}
		}
		if r.sections == nil {
			r.sections = map[int]section{}
		}
		r.sections[m.Int(1)] = readSection(m[2], text, heading.Near(block.Span))
	})
}

func readSection(title, text string, span result.Span) section {
	found := section{title: title, span: span}
	for retry := 0; text != ""; {
		attempt, rest := console.CutAt(text, retryHeading)
		if attempt != "" {
			found.failures = append(found.failures, failure{retry, shape(attempt)})
		}
		first, below, _ := strings.Cut(rest, "\n")
		if next := retryHeading.Find(first); next != nil {
			retry = min(next.Int(1), math.MaxUint16-1)
		}
		text = below
	}
	return found
}

func shape(text string) result.Shape {
	text, _ = console.CutAt(console.Dedent(text), attachment)
	var found result.Shape
	found.Message, found.Trace = jserror.Split(text)
	found.Expected, found.Actual = jserror.Values(found.Message)
	return found
}

// namesakes holds, by title, the tests that have yet to be taken.
type namesakes map[string][]*console.Test

// take returns the next test with a title, or with as much of its end as a terminal showed.
func (n namesakes) take(title string, anyCut bool) *console.Test {
	key := title
	for at := 0; anyCut && len(n[key]) == 0 && at < len(title); at++ {
		key = ellipsis + title[at:]
	}
	if len(n[key]) == 0 {
		return nil
	}
	test := n[key][0]
	n[key] = n[key][1:]
	return test
}

// takeParent is take for a title that may go on with steps.
func (n namesakes) takeParent(title string, anyCut bool) *console.Test {
	for end := len(title); end >= 0; end = strings.LastIndex(title[:end], separator) {
		if test := n.take(title[:end], anyCut); test != nil {
			return test
		}
	}
	return nil
}

// byTitle puts namesakes, as of --repeat-each, in the order of the summary: failed, then retried.
func (r *reader) byTitle() (all namesakes, anyCut bool) {
	rank := func(test *console.Test) int {
		if test.Status == result.Failed {
			return math.MaxInt32
		}
		return int(test.Retries)
	}
	all = namesakes{}
	ranked := func(a, b *console.Test) int { return rank(b) - rank(a) }
	for _, test := range slices.SortedStableFunc(slices.Values(r.Tests), ranked) {
		all[test.RunnerID()] = append(all[test.RunnerID()], test)
		anyCut = anyCut || strings.HasPrefix(test.RunnerID(), ellipsis)
	}
	return all, anyCut
}

// decide gives the tests that the summary lists their status, and all their errors and attempts. It returns the former.
func (r *reader) decide() map[*console.Test]bool {
	if len(r.entries)+len(r.sections)+len(r.earlier) == 0 {
		return nil
	}
	rows, anyCut := r.byTitle()
	decided, inLists := map[*console.Test]bool{}, namesakes{}
	for _, one := range r.entries {
		test := r.settle(rows.take(one.title, anyCut), one)
		decided[test], inLists[one.title] = true, append(inLists[one.title], test)
	}
	told := map[*console.Test]section{}
	for _, number := range slices.Sorted(maps.Keys(r.sections)) {
		one := r.sections[number]
		test := inLists.takeParent(one.title, false)
		if r.State != console.Summed {
			test = r.unlisted(rows.takeParent(one.title, anyCut), one)
		}
		told[test] = one
	}
	for _, test := range r.Tests {
		r.explain(test, told[test])
	}
	return decided
}

// settle gives a listed test its whole title and its status. It has no row if it is nil.
func (r *reader) settle(test *console.Test, one listed) *console.Test {
	whole := named(one.title)
	if test == nil {
		whole.Span = one.at
		test = r.Add(whole)
	}
	if strings.HasPrefix(test.RunnerID(), ellipsis) {
		test.ID, test.Name, test.Suite, test.File, test.Line = whole.ID, whole.Name, whole.Suite, whole.File, whole.Line
	}
	test.Status = result.Failed
	if one.word == flaky {
		test.Status, test.Flaky = result.Passed, true
	} else if one.word == interrupted {
		test.Edit().RawStatus = counterWords[interrupted]
	}
	return test
}

// unlisted is for a section that no summary follows. It stands for a failure, unless a row says more.
func (r *reader) unlisted(test *console.Test, one section) *console.Test {
	if test == nil {
		test = r.Add(named(one.title))
		test.Span = one.span
	}
	if test.Status == result.Other || test.Retries == 0 {
		test.Status = result.Failed
	}
	return test
}

// explain builds a test's attempts from its rows and its section, either of which may be missing.
func (r *reader) explain(test *console.Test, told section) {
	rows, failures := r.earlier[test], told.failures
	var last failure
	if len(failures) > 0 {
		last = failures[len(failures)-1]
	}
	test.Retries = max(test.Retries, uint16(last.retry))
	if test.Flaky && len(rows) == 0 {
		test.Retries = uint16(last.retry + 1)
	}
	for retry := range min(int(test.Retries), len(rows)+len(failures)) {
		attempt := result.Test{Status: result.Passed}
		if retry < len(rows) {
			attempt = rows[retry]
			attempt.Status = cmp.Or(attempt.Status, result.Passed)
		}
		if len(failures) > 0 && failures[0].retry == retry {
			attempt.Status, attempt.Span = result.Failed, told.span
			attempt.Detail, failures = &result.Detail{Shape: failures[0].Shape}, failures[1:]
		}
		test.AddAttempt(&attempt)
		test.Flaky = test.Flaky || test.Status == result.Passed && attempt.Status == result.Failed
	}
	if test.Status == result.Failed && told.title != "" {
		r.Explain(test, last.Shape, told.span)
	}
}
