package playwright

import (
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
	retry uint16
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
			r.sections = map[int]*section{}
		}
		r.sections[m.Int(1)] = readSection(r.shared(m[2]), text, heading.Near(block.Span))
	})
}

func readSection(title, text string, span result.Span) *section {
	found := &section{title: title, span: span}
	for retry := uint16(0); text != ""; {
		attempt, rest := console.CutAt(text, retryHeading)
		if attempt != "" {
			found.failures = append(found.failures, failure{retry, shape(attempt)})
		}
		first, below, _ := strings.Cut(rest, "\n")
		if next := retryHeading.Find(first); next != nil {
			retry = uint16(min(next.Int(1), math.MaxUint16-1))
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

// decide gives the tests that the summary lists their status and their errors. Any other cross is a test.fail.
func (r *reader) decide() {
	if len(r.entries)+len(r.sections)+len(r.crossed) == 0 {
		return
	}
	rows, anyCut := r.byTitle()
	for _, test := range r.Tests {
		if test.Status == result.Failed {
			test.Status = result.Pending
		}
	}
	inLists := namesakes{}
	for _, one := range r.entries {
		test := r.settle(rows.take(one.title, anyCut), one)
		inLists[test.RunnerID()] = append(inLists[test.RunnerID()], test)
	}
	r.entries, r.crossed = nil, nil
	for one := range r.takeSections {
		if test := inLists.takeParent(one.title, false); test != nil {
			r.explain(test, one)
		}
	}
}

// decideUnsummed is for sections that no summary follows. Each stands for a failure, unless a retry says more.
func (r *reader) decideUnsummed() {
	if len(r.sections) == 0 {
		return
	}
	rows, anyCut := r.byTitle()
	for one := range r.takeSections {
		test := rows.takeParent(one.title, anyCut)
		if test == nil {
			test = r.Add(named(one.title))
			test.Span = one.span
		}
		if test.Status == result.Other || test.Retries == 0 {
			test.Status = result.Failed
		}
		r.explain(test, one)
	}
}

// takeSections yields the sections in order, and lets go of each.
func (r *reader) takeSections(yield func(*section) bool) {
	for _, number := range slices.Sorted(maps.Keys(r.sections)) {
		one := r.sections[number]
		delete(r.sections, number)
		if !yield(one) {
			return
		}
	}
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
	if one.rest != "" {
		whole = named(jserror.Join(one.title, one.rest))
		test.ID, test.Name, test.Suite = test.RunnerID(), whole.Name, whole.Suite
	}
	test.Status = result.Failed
	switch one.word {
	case flaky:
		test.Status, test.Flaky = result.Passed, true
	case interrupted:
		test.Edit().RawStatus = counterWords[interrupted]
	}
	return test
}

// explain gives each failure of a section to its attempt, which has no row under the line and dot reporters.
func (r *reader) explain(test *console.Test, told *section) {
	var last failure
	if len(told.failures) > 0 {
		last = told.failures[len(told.failures)-1]
	}
	test.Retries = max(test.Retries, last.retry)
	if test.Flaky {
		test.Retries = max(test.Retries, last.retry+1)
	}
	for _, one := range told.failures {
		if one.retry == test.Retries {
			break
		}
		attempts := test.Attempts()
		at := slices.IndexFunc(attempts, func(attempt *result.Test) bool { return attempt.Retries == one.retry })
		if at < 0 {
			test.AddAttempt(&result.Test{
				Status: result.Failed, Retries: one.retry, Span: told.span, Detail: &result.Detail{Shape: one.Shape},
			})
			continue
		}
		attempts[at].Status, attempts[at].Span, attempts[at].Detail.Shape = result.Failed, told.span, one.Shape
	}
	if test.Status == result.Failed {
		r.Explain(test, last.Shape, told.span)
	}
}
