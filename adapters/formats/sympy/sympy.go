// Package sympy reads the console of SymPy's own runner, bin/test and bin/doctest. Under --verbose
// a test's mark is the last word before the next test. [OK] and [FAIL] speak of the whole file.
package sympy

import (
	"fmt"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/formats/unittest"
	"runparity/adapters/result"
)

// Format is the runner's only reporter.
var Format = console.Format(format.Format{
	Name: "sympy", About: "the console of SymPy's own runner", Carries: result.Message,
}, rules)

const (
	preamble console.State = console.First << iota
	inFile
	xpassed
	sections
	summing // the summary can wrap

	running = preamble | inFile | xpassed | sections
)

type reader struct {
	console.Run
	file      string
	verbose   bool
	collected int // what the files' lines announce
	ruled     int // the line of the last rule
	unloaded  int // exceptions in no test, as of a file that failed to import
	summary   string
}

// SymPy 1.0 to 1.14.
var rules = []console.Rule[*reader]{
	// ============================= test process starts ==============================
	{In: running, Line: console.Re(`^=+ (?:test process starts|(?:rst|txt) doctests start) =+$`), Sniff: format.Strong,
		Header: true, Then: preamble},
	// sympy/garden/tests/test_beds.py[8] ..F.
	{In: preamble | inFile, Line: console.Re(`^(\S+\.py)\[(\d+)\] ?`), Then: inFile, Do: (*reader).enter},
	// sympy/garden/tests/test_weeds.py[?]   Failed to import                   [FAIL]
	{In: preamble | inFile, Line: console.Re(`^\S+\[\?\] +Failed to import`), Then: preamble,
		Do: func(r *reader, _ console.Match) { r.Settle() }},
	// test_pond pond is not ok s
	// sympy.garden.beds.area ok
	{In: inFile, Line: console.Re(`^(test_\w*|sympy(?:\.\w+)+)(?: |$)`), If: (*reader).mayStart, Rest: true,
		Do: (*reader).start},
	// test_sum ok                                                               [FAIL]
	{In: inFile, Line: console.Re(`^(.*?) *\[(?:OK|FAIL)\]$`), Then: preamble, Do: func(r *reader, m console.Match) {
		r.mark(mark.Find(m[1]))
		r.Settle()
	}},
	// test_b_sting  interrupted by user
	{In: inFile, Line: console.Re(` interrupted by user$`), Then: preamble, Do: func(r *reader, _ console.Match) {
		if r.Open != nil && r.Open.Status == result.Other {
			r.Explain(r.Open, result.Shape{}, r.Open.Span)
			r.Open.MarkUnfinished()
		}
	}},
	{In: inFile, Line: mark, Do: (*reader).mark},
	// ________________________________ xpassed tests _________________________________
	// sympy/garden/tests/test_beds.py: test_hedge
	{In: running, Line: console.Re(`^_+ xpassed tests _+$`), Then: xpassed},
	{In: xpassed, Line: console.Re(`^(\S+\.py): (\w+)$`), Do: func(r *reader, m console.Match) {
		r.Listed(named(m[1], m[2]), result.Passed).Edit().RawStatus = "xpassed"
	}},
	// ________________________________________________________________________________
	// _________________ sympy/garden/tests/test_beds.py::test_border _________________
	{In: sections, Line: console.Re(`^(?:_* (\S+?)(?:::?(\w+))? ?_*|_+)$`), If: (*reader).isRuled,
		Do: (*reader).section},
	{In: running, Line: console.Re(`^______________________+$`), Then: sections,
		Do: func(r *reader, _ console.Match) { r.ruled = r.Line.Number }},
	//  tests finished: 3 passed, 2 failed, 2 skipped, 1 expected to fail,
	// 1 expected to fail but passed, 1 exceptions, in 0.05 seconds
	{In: running, Line: console.Re(`^=* ?tests finished: (\d+ passed,.*)$`), Sniff: format.Weak, Then: summing,
		Do: (*reader).sum},
	{In: summing, Line: console.Re(`^ ?((?:\d+ [a-z ]+, ?)*(?:in [\d.]+ seconds)?)[ =]*$`), Do: (*reader).sum},
}

var (
	mark = console.Re(`^(?:(.*) )?(ok|[FEfXswTK]) ?$`)
	// T is a timeout, which is a skip unless it has a section.
	marks = map[string]result.Status{
		"ok": result.Passed, "X": result.Passed, "F": result.Failed, "E": result.Failed, "f": result.Pending,
		"s": result.Skipped, "w": result.Skipped, "T": result.Skipped, "K": result.Skipped,
	}
	words = console.Words{
		"passed": result.Passed, "expected to fail but passed": result.Passed, "failed": result.Failed,
		"exception": result.Failed, "skipped": result.Skipped, "expected to fail": result.Pending,
	}
)

func named(file, name string) result.Test {
	if strings.Contains(name, ".") { // a doctest, whose section does not name its file
		return result.Test{Name: name, File: file}
	}
	return result.Test{Name: name, File: file, ID: file + "::" + name}
}

func (r *reader) enter(m console.Match) {
	r.Settle()
	r.file, r.collected = m[1], r.collected+m.Int(2)
}

// mayStart takes a line for output while a test has no mark, unless it is another test's name with a mark.
func (r *reader) mayStart(m console.Match) bool {
	if r.Open == nil || r.Open.Status != result.Other {
		return true
	}
	return m[1] != r.Open.Name && mark.Matches(r.Line.Text[len(m[0]):])
}

func (r *reader) start(m console.Match) {
	r.verbose = true
	r.Start(named(r.file, m[1]))
}

func (r *reader) mark(m console.Match) {
	if m == nil || r.Open == nil {
		return
	}
	r.Mark(marks[m[2]])
	r.Open.Detail = nil
	if reason := strings.Trim(m[1], " -"); r.Open.Status == result.Skipped && reason != "" {
		r.Open.Edit().Message = reason
	}
}

func (r *reader) isRuled(console.Match) bool { return r.ruled == r.Line.Number-1 }

func (r *reader) section(m console.Match) {
	r.Settle()
	switch file, heading := m[1], r.Here(); {
	case m[2] != "":
		r.Failure(named(file, m[2]), unittest.Shape)
	case file != "" && !strings.HasSuffix(file, ".py"):
		r.Failure(named("", file), func(text string) result.Shape { return result.Shape{Message: text} })
	default:
		r.unloaded++
		r.Below(func(block console.Block) {
			failure := unittest.Shape(block.Text)
			cause, _, _ := strings.Cut(failure.Message, "\n")
			r.Error(result.RunError{Message: cause, File: file, Trace: failure.Trace, Span: heading.Near(block.Span)})
		})
	}
}

func (r *reader) sum(m console.Match) {
	r.Ending.Span = r.Ending.Span.Near(r.Here())
	r.summary += " " + m[1]
	if !strings.Contains(m[1], " seconds") {
		return
	}
	claim := r.Count(r.summary, words)
	// After Ctrl-C the runner sums up what it has.
	if ran := claim.Total() - r.unloaded; ran < r.collected {
		r.Doubt(result.NotAllRan, fmt.Sprintf("the files hold %d tests, but the summary counts %d", r.collected, ran))
	}
	claim.Failed = max(0, claim.Failed-r.unloaded)
	r.Claim(claim)
	if r.ruled == 0 && claim.Failed > 0 { // --tb no
		r.Ending.Quiet = result.SetOf(result.Failed)
	} else {
		r.SectionsDecide()
	}
	if !r.verbose {
		r.Ending.Quiet |= result.SetOf(result.Passed, result.Skipped, result.Pending)
	}
	r.Deduce()
	r.Close()
}
