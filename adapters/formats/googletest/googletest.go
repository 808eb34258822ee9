// Package googletest reads the console of a googletest binary. A test prints between its RUN line
// and its result, so only a result that names the open test is real. The closing lists repeat
// those results, and add only the failures of suites' hooks.
package googletest

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// Format is the default printer, also with --gtest_brief.
var Format = console.Format(format.Format{
	Name: "googletest", About: "the console of googletest, also with --gtest_brief", Carries: result.Message,
}, rules)

const (
	listing console.State = console.First << iota
	testing               // between RUN and its result
	summing               // the total was read, and the passes come next
)

type reader struct {
	console.Run
	total, passed, skipped, disabled int
	skippedOutside                   result.Span // a skip in no test
}

const id = `(\S+)\.(\S+?)`

// googletest 1.12. Before 1.10 a suite is a "test case". --gtest_print_time=0 drops the times.
var rules = []console.Rule[*reader]{
	// [ RUN      ] Door.Opens
	{In: listing, Line: console.Re(`\[ RUN      \] ` + id + `$`), Sniff: format.Strong, Then: testing, Do: (*reader).start},
	// ding[       OK ] Door.Chimes (0 ms)
	// [  FAILED  ] Tower/Floor.IsServed/1, where GetParam() = "roof" (0 ms)
	{In: testing, Line: outcome, If: (*reader).namesOpenTest, Then: listing, Do: (*reader).finish},
	// [==========] Running 10 tests from 5 test suites.
	{In: listing, Line: console.Re(`\[==========\] Running \d+ tests? from \d+ test \w+\.$`), Sniff: format.Strong, Header: true, Then: listing},
	// A binary that crashed in a test, and the next.
	{In: testing, Line: console.Re(`^Running main\(\) from \S*g(?:test|mock)_main\.cc$`), Do: func(r *reader, _ console.Match) { r.Close() }},
	// [ DISABLED ] Door.DISABLED_Slams
	{In: listing, Line: console.Re(`\[ DISABLED \] ` + id + `$`), Do: func(r *reader, m console.Match) {
		r.Add(named(m[1], m[2], result.Skipped))
	}},
	// [==========] 10 tests from 5 test suites ran. (10 ms total)
	{In: listing, Line: console.Re(`\[==========\] (\d+) tests? from \d+ test \w+ ran\.`), Sniff: format.Weak, Then: summing,
		Do: func(r *reader, m console.Match) { r.total = m.Int(1); r.outside() }},
	// [  PASSED  ] 5 tests.
	{In: summing, Line: console.Re(`^\[  PASSED  \] (\d+) tests?\.$`), Then: console.Summed,
		Do: func(r *reader, m console.Match) { r.passed = m.Int(1); r.claim() }},
	// [  SKIPPED ] 1 test, listed below:
	{In: console.Summed, Line: console.Re(`^\[  SKIPPED \] (\d+) tests?[.,]`),
		Do: func(r *reader, m console.Match) { r.skipped = m.Int(1); r.claim() }},
	//   YOU HAVE 1 DISABLED TEST
	{In: console.Summed, Line: console.Re(`^ *YOU HAVE (\d+) DISABLED TESTS?$`),
		Do: func(r *reader, m console.Match) { r.disabled = m.Int(1); r.claim() }},
	// [  FAILED  ] 0 tests, listed below:
	{In: console.Summed, Line: console.Re(`^\[  FAILED  \] 0 tests, listed below:$`), Do: (*reader).failedOutside},
	// The closing list. In brief output a failure has no RUN line, and stands before the summary.
	{In: console.Summed, Line: console.Re(`^\[  (?:FAILED |SKIPPED) \] `), If: func(r *reader, m console.Match) bool {
		return !strings.HasSuffix(r.Line.Text, " ms)")
	}},
	{In: listing, Line: console.Re(`\[  (FAILED)  \] ` + id + `(?:, where .*?)?(?: \((\d+) ms\))?$`), Sniff: format.Weak, Then: listing,
		Do: func(r *reader, m console.Match) { r.Open = r.Add(named(m[2], m[3], result.Other)); r.finish(m) }},
	// lift_test.cc:7: Failure, which brief output opens with
	{Line: part, Sniff: format.Weak, Then: console.Banner, Keep: true},
	// [----------] 3 tests from Door (0 ms total)
	{In: listing, Line: console.Re(`\[----------\] `), Do: func(r *reader, _ console.Match) { r.outside() }},
}

var (
	outcome = console.Re(`\[ +(OK|FAILED|SKIPPED) +\] ` + id + `(?:, where .*?)?(?: \((\d+) ms\))?$`)
	// Microsoft's compiler makes it "lift_test.cc(7): error: Expected equality of these values:".
	part = console.Re(`(\S+:\d+|unknown file): (Failure|Skipped)$`)
	said = console.Re(`(?:(\S+?)[:(](\d+)\)?|unknown file): (?:Failure$|Skipped$|error: )`)

	statuses = map[string]result.Status{"OK": result.Passed, "FAILED": result.Failed, "SKIPPED": result.Skipped}
)

func named(suite, name string, status result.Status) result.Test {
	return result.Test{Name: name, Suite: []string{suite}, ID: suite + "." + name, Status: status}
}

func (r *reader) start(m console.Match) {
	r.outside()
	r.Start(named(m[1], m[2], result.Other))
}

func (r *reader) namesOpenTest(m console.Match) bool {
	return m[2] == r.Open.Suite[0] && m[3] == r.Open.Name
}

func (r *reader) finish(m console.Match) {
	test, status := r.Open, statuses[m[1]]
	m.Time(test, 4, "ms")
	if status != result.Passed {
		r.explain(test, status)
	}
	r.Finish(test, status)
}

// explain takes what googletest said of a test, from its first failure or skip on.
func (r *reader) explain(test *console.Test, status result.Status) {
	above := r.Above()
	_, text := console.CutAt(above.Text, said)
	if status == result.Skipped {
		_, text, _ = strings.Cut(text, "\n")
	}
	r.Explain(test, result.Shape{Message: text}, test.Span.Near(above.Span).Near(r.Here()))
}

// outside weighs what was said since the last result: it is a hook's or the environment's.
func (r *reader) outside() {
	above := r.Above()
	_, text := console.CutAt(above.Text, said)
	_, failure := console.CutAt(text, failed)
	if failure != "" {
		r.Error(result.RunError{Message: "a failure outside any test: " + firstWords(failure), Trace: failure, Span: above.Span})
	} else if text != "" {
		r.skippedOutside = above.Span
	}
}

var failed = console.Re(`(?:[:(]\d+\)?|unknown file): (?:Failure$|error: )`)

func firstWords(failure string) string {
	place, rest, _ := strings.Cut(failure, "\n")
	message, _, _ := strings.Cut(strings.TrimPrefix(rest, "Failed\n"), "\n")
	return strings.TrimSpace(strings.TrimSuffix(place, " Failure") + " " + message)
}

func (r *reader) failedOutside(console.Match) {
	if !r.Erred() {
		r.Error(result.RunError{Message: "googletest failed outside its tests"})
	}
}

// claim takes the failures to be whatever is left, since brief output does not count them.
func (r *reader) claim() {
	r.Claim(result.Counts{Passed: r.passed, Failed: max(0, r.total-r.passed-r.skipped), Skipped: r.skipped + r.disabled})
}

func (r *reader) Closing() {
	// Only some versions name disabled tests, and none those of a suite that is all disabled.
	r.Ending.Quiet = result.SetOf(result.Skipped)
	if !r.Ending.Announced {
		r.Ending.Quiet |= result.SetOf(result.Passed)
	}
	if r.State == testing || r.State == listing || r.State == console.Banner {
		r.stopped()
	}
	// After a skip in its global set-up, googletest runs no test, and counts all as passed.
	if r.Ending.Complete && r.skippedOutside.First > 0 && r.skipped == 0 {
		r.Emit.Doubt(result.NotAllRan, int(r.skippedOutside.First),
			"googletest skipped something that its summary does not count, so its tests may not have run")
	}
}

// stopped keeps what the last test or hook said before the output ended.
func (r *reader) stopped() {
	if r.State != testing {
		r.outside()
	} else if above := r.Above(); above.Text != "" {
		test := r.Tests[len(r.Tests)-1]
		r.Explain(test, result.Shape{Trace: above.Text}, test.Span.Near(above.Span))
	}
}
