// Package ctest reads the console of CTest. A test is a whole program, known by its number. What it
// printed is text, even if that is a run of googletest or of CTest itself: it follows a failed
// result under --output-on-failure, and has the test's number before each line under --verbose.
package ctest

import (
	"cmp"
	"fmt"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is the console of ctest, with any of its flags.
var Format = console.Format(format.Format{
	Name: "ctest", About: "the console of CTest, also with -j, -V, --progress and --repeat",
}, rules)

const (
	running console.State = console.First << iota
	echoing               // after a failure, whose output may follow
	nested                // that output is a run of CTest

	testing = running | echoing
)

// counter is the "3/10" before a result.
type counter struct{ done, total int }

func (c counter) next() counter { return counter{c.done + 1, c.total} }

type reader struct {
	console.Run
	numbered     map[int]*console.Test
	printed      map[int]*lines.Text // under --verbose, by the tests that run
	outer, inner counter
	progress     bool // --progress on a terminal, which prints no result for a pass or a skip

	list             result.Status // of the closing list that is being read
	listedFailures   map[*console.Test]bool
	outOf, failures  int // as the summary states them
	skips, disableds int
}

// CTest 3.25 and 4.4.
var rules = []console.Rule[*reader]{
	// 2: what the test printed
	{In: testing, Line: console.Re(`^(\d+): ?(.*)$`), If: (*reader).isVerbose, Do: (*reader).print},
	// Test project /home/dev/project/build
	{In: echoing | nested, Line: header, If: (*reader).isElsewhere, Then: nested, Keep: true,
		Do: func(r *reader, _ console.Match) { r.inner = counter{} }},
	{In: testing | nested, Line: header, Sniff: format.Strong, Header: true, Then: running,
		Do: func(r *reader, m console.Match) { r.Ending.Scope = strings.Clone(m[1]) }},
	{In: nested, Line: anyOutcome, If: (*reader).isInner, Keep: true,
		Do: func(r *reader, m console.Match) { r.inner = cmp.Or(counterOf(m), r.inner) }},
	{In: nested, Line: console.Re(`^\d+% tests passed|^No tests were found!!!$`), Then: echoing, Keep: true},

	//       Start  3: alarm bell rings
	{In: testing, Line: console.Re(`^ +Start +(\d+): (.+)$`), Then: running, Do: (*reader).start},
	//  1/10 Test  #1: panel ............................   Passed    0.03 sec
	{In: testing | nested, Line: outcome(`   Passed`), Sniff: format.Strong, If: (*reader).fits, Do: (*reader).finish},
	//  2/10 Test  #2: door.unit ........................***Failed    0.04 sec
	{In: testing | nested, Line: outcome(`\*\*\*Failed.*?`), Sniff: format.Strong, If: (*reader).fits,
		Do: (*reader).finish},
	//       Test  #9: drops ............................Subprocess aborted***Exception:   0.00 sec
	{In: testing | nested, Line: anyOutcome, If: (*reader).fits, Do: (*reader).finish},
	// 3/4 Test #11: first_try
	{In: testing, Line: console.Re(`^ *(\d+)/(\d+) Test +#(\d+): (.+)$`), If: (*reader).isProgress, Then: running,
		Do: (*reader).advance},
	// test 2
	{In: testing, Line: console.Re(`^test \d+$`),
		If: func(r *reader, _ console.Match) bool { return r.printed != nil }},

	// 44% tests passed, 5 tests failed out of 9
	// 100% tests passed out of 3
	{In: testing, Line: console.Re(`^\d+% tests passed(?:, (\d+) tests? failed)? out of (\d+)$`), Sniff: format.Weak,
		If: (*reader).sumsUp, Then: console.Summed, Do: (*reader).summary},
	{In: running, Line: console.Re(`^No tests were found!!!$`), Sniff: format.Weak, Then: console.Summed,
		Do: func(r *reader, _ console.Match) { r.claim() }},
	// The end of ctest -N, which only lists.
	{In: running, Line: console.Re(`^Total Tests: \d+$`), Then: console.Summed,
		Do: func(r *reader, _ console.Match) { r.claim() }},
	{In: console.Summed, Line: console.Re(`^The following tests (did not run|FAILED):$`),
		Do: func(r *reader, m console.Match) { r.list = lists[m[1]] }},
	// 	  3 - clay.setup (Failed)                               slow wet
	{In: console.Summed, Line: console.Re(`^\s+(\d+) - (.*) \(([^()]+)\)(?: +\S.*)?$`), Do: (*reader).listed,
		If: func(r *reader, _ console.Match) bool { return r.list != result.Other }},
	{In: console.Summed, Line: console.Re(`^Errors while running CTest$`), Do: (*reader).erred},
}

// outcome is the pattern of a result. Under --progress it can be glued to the line that announced the test.
func outcome(word string) console.Pattern {
	return console.Re(`^(?: *\d+/\d+ Test +#\d+: .*?)? *(?:(\d+)/(\d+))? (?:Test|MemCheck) +#(\d+): (.*?)( ?)\.{3,}(` +
		word + `)(?: *(\d+\.\d\d) sec)?$`)
}

var (
	header     = console.Re(`^(?:Test project|Memory check project) ((?:/|[A-Za-z]:).*)$`)
	anyOutcome = outcome(`   Passed|\*\*\*.*?|[A-Z][\w ]*?(?:\*\*\*Exception:)?`)
	// A reason can go on below its result, and then ends in the time: "clear\n]  0.00 sec".
	restOfReason = console.Re(`(?s)^(.*?) +(\d+\.\d\d) sec(?:\n(.*))?$`)

	lists = map[string]result.Status{"did not run": result.Skipped, "FAILED": result.Failed}
)

const disabled = "Disabled"

func counterOf(m console.Match) counter { return counter{m.Int(1), m.Int(2)} }

// isElsewhere tells a failed test's own run of CTest from the same run started again.
func (r *reader) isElsewhere(m console.Match) bool { return m[1] != r.Ending.Scope }

// isInner is false where the outer run goes on, though the inner never reached its summary.
func (r *reader) isInner(m console.Match) bool {
	return counterOf(m) != r.outer.next() || counterOf(m) == r.inner.next()
}

// fits tells a result from one that a failed test printed.
func (r *reader) fits(m console.Match) bool {
	stated := counterOf(m)
	if r.State&(echoing|nested) == 0 {
		return true
	}
	if stated.total == 0 {
		test := r.numbered[m.Int(3)]
		return test != nil && test.Status == result.Other && test.Name == m[4]
	}
	return r.outer.total == 0 || stated.total == r.outer.total && (stated.done > r.outer.done || r.progress)
}

func (r *reader) isProgress(m console.Match) bool {
	return r.outer.total == 0 || m.Int(2) == r.outer.total && !anyOutcome.Matches(m[0])
}

func (r *reader) isVerbose(m console.Match) bool {
	return r.printed[m.Int(1)] != nil || r.State == running && strings.HasPrefix(m[2], "Test command: ")
}

func (r *reader) print(m console.Match) {
	if r.printed == nil {
		r.printed = map[int]*lines.Text{}
	}
	// CTest's own lines come first, and end with the timeout.
	if r.printed[m.Int(1)] == nil || strings.HasPrefix(m[2], "Test timeout computed to be: ") {
		r.printed[m.Int(1)] = &lines.Text{}
	} else {
		r.printed[m.Int(1)].AddString(m[2])
	}
}

// test returns the test of a number, which this line may be the first to name.
func (r *reader) test(number int, name string) *console.Test {
	if r.numbered == nil {
		r.numbered = map[int]*console.Test{}
	}
	if r.numbered[number] == nil {
		r.numbered[number] = r.Start(result.Test{Name: strings.Clone(name)})
	}
	return r.numbered[number]
}

func (r *reader) start(m console.Match) {
	if test := r.test(m.Int(1), m[2]); test.Name == m[2] {
		repeat(test)
	}
}

func (r *reader) advance(m console.Match) {
	r.progress, r.outer.total = true, m.Int(2)
	r.test(m.Int(3), m[4])
}

func repeat(test *console.Test) {
	if test.Status != result.Other {
		test.Retry()
		test.Span = result.Span{}
	}
}

func (r *reader) finish(m console.Match) {
	test, word := r.test(m.Int(3), m[4]), strings.TrimSpace(strings.Replace(m[6], "***", " ", 1))
	repeat(test)
	r.progress = r.progress || m[5] == ""
	if r.progress {
		test.Name = m[4] // an error message can be glued to the name that announced it
	}
	r.State, r.outer = running, cmp.Or(counterOf(m), r.outer)
	m.Time(test, 7, "s")
	printed := r.printed[m.Int(3)]
	delete(r.printed, m.Int(3))

	switch word {
	case "Passed":
		test.Span = r.Here().With(test.Span)
		r.Finish(test, result.Passed)
	case "Skipped":
		r.skip(test, word)
	case "Not Run (Disabled)":
		r.skip(test, disabled)
	case "Not Run":
		r.Finish(test, result.Failed)
		r.Explain(test, result.Shape{Message: word, Trace: r.Above().Text}, r.Here())
	default:
		r.State = echoing
		r.fail(test, strings.TrimSuffix(word, " Exception:"), printed)
	}
}

func (r *reader) skip(test *console.Test, word string) {
	if word == disabled {
		r.disableds++
		test.Edit().RawStatus = "disabled"
	} else {
		r.skips++
	}
	r.Finish(test, result.Skipped)
}

func (r *reader) fail(test *console.Test, reason string, printed *lines.Text) {
	r.Finish(test, result.Failed)
	line := r.Here()
	r.Below(func(block console.Block) {
		shape := result.Shape{Message: reason, Trace: block.Text}
		if !test.Timed {
			if rest := restOfReason.Find(block.Text); rest != nil {
				shape.Message, shape.Trace = reason+"\n"+rest[1], rest[3]
				rest.Time(test, 2, "s")
			}
		}
		if printed != nil {
			shape.Trace = strings.TrimRight(printed.String(), "\n")
		}
		r.Explain(test, shape, test.Span.Near(line).Near(block.Span))
	})
}

// sumsUp tells the summary from one that a failed test printed.
func (r *reader) sumsUp(m console.Match) bool {
	return r.State != echoing || m.Int(1) > 0 && m.Int(2) >= r.outer.done-r.disableds
}

func (r *reader) summary(m console.Match) {
	r.failures, r.outOf = m.Int(1), m.Int(2)
	r.claim()
}

// claim undoes CTest's sums, which count a skipped test as passed and a disabled one not at all.
func (r *reader) claim() {
	r.ClaimOutOf(r.outOf+r.disableds, result.Counts{Failed: r.failures, Skipped: r.skips + r.disableds})
}

// listed adds what no result told, as in the tail of a log or under --progress.
func (r *reader) listed(m console.Match) {
	test := r.test(m.Int(1), m[2])
	if r.list == result.Failed {
		if r.listedFailures == nil {
			r.listedFailures = map[*console.Test]bool{}
		}
		r.listedFailures[test] = true
	}
	switch {
	case test.Status != result.Other:
	case r.list == result.Skipped:
		r.skip(test, m[3])
		r.claim()
	default:
		r.Finish(test, result.Failed)
		r.Explain(test, result.Shape{Message: m[3]}, r.Here())
	}
}

func (r *reader) erred(console.Match) {
	r.list = result.Other
	if r.failures == 0 {
		r.Error(result.RunError{Message: "CTest failed outside its tests"})
	}
}

func (r *reader) Closing() {
	if r.progress && r.Ending.Complete {
		r.passTheRest()
	}
	// With a summary, such a start was a failed test's output. Under --progress it may have ended unseen.
	if r.progress || r.Ending.Complete && r.failures > 0 {
		r.Drop(func(test *console.Test) bool { return test.Status == result.Other })
	}
	if r.progress {
		r.Ending.Quiet = result.SetOf(result.Passed)
	}
	if !r.Ending.Announced {
		r.Ending.Quiet = result.AllStatuses
	}
	left := r.outer.total - r.outOf - r.disableds
	r.Ending.RanAll = r.Ending.Complete && r.outer.total > 0 && left == 0
	// --stop-on-failure explains itself, but --stop-time leaves a green summary.
	if r.Ending.Complete && left > 0 && r.failures == 0 {
		r.Emit.Doubt(result.NotAllRan, int(r.Ending.Span.First), fmt.Sprintf("%d of the tests did not run", left))
	}
}

// passTheRest is for --progress, where the closing lists alone tell what did not pass in the end.
func (r *reader) passTheRest() {
	if len(r.listedFailures) != r.failures {
		return
	}
	for _, test := range r.Tests {
		if test.Status != result.Skipped && !r.listedFailures[test] {
			test.Retry()
			test.Status, test.Span = result.Passed, result.At(int(test.Span.First))
		}
	}
}
