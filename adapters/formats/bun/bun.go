// Package bun reads the console of bun test. A test's output and errors stand before its result line.
// The counters are believed only with the line that ends them, and the closing lists repeat what was said.
package bun

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// Format is the default reporter, also with --dots and --only-failures.
var Format = console.Format(format.Format{
	Name: "bun", About: "the console of bun test, also with --dots and --only-failures",
}, rules)

const (
	running   console.State = console.First << iota
	repeating               // in a closing list
)

type reader struct {
	console.Run
	file        string
	repeated    result.Status          // what the closing list holds
	counters    string                 // since the last count of passes
	unhandledAt int                    // the heading of an error whose text is being read
	drawn       map[*console.Test]bool // its mark is a terminal's, which tests like to print too

	// Under --parallel a file's errors can run ahead of its results.
	waiting    map[string][]result.Shape
	beforeLast []result.Shape // what waited before the last result
}

const (
	mark = `(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) `
	name = `(.*?)(?: \(attempt (\d+)\))?(?: \(run \d+\))?`
	took = ` \[([\d.]+m?s)\]`
)

// Bun 1.0 to 1.5. A test that took under 10 µs has no time.
var rules = []console.Rule[*reader]{
	// bun test v1.3.11 (b165350f)
	{In: console.Always, Line: console.Re(`^bun test v(\d\S*)(?: \(|$)`), Sniff: format.Strong, Header: true,
		Then: running, Do: (*reader).header},
	// ✗ pantry.test.js (worker crashed: exit code 0)
	{In: running, Line: console.Re(`^✗ (.+) \((worker crashed: .*)\)$`),
		Do: func(r *reader, m console.Match) { r.Error(result.RunError{File: m[1], Message: m[2]}) }},
	{In: repeating, Line: outcome, If: func(r *reader, m console.Match) bool { return statuses[m[1]] == r.repeated }},
	// (fail) shelf > counts tins (attempt 2) [6.05ms]
	// ✓ shelf > holds jars
	{In: running | repeating, Line: outcome, Then: running, Do: (*reader).result},
	// no line feed(pass) shelf > holds jars [0.50ms]
	{In: running, Line: timedOutcome, Do: (*reader).result},
	// The result of a test that printed a summary.
	{In: console.Summed, Line: timedOutcome, If: func(r *reader, _ console.Match) bool { return r.Ending.Announced },
		Then: running, Do: (*reader).resume},
	// The first result of a log that has lost its head.
	{Line: console.Re(`^(\(pass\)|\(fail\)) ` + name + took + `$`), Sniff: format.Strong, Then: running,
		Do: (*reader).result},
	// The second line of a name.
	{In: running, Line: console.Re(`^(.+) \[(\d+\.\d\dms)\]$`), If: (*reader).lacksTime, Do: (*reader).endName},
	//   ^ this test timed out after 50ms.
	{In: running, Line: console.Re(`^  \^ ((?:this test|a \S+ hook) .*)`), If: (*reader).followsFailure,
		Do: (*reader).note},
	// ::group::pantry.test.js:
	{In: running | repeating, Line: fileHeading, Then: running, Do: (*reader).openFile},
	// # Unhandled error between tests
	{In: running, Line: console.Re(`^# Unhandled error between tests$`), Do: (*reader).unhandled},
	{In: running, Line: dashes, Keep: true,
		If: func(r *reader, _ console.Match) bool { return r.unhandledAt == r.Line.Number-1 }},
	{In: running, Line: dashes, If: func(r *reader, _ console.Match) bool { return r.unhandledAt > 0 }},
	// 2 tests skipped:
	{In: running | repeating, Line: console.Re(`^\d+ tests (skipped|todo|failed):$`), Then: repeating,
		Do: func(r *reader, m console.Match) { r.repeated = statuses[m[1]] }},
	//  4 pass
	{In: running | repeating, Line: passes, Keep: true, Do: (*reader).openCounters},
	{Line: passes, Sniff: format.Weak, Then: console.Banner, Do: (*reader).openCounters},
	//  3 fail
	{In: running | repeating | console.Banner, Line: console.Re(`^ ?\d+ (?:skip|todo|fail|errors?)$`), Keep: true,
		Do: func(r *reader, m console.Match) { r.counters += "," + m[0] }},
	// Ran 9 tests across 2 files. [219.00ms]
	{In: running | repeating | console.Banner, Line: console.Re(`^Ran (\d+) tests? across \d+ files?\.`),
		If:   func(r *reader, _ console.Match) bool { return r.counters != "" },
		Then: console.Summed, Do: (*reader).summary},
	// Bailed out after 1 failure
	{In: running, Line: console.Re(`^Bailed out after (\d+) failures?$`), Do: (*reader).bail},
	{In: running, Line: noTests, Do: func(r *reader, _ console.Match) { r.Claim(result.Counts{}); r.Close() }},
}

var (
	outcome      = console.Re(`^` + mark + name + `(?:` + took + `)?$`)
	timedOutcome = console.Re(mark + name + took + `$`)
	fileHeading  = console.Re(`^(?:::group::|##\[group\])?` +
		`((?:\S+|\S.*[._](?:test|spec))\.[cm]?[jt]sx?):(?: \(run #\d+\))?$`)
	dashes = console.Re(`^-{31}$`)
	passes = console.Re(`^ ?\d+ pass$`)
	// error: regex "zzz" matched 0 tests. Searched 1 file (skipping 25 tests) [12.00ms]
	noTests = console.Re(`^(?:No tests found!$|The following filters did not match any test files|` +
		`error: 0 test files matching |error: regex .* matched 0 tests\.)`)

	statuses = map[string]result.Status{
		"(pass)": result.Passed, "✓": result.Passed,
		"(fail)": result.Failed, "✗": result.Failed, "failed": result.Failed,
		"(skip)": result.Skipped, "»": result.Skipped, "skipped": result.Skipped,
		"(todo)": result.Pending, "✎": result.Pending, "todo": result.Pending,
	}
	words = console.Words{
		"pas": result.Passed, "fail": result.Failed, "skip": result.Skipped, "todo": result.Pending,
		"error": console.NoOutcome,
	}
)

func (r *reader) header(m console.Match) {
	r.Ending.Version = m[1]
	if strings.HasSuffix(r.Line.Text, " PARALLEL") {
		r.waiting = map[string][]result.Shape{}
	}
}

// named has the file as the outermost suite, as Bun's JUnit report does.
func (r *reader) named(title string) result.Test {
	titles := strings.Split(title, " > ")
	last := len(titles) - 1
	suite := jserror.Named(slices.Concat([]string{r.file}, titles[:last]))
	return result.Test{Name: titles[last], Suite: suite, File: r.file, ID: title}
}

func (r *reader) result(m console.Match) {
	test := r.Add(r.named(m[2]))
	m.Time(test, 4, "")
	test.Status, r.counters = statuses[m[1]], ""
	if !strings.HasPrefix(m[1], "(") {
		if r.drawn == nil {
			r.drawn = map[*console.Test]bool{}
		}
		r.drawn[test] = true
	}
	r.explain(test, min(max(m.Int(3)-1, 0), math.MaxUint16))
	r.Finish(test, test.Status)
}

// explain gives a test the errors above its result. The first of them are those of its earlier attempts.
func (r *reader) explain(test *console.Test, retries int) {
	failures := retries
	if test.Status == result.Failed {
		failures++
	}
	if failures == 0 && r.waiting == nil {
		return
	}
	above := r.Above()
	errors := errorsIn(above.Text)
	if r.waiting != nil {
		queue := r.waiting[r.file]
		queue = append(queue, errors...)
		errors = queue[:min(failures, len(queue))]
		r.waiting[r.file], r.beforeLast = queue[len(errors):], queue
	}
	test.Retries, test.Flaky = uint16(retries), retries > 0 && test.Status == result.Passed
	earlier := len(errors)
	if test.Status == result.Failed {
		earlier = max(0, min(retries, len(errors)-1))
	}
	for _, shape := range errors[:earlier] {
		test.AddFailedAttempt(shape)
	}
	for _, shape := range errors[earlier:] {
		r.Explain(test, shape, above.Span.Near(r.Here()))
	}
}

// note is for a failure with no error. Under --parallel the one that it took is a later test's.
func (r *reader) note(m console.Match) {
	test := r.Tests[len(r.Tests)-1]
	if r.waiting != nil && test.Retries == 0 {
		r.waiting[test.File], test.Detail, test.Explained = r.beforeLast, nil, false
	}
	r.Explain(test, result.Shape{Message: m[1]}, r.Here())
}

func (r *reader) openFile(m console.Match) {
	if r.waiting != nil {
		r.waiting[r.file] = append(r.waiting[r.file], errorsIn(r.Above().Text)...)
	}
	r.file = m[1]
}

func (r *reader) lacksTime(console.Match) bool {
	if len(r.Tests) == 0 {
		return false
	}
	last := r.Tests[len(r.Tests)-1]
	ran := last.Status == result.Passed || last.Status == result.Failed
	return ran && !last.Timed && int(last.Span.Last) == r.Line.Number-1
}

func (r *reader) endName(m console.Match) {
	test := r.Tests[len(r.Tests)-1]
	whole := r.named(test.RunnerID() + "\n" + m[1])
	test.Name, test.Suite, test.ID, test.Span = whole.Name, whole.Suite, whole.ID, test.Span.With(r.Here())
	m.Time(test, 2, "")
}

func (r *reader) followsFailure(console.Match) bool {
	return len(r.Tests) > 0 && r.Tests[len(r.Tests)-1].Status == result.Failed
}

func (r *reader) resume(m console.Match) {
	r.Ending = result.Ending{Announced: true, Version: r.Ending.Version}
	r.result(m)
}

func (r *reader) unhandled(console.Match) {
	heading := r.Here()
	r.unhandledAt = r.Line.Number
	r.Below(func(block console.Block) {
		_, text, _ := strings.Cut(block.Text, "\n")
		shape := append(errorsIn(text), result.Shape{Message: text})[0]
		failure := jserror.RunError("unhandled error between tests", r.file, shape)
		failure.Span, r.unhandledAt = heading.Near(block.Span), 0
		r.Error(failure)
	})
}

func (r *reader) openCounters(m console.Match) { r.counters, r.Ending.Span = m[0], r.Here() }

func (r *reader) summary(m console.Match) {
	r.Claim(r.Count(r.counters, words))
	if outcomes := r.Ending.Claim.Total(); outcomes != m.Int(1) {
		r.Doubt(result.TotalsDisagree, fmt.Sprintf("the summary counts %s tests, but %d outcomes", m[1], outcomes))
	}
	if strings.Contains(r.counters, "error") && !r.Erred() {
		r.Error(result.RunError{Message: "unhandled error between tests"})
	}
}

func (r *reader) bail(m console.Match) {
	r.Ending.Span = result.Span{}
	r.Claim(result.Counts{Failed: m.Int(1)})
	r.Ending.Stated = result.SetOf(result.Failed)
	r.Close()
}

func (r *reader) Closing() {
	r.keepOneStyle()
	if !r.Ending.Complete {
		return
	}
	// Before 1.3, tests that .only or a filter leaves out are counted as skipped.
	r.Ending.Quiet = result.SetOf(result.Skipped)
	if r.Erred() {
		r.Ending.Quiet |= result.SetOf(result.Failed) // a file that does not load counts as a failed test
	}
	r.dropPrints()
	if r.Tally().Passed == 0 {
		r.Ending.Quiet |= result.SetOf(result.Passed, result.Pending)
	}
	if !r.Ending.Announced && len(r.Tests) == 0 {
		r.Ending.Quiet = result.AllStatuses
	}
}

// keepOneStyle drops the marks of a pipe or those of a terminal, whichever are further from the totals.
func (r *reader) keepOneStyle() {
	if len(r.drawn) == 0 || len(r.drawn) == len(r.Tests) {
		return
	}
	distance := func(drawn bool) (sum int) {
		for _, status := range []result.Status{result.Passed, result.Failed} {
			seen := r.count(func(test *console.Test) bool { return test.Status == status && r.drawn[test] == drawn })
			sum += max(seen-r.Ending.Claim.Of(status), r.Ending.Claim.Of(status)-seen)
		}
		return sum
	}
	anyTimed := r.count(func(test *console.Test) bool { return r.drawn[test] && test.Timed }) > 0
	if anyTimed && !r.Ending.Complete {
		return
	}
	onTerminal := anyTimed && distance(true) < distance(false)
	r.Drop(func(test *console.Test) bool { return r.drawn[test] != onTerminal })
}

// dropPrints leaves out lines that lack what Bun gives a result, once the totals show that tests printed such.
func (r *reader) dropPrints() {
	// A failure comes with an error or a note.
	bare := func(test *console.Test) bool { return test.Status == result.Failed && !test.Explained }
	if r.Tally().Failed-r.count(bare) == r.Ending.Claim.Failed {
		r.Drop(bare)
	}

	// Fast passes on a terminal have no time either, so the totals have to stand for those.
	plain := func(test *console.Test) bool { return test.Status == result.Passed && r.drawn[test] && !test.Timed }
	seen := r.Tally().Passed
	onlyTicks := seen == r.count(plain) && seen != r.Ending.Claim.Passed
	if r.Ending.Stated.Has(result.Passed) && (seen > r.Ending.Claim.Passed || onlyTicks) {
		r.Drop(plain)
		if r.Tally().Passed < r.Ending.Claim.Passed {
			r.Ending.Quiet |= result.SetOf(result.Passed)
		}
	}
}

func (r *reader) count(holds func(*console.Test) bool) (tests int) {
	for _, test := range r.Tests {
		if holds(test) {
			tests++
		}
	}
	return tests
}
