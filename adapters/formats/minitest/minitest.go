// Package minitest reads the console of Ruby's minitest, and of Rails, which prints each failure at once.
// The dots name no test. Under --verbose a test's output stands between its name and its mark, and
// parallel tests print their names in a row, so the sections and the totals have the last word.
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
	verbose     bool            // a mark was seen; a name alone may be a print
	parallel    bool            // a mark may be that of any test that has started
	suspect     []*console.Test // named at the start of a line while another test ran, as a print could be
	overtaken   bool            // the last of those is the test before the open one
	interrupted result.Span
	failedFast  bool // Rails has shown a failure, after which --fail-fast interrupts

	opening  section   // as far as its first line tells
	sections []section // of one test; under Rails, until its command shows them to be no test's output
}

// section is the text of one failure or skip.
type section struct {
	kind     string
	numbered bool
	test     result.Test
	shape    result.Shape
	span     result.Span
}

// minitest 5.17 and 6.0, and Rails 6 and 7.
var rules = []console.Rule[*reader]{
	// LockTest#test_drains [test/canal_test.rb:9]:
	{In: running | reporting, Line: heading, If: (*reader).isHeaded, Do: (*reader).section},
	// Barge::#load#test_0001_keeps weight = cargo + hull = 0.00 s = .
	{In: running, Line: console.Re(`^(\S.*?)#(test_.*) = ` + mark), If: namesOne, Do: (*reader).startAndMark},
	// BasinTest#test_drains = warning: low water
	{In: running, Line: console.Re(`^(\S.*?)#(test_.*?) =(?: |$)`), Do: (*reader).start, Rest: true},
	// The same two, of a name with a line break.
	{In: running | reporting, Line: console.Re(`^\S.*#test_`), If: (*reader).mayBreak,
		Do: func(r *reader, _ console.Match) { r.OpenName(r.Line.Text) }},
	{In: running, Line: console.Re(`^(.*?) = `), If: (*reader).endsName, Do: (*reader).startBroken, Rest: true},
	// 0.00 s = .
	{In: running, Line: marked, Do: (*reader).mark},

	// # Running:
	{In: running | reporting, Line: console.Re(`^# Running(?: tests)?:$`), Sniff: format.Strong, Header: true,
		Then: running},
	// It is on stderr, so on a pipe it can come before the header. Old versions exit 0 after it.
	{In: running, Line: interrupt, Do: (*reader).interrupt},
	{Line: interrupt, Sniff: format.Weak, Then: console.Banner, Do: (*reader).interrupt},
	// Finished in 0.012239s, 653.6666 runs/s, 490.2499 assertions/s.
	{In: running, Line: console.Re(`^(?:Finished|Fabulous run)(?: tests)? in [\d.]+s, [\d.]+ (?:runs|tests)/s`),
		Sniff: format.Weak, If: (*reader).mayFinish, Then: reporting,
		Do: func(r *reader, _ console.Match) { r.sections = nil }},
	//   2) Failure:
	{In: running | reporting, Line: console.Re(`^( *\d+\) )?(Failure|Error|Skipped|Warning):$`), Do: (*reader).head},
	// bin/rails test test/models/lock_test.rb:8
	{In: running, Line: console.Re(`^\S.*test \S+:-?\d+$`), If: (*reader).isApart,
		Do: (*reader).confirm},
	// 8 runs, 6 assertions, 2 failures, 1 errors, 2 skips
	{In: reporting, Line: totals, Sniff: format.Weak, If: (*reader).sumsUp, Then: console.Summed,
		Do: (*reader).summary},

	{In: running | reporting, If: (*reader).InName, Do: (*reader).extendName},
}

// minitest/pride has a star for a dot.
const mark = `(\d+\.\d\d) s = ([.*FESW])$`

var (
	heading   = console.Re(`(?s)^(.+?)#(test_.*?|[^#]*?)(?: \[([^\[\]]*):(-?\d+)\])?:$`)
	interrupt = console.Re(`Interrupted\. Exiting\.\.\.$`)
	totals    = console.Re(`^(\d+) (?:runs|tests), \d+ assertions, ` +
		`(\d+ failures, \d+ errors, .*\d+ skips(?:, \d+ warnings)?)$`)
	marked = console.Re(mark)
	inARow = console.Re(` = \S[^=]*#test_`)

	marks = map[string]result.Status{
		".": result.Passed, "*": result.Passed, "S": result.Skipped,
		"F": result.Failed, "E": result.Failed, "W": result.Failed,
	}
	// Under -Werror, warnings are counted apart and fail their tests.
	words = console.Words{
		"failure": result.Failed, "error": result.Failed, "warning": result.Failed, "skip": result.Skipped,
	}
	frame = console.Re(`^ {4}\S.*:\d+(?::in .*)?$`)
	// Expected: 0
	//   Actual: 2
	values = console.Re(`(?m)^Expected: (.*)\n  Actual: (.*)\z`)
)

func named(m console.Match) result.Test {
	return result.Test{Name: m[2], Suite: []string{m[1]}, ID: m[0][:len(m[1])+1+len(m[2])]}
}

func namesOne(_ *reader, m console.Match) bool { return !inARow.Matches(m[2]) }

func (r *reader) isUnmarked() bool { return r.Open != nil && r.Open.Status == result.Other }

func (r *reader) start(m console.Match) {
	overlaps := r.isUnmarked()
	glued := overlaps && int(r.Open.Span.Last) == r.Line.Number
	r.parallel, r.overtaken, r.sections = r.parallel || glued, false, nil
	r.CloseName()
	r.Start(named(m))
	if overlaps && !glued {
		r.suspect = append(r.suspect, r.Open)
	}
}

func (r *reader) startAndMark(m console.Match) {
	earlier := r.Open
	r.start(m)
	r.mark(m[2:])
	// Rails prints the whole line after the test, so what came before it was the print.
	if last := len(r.suspect) - 1; last >= 0 && r.suspect[last] == r.Open {
		r.suspect[last], r.overtaken = earlier, true
	}
}

func (r *reader) mark(m console.Match) {
	if r.Open != nil {
		// A mark for the earlier name after all: the whole line was the print.
		if r.overtaken {
			r.suspect[len(r.suspect)-1], r.overtaken = r.Open, false
		}
		r.verbose = true
		m.Time(r.Open, 1, "s")
		r.Mark(marks[m[2]])
	}
}

func (r *reader) mayBreak(m console.Match) bool {
	return r.isHeaded(m) || r.State == running && !r.isUnmarked() && len(r.sections) == 0
}

// namesSection reports whether the open name began right under the first line of a section.
func (r *reader) namesSection() bool {
	_, span := r.NameSoFar()
	return r.opening.span.Last == span.First-1
}

func (r *reader) endsName(m console.Match) bool {
	return r.InName(m) && !r.namesSection() && marked.Matches(r.Line.Text)
}

func (r *reader) startBroken(m console.Match) {
	start, span := r.NameSoFar()
	id := start + "\n" + m[1]
	class, name, _ := strings.Cut(id, "#test_")
	r.start(console.Match{id, class, "test_" + name})
	r.Open.Span.First = span.First
}

func (r *reader) extendName(m console.Match) {
	r.ExtendName(m)
	name, _ := r.NameSoFar()
	if whole := heading.Find(name); whole != nil && r.namesSection() {
		r.CloseName()
		r.section(whole)
	}
}

func (r *reader) interrupt(console.Match) { r.interrupted = r.Here() }

// mayFinish is false inside a test, which has printed a summary.
func (r *reader) mayFinish(console.Match) bool {
	inTest := r.verbose && !r.parallel && r.isUnmarked()
	return !inTest || r.interrupted.First > 0 || r.Above().Text == ""
}

func (r *reader) head(m console.Match) {
	r.opening = section{kind: m[2], numbered: m[1] != "", span: r.Here()}
}

func (r *reader) isHeaded(console.Match) bool {
	return r.opening.kind != "" && int(r.opening.span.Last) == r.Line.Number-1
}

func (r *reader) section(m console.Match) {
	found, atOnce := r.opening, r.State == running
	found.test, found.span = named(m), found.span.Near(r.Here())
	r.Below(func(block console.Block) {
		found.shape, found.span = shapeOf(block.Text, m), found.span.Near(block.Span)
		// A test has a further section, with no number, for what its teardown raised.
		if len(r.sections) > 0 && (found.numbered || found.test.ID != r.sections[0].test.ID) {
			if !atOnce {
				r.record()
			}
			r.sections = nil
		}
		r.sections = append(r.sections, found)
	})
}

func (r *reader) isApart(console.Match) bool { return int(r.Above().Span.Last) < r.Line.Number-1 }

func (r *reader) confirm(console.Match) {
	r.failedFast = r.failedFast || len(r.sections) > 0
	r.record()
}

// record gives the sections to their test. The first decides its status, as it does in the totals.
func (r *reader) record() {
	if len(r.sections) == 0 {
		return
	}
	first, status := r.sections[0], result.Failed
	if first.kind == "Skipped" {
		status = result.Skipped
	}
	r.Settle()
	first.test.Status, first.test.Span = status, first.span
	var test *console.Test
	if r.verbose {
		test = r.Listed(first.test, status)
	} else {
		test = r.Add(first.test)
	}
	if first.kind == "Error" {
		test.Edit().RawStatus = "error"
	}
	for _, one := range r.sections {
		r.Explain(test, one.shape, one.span)
	}
	r.sections = r.sections[:0]
}

func shapeOf(text string, heading console.Match) result.Shape {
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

// sumsUp is false for a green summary in the message of a failure.
func (r *reader) sumsUp(m console.Match) bool {
	inFailure := r.State == reporting && (r.opening.kind == "Failure" || r.opening.kind == "Error")
	inMessage := inFailure && r.opening.numbered && !r.isApart(m)
	return !inMessage || !strings.HasPrefix(m[2], "0 failures, 0 errors")
}

func (r *reader) summary(m console.Match) {
	r.record()
	r.ClaimOutOf(m.Int(1), r.Count(m[2], words))
	r.SectionsDecide()
	if !r.verbose && r.interrupted.First == 0 {
		r.Drop(isUnexplained)
	} else if len(r.Tests)-len(r.suspect) == m.Int(1) {
		r.drop(r.suspect)
	}
	// Under --verbose each failure and skip has a section, so the totals can tell that the rest passed.
	if r.parallel || len(r.suspect) > 0 {
		for _, test := range r.Tests {
			if r.parallel {
				test.Timed, test.Duration = false, 0
			}
			if !test.Explained {
				test.Status = result.Other
			}
		}
	}
	r.Deduce()
}

func isUnexplained(test *console.Test) bool { return !test.Explained }

func (r *reader) drop(tests []*console.Test) {
	dropped := map[*console.Test]bool{}
	for _, test := range tests {
		dropped[test] = true
	}
	r.Drop(func(test *console.Test) bool { return dropped[test] })
}

func (r *reader) Closing() {
	if r.State == reporting {
		r.record()
	}
	if !r.verbose {
		r.Ending.Quiet = result.SetOf(result.Passed, result.Skipped)
	}
	if !r.Ending.Announced {
		r.Ending.Quiet = result.AllStatuses
	}
	if r.parallel && !r.Ending.Complete {
		r.forgetMarks()
	}
	if r.interrupted.First > 0 && !r.failedFast {
		r.Emit.Doubt(result.Interrupted, int(r.interrupted.First), "minitest was interrupted")
		if last := len(r.Tests) - 1; last >= 0 && r.Tests[last].Status == result.Other {
			r.Tests[last].MarkUnfinished()
		}
	}
}

// forgetMarks is for a parallel run with no totals, where only a section tells whose a mark was.
func (r *reader) forgetMarks() {
	failures := r.Tally().Failed
	r.Drop(isUnexplained)
	if failures > 0 && r.Tally().Failed == 0 {
		r.Error(result.RunError{Message: "one of the parallel tests failed, and no section names it"})
	}
}
