// Package googletest reads the console of a googletest binary. A test prints between its RUN line
// and its result, so only a result that names the open test is real. The closing lists repeat
// those results. What googletest says outside a test is a hook's or an environment's.
package googletest

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is the default printer, also with --gtest_brief.
var Format = withRestarts(console.Format(format.Format{
	Name: "googletest", About: "the console of googletest, also with --gtest_brief",
}, rules))

const (
	listing   console.State = console.First << iota
	testing                 // between RUN and its result
	summing                 // the total was read, and the passes come next
	repeating               // the header of a further iteration comes next
)

type reader struct {
	console.Run
	iteration

	repeats bool
	earlier *result.Test // the open test in the iteration before
	last    *console.Test

	// Any result of the last test may prove to be its output, so its text is kept until googletest moves on.
	output     lines.Text
	outputSpan result.Span
	resultLine string // empty once the test is settled
}

// iteration is what --gtest_repeat counts afresh.
type iteration struct {
	total, passed, skipped, disabled int

	namedDisabled  int
	failedBefore   result.Counts // of tests that did not fail this time
	toList         int           // entries that the closing list still owes
	skippedOutside result.Span   // a skip in no test
}

// RegisterTest and name generators allow any name. A parameter can have line breaks, which part it from the time.
const (
	id    = `(.+?)\.(.+?)`
	notes = `(?:, where .*?)??(?: \((\d+) ms\))?$`
)

// googletest 1.12 and 1.18. Before 1.10 a suite is a "test case". --gtest_print_time=0 drops the times.
var rules = []console.Rule[*reader]{
	// ding[       OK ] Door.Chimes (0 ms)
	// [  FAILED  ] Tower/Floor.IsServed/1, where GetParam() = "roof" (0 ms)
	{In: testing, Line: outcome, If: (*reader).namesLastTest, Then: listing, Do: (*reader).finish},
	// [ RUN      ] Door.Opens
	{In: listing | repeating, Line: run, Sniff: format.Strong, Then: testing, Do: (*reader).start},
	// The result before was the test's own output.
	{In: listing, Line: outcome, If: (*reader).namesLastTest, Do: (*reader).finish},

	// Repeating all tests (iteration 2) . . .
	{In: console.Summed, Line: console.Re(`^Repeating all tests \(iteration (\d+)\) \. \. \.$`), Then: repeating,
		If: func(r *reader, m console.Match) bool { return m.Int(1) > 1 && r.Ending.Announced }, Do: (*reader).repeat},
	// [==========] Running 10 tests from 5 test suites.
	{In: repeating, Line: header, Then: listing},
	{In: listing, Line: header, Sniff: format.Strong, Header: true, Then: listing},
	// [ DISABLED ] Door.DISABLED_Slams
	{In: listing, Line: console.Re(`\[ DISABLED \] ` + id + `$`), Do: (*reader).disable},

	// [==========] 10 tests from 5 test suites ran. (10 ms total)
	{In: listing, Line: console.Re(`\[==========\] (\d+) tests? from \d+ test \w+ ran\.`), Sniff: format.Weak,
		Then: summing, Do: func(r *reader, m console.Match) { r.total = m.Int(1); r.outside() }},
	// [  PASSED  ] 5 tests.
	{In: summing, Line: console.Re(`^\[  PASSED  \] (\d+) tests?\.$`), Then: console.Summed,
		Do: func(r *reader, m console.Match) { r.passed = m.Int(1); r.claim() }},
	// [  SKIPPED ] 1 test, listed below:
	{In: console.Summed, Line: console.Re(`^\[  (SKIPPED|FAILED ) \] (\d+) tests?(?:\.|(, listed below:))$`),
		Do: (*reader).count},
	// [  FAILED  ] Door.Closes
	{In: console.Summed, Line: console.Re(`^\[  (SKIPPED|FAILED) +\] ` + id + `(?:, where .*)?$`), Do: (*reader).listed,
		If: func(r *reader, _ console.Match) bool { return r.toList > 0 }},
	//   YOU HAVE 1 DISABLED TEST
	{In: console.Summed, Line: console.Re(`^ *YOU HAVE (\d+) DISABLED TESTS?$`),
		Do: func(r *reader, m console.Match) { r.disabled = m.Int(1); r.claim() }},

	// In brief output a failure has no RUN line. Its test opens with "lift_test.cc:7: Failure".
	{In: listing, Line: console.Re(`\[  (FAILED)  \] (\S+?)\.(\S+?)` + notes), Sniff: format.Weak, Then: listing,
		Do: (*reader).failBriefly},
	{Line: said, Sniff: format.Weak, Then: console.Banner, Keep: true},
	// [----------] 3 tests from Door (0 ms total)
	{In: listing, Line: console.Re(`\[----------\] `), Do: func(r *reader, _ console.Match) { r.outside() }},
}

var (
	header  = console.Re(`\[==========\] Running \d+ tests? from \d+ test \w+\.$`)
	run     = console.Re(`\[ RUN      \] ` + id + `$`)
	outcome = console.Re(`\[ +(OK|FAILED|SKIPPED) +\] ` + id + notes)

	// Microsoft's compiler makes it "lift_test.cc(7): error: Expected equality of these values:".
	said   = console.Re(`(?::\d+|\(\d+\)|unknown file): (?:Failure|Skipped)$|\d\): error: |unknown file: error: `)
	failed = console.Re(`(?::\d+|unknown file): Failure$|\d\): error: |unknown file: error: `)
	// EXPECT_TRUE and EXPECT_THAT. EXPECT_EQ does not say which side is expected.
	values = console.Re(`(?m)^Value of: .*\n(?:  Actual: (.*)\nExpected: (.*)|Expected: (.*)\n  Actual: (.*))$`)

	statuses = map[string]result.Status{"OK": result.Passed, "FAILED": result.Failed, "SKIPPED": result.Skipped}
)

func named(suite, name string, status result.Status) result.Test {
	return result.Test{Name: name, Suite: []string{suite}, ID: suite + "." + name, Status: status}
}

func (r *reader) start(m console.Match) {
	r.outside()
	test := named(m[1], m[2], result.Other)
	if !r.repeats || r.Named(test.ID) == nil {
		r.last = r.Start(test)
		return
	}
	r.last = r.Named(test.ID)
	r.earlier = new(r.last.Test)
	r.last.Status, r.last.Detail, r.last.Span, r.last.Explained = result.Other, nil, r.Here(), false
}

func (r *reader) namesLastTest(m console.Match) bool {
	return r.last != nil && m[2] == r.last.Suite[0] && m[3] == r.last.Name
}

func (r *reader) finish(m console.Match) {
	above := r.Above()
	for _, text := range []string{r.resultLine, above.Text} {
		if text != "" {
			r.output.AddString(text)
		}
	}
	r.resultLine, r.outputSpan = m[0], r.outputSpan.Near(above.Span).Near(r.Here())
	m.Time(r.last, 4, "ms")
	r.Finish(r.last, statuses[m[1]])
}

// settle takes the last result of a test for its real one.
func (r *reader) settle() {
	if r.resultLine == "" {
		return
	}
	test, status := r.last, r.last.Status
	if status != result.Passed {
		r.Explain(test, shapeOf(r.output.String(), status), test.Span.Near(r.outputSpan))
	}
	if r.earlier != nil && r.earlier.Status == result.Failed {
		test.Test = *r.earlier
		r.failedBefore.Add(status, 1)
	}
	r.output.Reset()
	r.earlier, r.resultLine, r.outputSpan = nil, "", result.Span{}
}

func (r *reader) failBriefly(m console.Match) {
	r.settle()
	r.last = r.Add(named(m[2], m[3], result.Other))
	r.finish(m)
	r.settle()
	r.last = nil
}

// shapeOf takes what googletest said of a test, from its first failure or skip on.
func shapeOf(output string, status result.Status) result.Shape {
	if status == result.Skipped {
		_, text := console.CutAt(output, said)
		_, reason, _ := strings.Cut(text, "\n")
		return result.Shape{Message: reason}
	}
	_, text := console.CutAt(output, failed)
	shape := result.Shape{Message: text}
	_, rest, _ := strings.Cut(text, "\n")
	// With several failures, no one pair of values is the test's.
	if _, second := console.CutAt(rest, failed); second == "" {
		if stated := values.Find(strings.Replace(text, "error: Value of", "\nValue of", 1)); stated != nil {
			shape.Expected, shape.Actual = stated[2]+stated[3], stated[1]+stated[4]
		}
	}
	return shape
}

func (r *reader) disable(m console.Match) {
	r.outside()
	r.namedDisabled++
	if !r.repeats {
		r.Add(named(m[1], m[2], result.Skipped))
	}
}

// repeat goes on with the same tests. Each counts once, and keeps its first failure, as the exit code does.
func (r *reader) repeat(console.Match) {
	r.weighSkip()
	r.repeats, r.iteration, r.last = true, iteration{}, nil
	r.Ending.Complete, r.Ending.Stated, r.Ending.Span = false, 0, result.Span{}
}

// outside weighs what was said since the last result.
func (r *reader) outside() {
	r.settle()
	above := r.Above()
	_, text := console.CutAt(above.Text, said)
	_, failure := console.CutAt(text, failed)
	if failure != "" {
		message := "a failure outside any test: " + firstWords(failure)
		r.Error(result.RunError{Message: message, Trace: failure, Span: above.Span})
	} else if text != "" {
		r.skippedOutside = above.Span
	}
}

func firstWords(failure string) string {
	place, rest, _ := strings.Cut(failure, "\n")
	message, _, _ := strings.Cut(strings.TrimPrefix(rest, "Failed\n"), "\n")
	return strings.TrimSpace(strings.TrimSuffix(place, " Failure") + " " + message)
}

func (r *reader) count(m console.Match) {
	if m[3] != "" {
		r.toList = m.Int(2)
	}
	if m[1] == "SKIPPED" {
		r.skipped = m.Int(2)
		r.claim()
	} else if m.Int(2) == 0 && !r.Erred() {
		r.Error(result.RunError{Message: "googletest failed outside its tests"})
	}
}

// listed names the tests whose results the tail of a log lacks.
func (r *reader) listed(m console.Match) {
	r.toList--
	if !r.Ending.Announced {
		r.Listed(named(m[2], m[3], result.Other), statuses[m[1]])
	}
}

// claim takes the failures to be whatever is left, since brief output does not count them.
func (r *reader) claim() {
	before := r.failedBefore
	r.Claim(result.Counts{
		Passed: max(0, r.passed-before.Passed),
		Failed: max(0, r.total-r.passed-r.skipped) + before.Passed + before.Skipped,
		// A shard names the disabled tests of other shards too.
		Skipped: max(0, r.skipped-before.Skipped) + max(r.disabled, r.namedDisabled),
	})
}

func (r *reader) Closing() {
	// Only some versions name disabled tests, and none those of a suite that is all disabled.
	if r.disabled > 0 {
		r.Ending.Quiet = result.SetOf(result.Skipped)
	}
	if !r.Ending.Announced {
		r.Ending.Quiet = result.AllStatuses
	}
	if r.State&(listing|console.Banner) != 0 {
		r.outside()
	} else if above := r.Above(); r.State == testing && above.Text != "" {
		r.Explain(r.last, result.Shape{Trace: above.Text}, r.last.Span.Near(above.Span))
	}
	r.weighSkip()
}

// weighSkip knows that after a skip in its global set-up googletest runs no test, and counts all as passed.
func (r *reader) weighSkip() {
	if r.Ending.Complete && r.skippedOutside.First > 0 && r.skipped == 0 && r.Tally().Passed == 0 {
		r.Emit.Doubt(result.NotAllRan, int(r.skippedOutside.First),
			"googletest skipped something that its summary does not count, so its tests may not have run")
	}
}
