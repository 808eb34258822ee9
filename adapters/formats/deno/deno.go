// Package deno reads the console of deno test. What tests print stands between marks, and is passed over.
// One test is open at a time, so any other line that looks like a result is one of its steps, which are no tests.
// Under --parallel each line names its file, and a step its test. The dot reporter names only what failed.
package deno

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// Format is the pretty and the dot reporter.
var Format = console.Format(format.Format{
	Name: "deno", About: "the console of deno test, also with --parallel and --reporter=dot",
}, rules)

const (
	running  console.State = console.First << iota
	printing               // in a block of output
	erring                 // under ERRORS
	listing                // under FAILURES, which repeats the headings

	reporting = running | erring | listing
)

type reader struct {
	console.Run
	suite    []string // the file, as in Deno's JUnit report
	left     int      // of the tests that the file announced
	stepped  bool     // a step of the open test has begun
	depth    int      // of blocks of output, since a test may run Deno
	unclosed bool     // the block stands after a test, where early versions do not close it
	parallel bool
	dotted   map[string][]result.Test // by file, results that are steps if their test follows
	retried  map[string][]result.Test // likewise, the failed attempts of the test that is running

	errorsAt int
	sections []section
	noSteps  bool // the summary counts no failed step
	filtered bool // and some tests that were filtered out
}

const (
	stepSeparator = " ... "
	origin        = `((?:\.\.?/|\w+://).*?)`
	outcome       = ` (ok|FAILED|ignored|cancelled|INCOMPLETE)(?: \(due to [^()]*\))?(?: \(([\dµmns]+)\))?$`
	counters      = `(\d+ passed.*?)(?: \(\w+\))?$`
)

// Deno 1.46 to 2.9.
var rules = []console.Rule[*reader]{
	// ------- pre-test output -------
	{In: running | printing, Line: console.Re(`^------- (pre-test |post-test )?output -------$`), Sniff: format.Weak,
		Then: printing, Do: (*reader).openOutput},
	// no line feed----- output end -----
	{In: printing, Line: console.Re(`----- (?:pre-test |post-test )?output end -----$`), Do: (*reader).closeOutput},
	// Uncaught error from ./bell_test.js FAILED
	{In: running | printing, Line: console.Re(`Uncaught error from (.+) FAILED$`), If: (*reader).outermost,
		Sniff: format.Strong, Then: running, Do: func(r *reader, _ console.Match) { r.depth, r.left = 0, 0 }},
	// running 4 tests from ./clock_test.js
	{In: reporting, Line: plan, If: (*reader).wasKilled, Header: true, Then: running, Do: (*reader).plan},
	{In: running | printing, Line: plan, If: (*reader).ownLine, Sniff: format.Strong, Then: running,
		Do: (*reader).plan},
	// ./clock_test.js => winding ... takes the key ... ok (1ms)
	{In: running, Line: console.Re(`^` + origin + ` => (.*) \.\.\.` + outcome), Sniff: format.Strong,
		If: func(r *reader, _ console.Match) bool { return r.suite == nil }, Then: running,
		Do: (*reader).parallelResult},
	// winding ... FAILED (due to 1 failed step) (5ms)
	{In: running, Line: console.Re(`^(.*) \.\.\.` + outcome), If: (*reader).sequential, Do: (*reader).result},
	// Deno 2.9: chimes ... retrying (attempt 1 failed) (Uncaught Error: cold)
	{In: running, Line: retrying, Sniff: format.Weak, Then: running, Do: (*reader).retry},
	// winding ...'winding' has been running for over (1m0s)
	{In: running, Line: console.Re(`^(.*?) \.\.\.(?:'.*' has been running for over .*)?$`), If: (*reader).sequential,
		Do: (*reader).start},
	//  ok (1m2s)
	{In: running, Line: console.Re(`^()` + outcome), Do: (*reader).finish,
		If: func(r *reader, _ console.Match) bool { return r.Open != nil && !r.stepped }},
	// SIGINT The following tests were pending:
	{In: running | printing, Line: console.Re(`^SIGINT The following tests were pending:$`), If: (*reader).outermost,
		Do: func(r *reader, _ console.Match) { r.Doubt(result.Interrupted, "Deno was interrupted"); r.Close() }},

	{In: running | printing, Line: errorsBanner, If: (*reader).ownLine, Then: erring},
	// After dots it opens no run until a section follows.
	{Line: errorsBanner, Sniff: format.Strong, Do: func(r *reader, _ console.Match) { r.errorsAt = r.Line.Number }},
	{In: erring, Line: console.Re(`^ FAILURES ?$`), Then: listing},
	// winding ... stops when tight => ./clock_test.js:6:11
	{In: erring | console.Between, Line: console.Re(`^(.*) => (.+):(\d+):\d+$`), If: (*reader).underErrors,
		Then: erring, Do: (*reader).section},
	// ./bell_test.js (uncaught error)
	{In: erring | console.Between, Line: console.Re(`^(\S.*) \(uncaught error\)$`), If: (*reader).underErrors,
		Then: erring, Do: (*reader).uncaught},

	// FAILED | 2 passed (1 step) | 2 failed (1 step) | 1 ignored (344ms)
	{In: running | listing | printing, Line: console.Re(`^(ok|FAILED) \| ` + counters), If: (*reader).ownLine,
		Sniff: format.Strong, Then: console.Summed, Do: (*reader).summary},
	// Early versions: test result: ok. 2 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out (31ms)
	{In: running | listing, Line: console.Re(`^test result: (ok|FAILED)\. ` + counters),
		Then: console.Summed, Do: (*reader).summary},
	// error: Test failed because the "only" option was used
	{In: console.Summed, Line: console.Re(`^error: (.+)`), If: (*reader).endsGreenRun,
		Do: func(r *reader, m console.Match) { r.Error(result.RunError{Message: m[1]}) }},
	{Line: fatal, Sniff: format.Weak, Do: func(r *reader, m console.Match) {
		r.Error(result.RunError{Message: m[1]})
		r.Ending.Complete, r.Ending.Part = true, true
		r.Close()
	}},
}

var (
	errorsBanner = console.Re(`^ ERRORS ?$`)
	plan         = console.Re(`^running (\d+) tests? from (\S.*\.\w+(?:[$#?]\S*)?|\w+://\S+)$`)
	retrying     = console.Re(`^(?:` + origin + ` => )?(.*) \.\.\. retrying \(attempt \d+ failed\)(?: \((.*?)\)?)?$`)
	failedSteps  = console.Re(` failed \(\d+ steps?\)`)
	filteredOut  = console.Re(`\b[1-9]\d* filtered out`)
	// error: Type checking failed.
	fatal = console.Re(`^error: (Type checking failed\.|TS\d+ \[ERROR\]: .*|No test modules found|` +
		`Test failed because the "only" option was used|Promise resolution is still pending .*)$`)

	statuses = map[string]result.Status{
		"ok": result.Passed, "ignored": result.Skipped,
		"FAILED": result.Failed, "cancelled": result.Failed, "INCOMPLETE": result.Failed,
	}
	words = console.Words{
		"passed": result.Passed, "failed": result.Failed, "ignored": result.Skipped,
		"flaky": console.NoOutcome, "step": console.NoOutcome,
		"measured": console.NoOutcome, "filtered out": console.NoOutcome,
	}
)

func (r *reader) openOutput(m console.Match) {
	r.depth++
	r.unclosed = r.depth == 1 && m[1] == "" && r.Open == nil && r.suite != nil
}

func (r *reader) closeOutput(console.Match) {
	r.depth--
	if r.depth == 0 {
		r.State = running
	}
}

func (r *reader) outermost(console.Match) bool { return r.depth <= 1 }

func (r *reader) ownLine(console.Match) bool { return r.State != printing || r.unclosed }

func (r *reader) underErrors(console.Match) bool {
	return r.State == erring || r.errorsAt > 0 && r.Line.Number <= r.errorsAt+2
}

func (r *reader) sequential(console.Match) bool { return r.suite != nil }

func (r *reader) wasKilled(console.Match) bool {
	return r.State != running || r.left > 0 || r.parallel
}

func (r *reader) plan(m console.Match) {
	r.Settle()
	r.left, r.suite, r.depth, r.Ending.Announced = m.Int(1), []string{m[2]}, 0, true
}

func named(name string, suite []string) result.Test {
	return result.Test{Name: name, Suite: suite, File: suite[0]}
}

func (r *reader) start(m console.Match) {
	r.stepped = r.Open != nil && (r.stepped || m[1] != r.Open.Name)
	if r.Open == nil && r.left > 0 {
		r.Start(named(m[1], r.suite))
	}
}

func (r *reader) result(m console.Match) {
	if r.Open == nil {
		r.Open = r.Add(named(m[1], r.suite))
	}
	if m[1] == r.Open.Name {
		r.finish(m)
	}
}

// finish takes a name, an outcome and a time.
func (r *reader) finish(m console.Match) {
	r.left--
	r.conclude(r.Open, m, "")
	r.Finish(r.Open, r.Open.Status)
}

func (r *reader) retry(m console.Match) {
	if r.retried == nil {
		r.retried = map[string][]result.Test{}
	}
	attempt := result.Test{Name: m[2], Status: result.Failed, Span: r.Here()}
	attempt.Edit().Message = strings.TrimPrefix(m[3], "Uncaught ")
	r.retried[m[1]] = append(r.retried[m[1]], attempt)
}

// conclude takes the outcome and the time. file is the one that the line names, if any.
func (r *reader) conclude(test *console.Test, m console.Match, file string) {
	test.Status = statuses[m[2]]
	m.Time(test, 3, "")
	if m[2] == "cancelled" {
		test.Edit().RawStatus = m[2]
	}
	if attempts := r.retried[file]; len(attempts) > 0 && attempts[0].Name == test.Name {
		for i := range attempts {
			test.AddAttempt(&attempts[i])
		}
		test.Retries, test.Flaky = uint16(min(len(attempts), math.MaxUint16)), test.Status == result.Passed
		delete(r.retried, file)
	}
}

// parallelResult holds back what may be a step. The tests of one file run in turn, each after its steps.
func (r *reader) parallelResult(m console.Match) {
	file, test := m[1], console.Test{Test: named(m[2], []string{m[1]})}
	test.Span = r.Here()
	r.conclude(&test, m[1:], file)
	if !r.parallel {
		r.parallel, r.dotted = true, map[string][]result.Test{}
	}
	held := r.dotted[file]
	for len(held) > 0 && strings.HasPrefix(held[len(held)-1].Name, test.Name+stepSeparator) {
		held = held[:len(held)-1]
	}
	r.dotted[file] = append(held, test.Test)
	if !strings.Contains(test.Name, stepSeparator) {
		r.release(file)
	}
}

func (r *reader) release(file string) {
	for _, test := range r.dotted[file] {
		r.Add(test)
	}
	delete(r.dotted, file)
}

func (r *reader) summary(m console.Match) {
	// Deno says ok of a run that ended while a test still waited.
	if r.Open != nil {
		r.Open.MarkUnfinished()
	}
	r.Claim(r.Count(m[2], words))
	r.noSteps, r.filtered = !failedSteps.Matches(m[2]), filteredOut.Matches(m[2])
	switch {
	case r.Ending.Claim.Failed > 0:
	case m[1] == "FAILED":
		r.Error(result.RunError{Message: "Deno failed outside its tests"})
	case r.left > 0:
		r.Doubt(result.NotAllRan, fmt.Sprintf("%d of the tests of %s have no result", r.left, r.suite[0]))
	}
}

func (r *reader) endsGreenRun(console.Match) bool {
	return r.Line.Number <= int(r.Ending.Span.Last)+2 && r.Ending.Claim.Failed == 0
}

// mayLackError reports whether the output stops where Deno would say that "only" failed the run.
func (r *reader) mayLackError() bool {
	const nextWord = "error: " // of which a cut may leave a part
	stopsThere := r.Line.Number == int(r.Ending.Span.Last) || strings.HasPrefix(nextWord, r.Line.Text)
	green := r.Ending.Claim.Passed > 0 && r.endsGreenRun(nil) && !r.Erred()
	return r.filtered && green && stopsThere
}

func (r *reader) Closing() {
	if r.mayLackError() {
		r.Emit.At(r.Ending.Span).Doubt(result.NeedsExitZero, 0,
			`tests were filtered out, and the output stops where Deno would fail the run if "only" did that`)
	}
	for _, file := range slices.Sorted(maps.Keys(r.dotted)) {
		if !r.Ending.Complete { // they are more likely steps
			passed := func(test result.Test) bool { return test.Status != result.Failed }
			r.dotted[file] = slices.DeleteFunc(r.dotted[file], passed)
		}
		r.release(file)
	}
	if r.suite == nil && !r.parallel {
		r.Ending.Quiet = result.SetOf(result.Passed, result.Skipped)
	}
	if r.Erred() {
		r.Ending.Quiet |= result.SetOf(result.Failed) // an uncaught error counts as a failed test
	}
	r.explainAll()
}
