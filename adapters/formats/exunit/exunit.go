// Package exunit reads the console of Elixir's ExUnit. Each failure has a numbered section at once.
// Only --trace names the other tests, once as they start and again with their time, and a failed
// test's line looks like a pass until a section follows. Before 1.17 a run has no header.
package exunit

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// Format is the default formatter.
var Format = console.Format(format.Format{
	Name: "exunit", About: "the console of ExUnit and mix test, also with --trace",
}, rules)

const (
	running    console.State = console.First << iota
	explaining               // in a section
	finished                 // the totals come next

	testing = running | explaining
)

type reader struct {
	console.Run
	headedAt int

	module   result.Test // the suite and file of the next test, under --trace
	firstOwn int         // the place of that module's first test
	traced   bool
	headless bool // the trace starts within a module

	unnamedFailures bool
	mayBePrinted    bool // the totals are green, and no "Finished" came before them
}

// Elixir 1.14 and 1.19, and the summary of 1.20.
var rules = []console.Rule[*reader]{
	{In: explaining, Line: console.Re(`^ {5}`), Keep: true},
	// Running ExUnit with seed: 0, max_cases: 4
	{In: testing | finished, Line: console.Re(`^Running ExUnit with seed: \d+`), Sniff: format.Strong, Header: true,
		Then: running, Do: func(r *reader, _ console.Match) { r.headedAt = r.Line.Number }},
	// Excluding tags: [:slow]
	{In: testing, Line: console.Re(`^Excluding tags: \[`), Sniff: format.Strong, Header: true, Then: running,
		If: func(r *reader, _ console.Match) bool { return r.headedAt == 0 }},

	// LiftTest [test/lift_test.exs]
	{In: console.Summed, Line: module, If: (*reader).wasPrinted, Then: running, Do: (*reader).enter},
	{In: testing, Line: module, Sniff: format.Strong, Then: running, Do: (*reader).enter},
	// Parameters: %{depth: 1}
	{In: running, Line: console.Re(`^Parameters: (%\{.*)$`), If: (*reader).opensModule,
		Do: func(r *reader, m console.Match) { r.module.Suite = []string{r.module.Suite[0], m[1]} }},
	//   * test goes up (0.01ms) [L#3]
	{In: testing | console.Between, Line: console.Re(`^  \* (.*) \((?:(\d+\.\d+)ms|(skipped|excluded))\) \[L#(\d+)\]$`),
		If: (*reader).isResult, Then: running, Do: (*reader).finish},
	//   * test goes up [L#3]ok, connected
	{In: testing, Line: console.Re(`^.*?  \* (.*?) \[L#(\d+)\]`), If: (*reader).isTracing, Then: running, Rest: true,
		Do: func(r *reader, m console.Match) { r.Start(r.traceOf(m[1], m.Int(2))) }},

	//   0) ShaftTest: failure on setup_all callback, all tests have been invalidated
	{In: console.Summed, Line: invalidated, If: (*reader).wasPrinted, Then: explaining, Do: (*reader).invalidate},
	{In: testing, Line: invalidated, Sniff: format.Strong, Then: explaining, Do: (*reader).invalidate},
	//   1) test doors close (slowly) (LiftTest)
	//      test/lift_test.exs:8
	{In: console.Summed, Line: title, If: (*reader).wasPrinted, Then: console.Between, Do: (*reader).entitle},
	{In: explaining, Line: title, Then: running, Do: (*reader).entitle},
	{In: running | console.Between, Line: title, Do: (*reader).entitle},
	{In: running, Line: console.Re(`^ {5}(\S.*\.exs):(\d+)$`), Sniff: format.Weak, If: (*reader).isTitled,
		Then: explaining, Do: (*reader).section},
	{In: running | console.Between, Line: console.Re(`^ {5}(\S.*\.ex):(\d+)$`), If: (*reader).isTitled,
		Then: explaining, Do: (*reader).section},

	// Finished in 0.02 seconds (0.00s async, 0.02s sync)
	{In: console.Summed, Line: times, If: (*reader).wasPrinted, Then: finished, Do: (*reader).takeBack},
	{In: testing, Line: times, Sniff: format.Strong, Then: finished},
	{In: testing, Line: console.Re(`^Finished in [\d.]+ seconds(?: \(.* on tests\))?$`), Then: finished},
	// After a SIGQUIT the totals so far follow, and the exit code is 0.
	{In: testing, Line: console.Re(`^Aborting test suite, (?:the following have not|showing results so far)`),
		Sniff: format.Strong, Then: finished,
		Do: func(r *reader, _ console.Match) { r.Doubt(result.Interrupted, "ExUnit aborted the run") }},
	// * test halts [test/pier_test.exs:6]
	{In: finished, Line: console.Re(`^\* (.*) \[(\S+):(\d+)\]$`), Do: (*reader).aborted},
	// == Compilation error in file test/lift_test.exs ==
	{In: testing, Line: console.Re(`^== Compilation error in file (\S+\.exs?) ==$`), Sniff: format.Strong,
		Do: func(r *reader, m console.Match) {
			r.Error(result.RunError{Message: "the file did not compile", File: m[1]})
			r.Close()
		}},

	// 2 doctests, 6 tests, 3 failures, 1 excluded, 1 invalid, 1 skipped
	// 2 doctests, 7 tests, 4 failures, 1 invalid, 1 skipped (1 excluded)
	{In: finished, Line: console.Re(`^((?:\d+ [a-z_ ]+, )*)` + failures), Do: (*reader).summary},
	// With no "Finished" before it, only ExUnit's own kinds of test tell it from other tools' summaries.
	{Line: console.Re(`^((?:\d+ (?:doctests?|propert(?:y|ies)|features?|tests?), )+)` + failures), Sniff: format.Weak,
		Do: (*reader).summary},
	// Result: 447/455 passed (53/54 doctests, 394/401 tests), 1 skipped
	// Failed: 7 tests, 1 doctest
	{In: finished, Line: console.Re(`^Result: (?:0 tests|(\d+)(?:/(\d+))? passed)(?: \(.*\))?((?:, \d+ [a-z]+)*)$`),
		Do: (*reader).result},
	{In: finished, Line: console.Re(`^Failed: \d+ `), Then: console.Summed},
	{In: console.Summed, Line: console.Re(`^Randomized with seed \d+$`),
		Do: func(r *reader, _ console.Match) { r.Close() }},

	{In: explaining, Line: console.Re(`\S`), Then: running},
	{In: running | console.Between, If: (*reader).InName, Do: (*reader).ExtendName},
}

const failures = `(\d+ failures?(?:, \d+ (?:excluded|invalid|skipped))*)(?: \((\d+) excluded\))?$`

var (
	module      = console.Re(`^([A-Z][\w.]*) \[(\S.*\.exs)\]$`)
	invalidated = console.Re(`^.*?\d+\) (\S+): failure on setup_all callback, all tests have been invalidated$`)
	title       = console.Re(`^.*?\d+\) ([a-z_]+ .*)$`)
	wholeTitle  = console.Re(`^(.*) \(([A-Z:][^\s()]*)\)(?: +Parameters: (%\{.*))?$`)
	times       = console.Re(`^Finished in [\d.]+ seconds \(.*s async, [\d.]+s sync\)$`)
	stack       = console.Re(`^(?:stacktrace:|The following output was logged:)$`)

	words = console.Words{
		"failure": result.Failed, "invalid": result.Failed, "skipped": result.Skipped, "excluded": result.Skipped,
	}
)

// wasPrinted knows a run with no header that goes on after a summary, which a test must then have printed.
func (r *reader) wasPrinted(console.Match) bool { return r.mayBePrinted }

func (r *reader) takeBack(console.Match) {
	if r.mayBePrinted {
		r.Ending, r.mayBePrinted = result.Ending{}, false
	}
}

func (r *reader) enter(m console.Match) {
	r.takeBack(m)
	r.module = result.Test{Suite: []string{m[1]}, File: m[2], Span: r.Here()}
	r.firstOwn, r.traced = len(r.Tests), true
}

func (r *reader) opensModule(console.Match) bool {
	return r.module.Suite != nil && int(r.module.Span.Last) == r.Line.Number-1
}

func (r *reader) isTracing(console.Match) bool { return r.traced }

// isResult tells a result from the start of a test whose name ends like one, which a carriage return follows.
func (r *reader) isResult(m console.Match) bool {
	if r.Open != nil && r.Open.Name == m[1] {
		return true
	}
	return (r.traced || !r.Ending.Announced) && !r.Line.Return && !strings.Contains(m[1], "[L#")
}

func (r *reader) traceOf(name string, line int) result.Test {
	return named(name, r.module.Suite, r.module.File, line)
}

func named(name string, suite []string, file string, line int) result.Test {
	test := result.Test{Name: name, Suite: suite, File: file, Line: int32(line)}
	if suite != nil {
		test.ID = name + " (" + suite[0] + ")"
		test.Name = test.ID[:len(name)]
	}
	return test
}

func (r *reader) finish(m console.Match) {
	r.headless, r.traced = r.headless || !r.traced, true
	test, status := r.Open, result.Passed
	if test == nil || test.Name != m[1] {
		test = r.Add(r.traceOf(m[1], m.Int(4)))
	}
	m.Time(test, 2, "ms")
	if m[3] != "" {
		status = result.Skipped
	}
	if m[3] == "excluded" {
		test.Edit().RawStatus = "excluded"
	}
	// It stays open, so that live views hear of it when no section has followed.
	r.Open = test
	r.Mark(status)
}

func (r *reader) entitle(m console.Match) {
	r.takeBack(m)
	r.OpenName(m[1])
}

// title takes a line break in a name for a space, as --trace prints it.
func (r *reader) title() (console.Match, result.Span) {
	name, span := r.NameSoFar()
	return wholeTitle.Find(strings.ReplaceAll(name, "\n", " ")), span.With(r.Here())
}

func (r *reader) isTitled(m console.Match) bool {
	if !r.InName(m) {
		return false
	}
	titled, _ := r.title()
	return titled != nil
}

func (r *reader) section(m console.Match) {
	titled, span := r.title()
	test := r.Open
	if test == nil || test.Name != titled[1] {
		suite := []string{titled[2]}
		if titled[3] != "" {
			suite = append(suite, titled[3])
		}
		test = r.Add(named(titled[1], suite, m[1], m.Int(2)))
	}
	r.Finish(test, result.Failed)
	r.Below(func(block console.Block) { r.Explain(test, shapeOf(block.Text), span.Near(block.Span).Near(test.Span)) })
}

func shapeOf(text string) result.Shape {
	message, trace := console.CutAt(console.Dedent(text), stack)
	if frames, found := strings.CutPrefix(trace, "stacktrace:\n"); found {
		trace = console.Dedent(frames)
	}
	return result.Shape{Message: message, Trace: trace}
}

// invalidate fails what seemed to pass in a module, as ExUnit does whether setup_all or its on_exit failed.
func (r *reader) invalidate(m console.Match) {
	r.takeBack(m)
	var tests []*console.Test
	for _, test := range r.Tests[r.firstOwn:] {
		if test.Status == result.Passed {
			test.Status, test.Edit().RawStatus = result.Failed, "invalid"
			tests = append(tests, test)
		}
	}
	r.firstOwn, r.unnamedFailures = len(r.Tests), !r.traced
	heading := r.Here()
	r.Below(func(block console.Block) {
		shape, span := shapeOf(block.Text), heading.Near(block.Span)
		for _, test := range tests {
			r.Explain(test, shape, span)
		}
		if tests == nil {
			cause, _, _ := strings.Cut(shape.Message, "\n")
			message := "setup_all failed in " + m[1] + ": " + cause
			r.Error(result.RunError{Message: message, Trace: console.Dedent(block.Text), Span: span})
		}
	})
}

func (r *reader) aborted(m console.Match) {
	if r.Open == nil || r.Open.Name != m[1] {
		r.Add(named(m[1], nil, m[2], m.Int(3)))
	}
}

func (r *reader) summary(m console.Match) {
	total := m.Int(3) // from 1.19 on, the excluded are in no other count
	for kind := range strings.SplitSeq(m[1], ", ") {
		number, _, _ := strings.Cut(kind, " ")
		total += console.Match{number}.Int(0)
	}
	counts := r.Count(m[2], words)
	counts.Skipped += m.Int(3)
	r.ClaimOutOf(total, counts)
	r.mayBePrinted = r.State != finished && counts.Failed == 0
	r.State = console.Summed
}

func (r *reader) result(m console.Match) {
	counts, failed := r.Count(m[3], words), max(0, m.Int(2)-m.Int(1))
	counts.Passed, counts.Failed = m.Int(1), counts.Failed+failed
	r.Claim(counts)
	if failed == 0 {
		r.State = console.Summed
	}
}

func (r *reader) Closing() {
	for _, test := range r.Tests {
		if test.Status == result.Other {
			test.MarkUnfinished()
		}
	}
	if !r.traced || r.headless {
		r.Ending.Quiet = result.SetOf(result.Passed, result.Skipped)
		if r.unnamedFailures || !r.Ending.Announced {
			r.Ending.Quiet = result.AllStatuses
		}
	}
	// Each app of an umbrella has a summary of its own.
	r.Ending.Part = len(r.Tests) == 0
}
