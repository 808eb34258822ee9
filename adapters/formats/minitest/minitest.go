// Package minitest reads the console of Ruby's minitest, and of Rails, which prints each failure at once.
// The dots name no test. Under --verbose a test's output stands between its name and its mark.
package minitest

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// Format is the default reporter.
var Format = console.Format(format.Format{
	Name: "minitest", About: "the console of minitest and Rails, also with --verbose", Carries: result.Message,
}, rules)

const (
	running console.State = console.First << iota
	reporting
)

type reader struct {
	console.Run
	verbose  bool
	kind     string // of the section that is opening
	headedAt result.Span
}

// minitest 5.17, and Rails 7.
var rules = []console.Rule[*reader]{
	// LockTest#test_drains [test/canal_test.rb:9]:
	{In: running | reporting, Line: console.Re(`^(.+?)#(test_.*?|[^#]*?)(?: \[([^\[\]]*):(\d+)\])?:$`), If: (*reader).headed, Do: (*reader).section},
	// Barge::#load#test_0001_keeps weight = cargo + hull = 0.00 s = .
	{In: running, Line: console.Re(`^(\S.*?)#(test_.*) = (\d+\.\d\d) s = ([.FESW])$`), If: namesOne, Do: func(r *reader, m console.Match) {
		r.start(m)
		r.mark(m[2:])
	}},
	// BasinTest#test_drains = warning: low water
	{In: running, Line: console.Re(`^(\S.*?)#(test_.*?) =(?: |$)`), Do: (*reader).start, Rest: true},
	// 0.00 s = .
	{In: running, Line: console.Re(`(\d+\.\d\d) s = ([.FESW])$`), Do: (*reader).mark},
	// # Running:
	{In: running | reporting, Line: console.Re(`^# Running(?: tests)?:$`), Sniff: format.Strong, Header: true, Then: running},
	// Finished in 0.012239s, 653.6666 runs/s, 490.2499 assertions/s.
	{In: running, Line: console.Re(`^(?:Finished|Fabulous run|Finished tests) in [\d.]+s, [\d.]+ (?:runs|tests)/s`), Sniff: format.Weak, Then: reporting},
	//   2) Failure:
	{In: reporting, Line: console.Re(`^ *\d+\) (Failure|Error|Skipped|Warning):$`), Do: (*reader).head},
	// Failure:
	{In: running | reporting, Line: console.Re(`^(Failure|Error|Skipped):$`), Do: (*reader).head},
	// bin/rails test test/models/lock_test.rb:8
	{In: running | reporting, Line: console.Re(`^(?:bin/)?(?:rails test|test) \S+:\d+$`)},
	// 8 runs, 6 assertions, 2 failures, 1 errors, 2 skips
	{In: reporting, Line: console.Re(`^(\d+) (?:runs|tests), \d+ assertions, (\d+ failures, \d+ errors, .*\d+ skips)$`), Sniff: format.Weak,
		Then: console.Summed, Do: (*reader).summary},
}

var (
	marks = map[string]result.Status{
		".": result.Passed, "F": result.Failed, "E": result.Failed, "W": result.Failed, "S": result.Skipped,
	}
	// Under -Werror, warnings are counted apart and fail their tests.
	words = console.Words{"failure": result.Failed, "error": result.Failed, "warning": result.Failed, "skip": result.Skipped}
	frame = console.Re(`^ {4}\S.*:\d+(?::in .*)?$`)
	// Expected: 0
	//   Actual: 2
	values = console.Re(`(?m)^Expected: (.*)\n  Actual: (.*)\z`)
)

func named(m console.Match) result.Test {
	return result.Test{Name: m[2], Suite: []string{m[1]}, ID: m[0][:len(m[1])+1+len(m[2])]}
}

// namesOne is false where parallel tests print their names in a row.
func namesOne(_ *reader, m console.Match) bool { return !strings.Contains(m[2], "#test_") }

func (r *reader) start(m console.Match) {
	r.verbose = true
	r.Start(named(m))
}

func (r *reader) mark(m console.Match) {
	if r.Open != nil {
		m.Time(r.Open, 1, "s")
		r.Mark(marks[m[2]])
	}
}

func (r *reader) head(m console.Match) { r.kind, r.headedAt = m[1], r.Here() }

func (r *reader) headed(console.Match) bool { return int(r.headedAt.Last) == r.Line.Number-1 }

func (r *reader) section(m console.Match) {
	status, span := result.Failed, r.headedAt.With(r.Here())
	if r.kind == "Skipped" {
		status = result.Skipped
	}
	r.Settle()
	test := r.Listed(named(m), status)
	if r.kind == "Error" {
		test.Edit().RawStatus = "error"
	}
	r.Below(func(block console.Block) { r.Explain(test, shape(block.Text, m), span.Near(block.Span)) })
}

func shape(text string, heading console.Match) result.Shape {
	message, trace := console.CutAt(text, frame)
	found := result.Shape{Message: message, Trace: console.Dedent(trace)}
	if trace == "" && heading[3] != "" && !strings.Contains(heading[3], "/lib/minitest/") {
		found.Trace = heading[3] + ":" + heading[4]
	}
	if stated := values.Find(message); stated != nil {
		found.Expected, found.Actual = stated[1], stated[2]
	}
	return found
}

func (r *reader) summary(m console.Match) {
	r.ClaimOutOf(m.Int(1), r.Count(m[2], words))
	if !r.verbose {
		r.Ending.Quiet = result.SetOf(result.Passed, result.Skipped)
	}
	r.SectionsDecide()
	r.Deduce()
}
