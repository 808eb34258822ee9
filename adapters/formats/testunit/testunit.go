// Package testunit reads the console of Ruby's test-unit. Whatever is no pass has a section, which
// stands between two rules at once or in a numbered list at the end. Only --verbose names the passes.
// The summary counts sections and not tests, so a test with two is taken off the claim once.
package testunit

import (
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// Format is the console runner.
var Format = console.Format(format.Format{
	Name: "test-unit", About: "the console of Ruby's test-unit, also with --verbose",
}, rules)

const (
	running  console.State = console.First << iota
	ruled                  // in a section that a rule closes
	finished               // the totals come next
)

type reader struct {
	console.Run
	startedAt int
	cases     []string // the headings above the next test, under --verbose
	suite     []string // and the suite that they spell
	last      *console.Test
	unmarked  int // tests that have started and lack their time

	rule    string // the last one, and its line
	ruledAt int
	surplus result.Counts // sections that are no test of their own
}

const totals = `(\d+) tests, \d+ assertions, (\d+ failures, \d+ errors`

// test-unit 3.5 and 3.7. From 3.6 on, GitHub Actions gets no header, and sections only for failures and pendings.
var rules = []console.Rule[*reader]{
	// ===============================================================================
	{In: ruled, Line: rule, If: (*reader).closes, Then: running},
	{In: running | console.Between, Line: rule,
		Do: func(r *reader, m console.Match) { r.rule, r.ruledAt = m[0], r.Line.Number }},
	// Error: test_brake(MillTest): RuntimeError: rope snapped
	{In: running | console.Between, Line: title, If: (*reader).isRuled, Then: ruled,
		Do: (*reader).section},
	// With no header, this is the first sign of a run.
	{Line: console.Re(`^(?:Failure|Error|Pending): test.*\([A-Z].*\)`), Sniff: format.Weak, Then: ruled,
		If: func(r *reader, _ console.Match) bool { return r.State == console.Summed },
		Do: func(r *reader, _ console.Match) { r.section(title.Find(r.Line.Text)) }},
	// 2) Failure: test_dye[blue](LoomTest): <false> is not true.
	{In: running, Line: console.Re(`^ *\d+\) ` + heading), Do: (*reader).section},
	{In: running, Line: console.Re(`^(?:Omissions|Notifications):$`)},

	// Loaded suite test/mill_test
	{In: running | finished, Line: console.Re(`^Loaded suite \S.*$`), Sniff: format.Strong, Header: true,
		Then: running},
	{In: running, Line: console.Re(`^Started$`), Do: func(r *reader, _ console.Match) { r.startedAt = r.Line.Number }},
	// and oats]:					.: (0.000187)
	{In: running, Line: console.Re(`^(?:(.*?):\t+|(.*?):)`), If: (*reader).InName, Do: (*reader).startBroken,
		Rest: true},
	//   test_grain[rye    a name with a line break, which ends as above
	{In: running, Line: console.Re(`^( +)(test(?:: |_)[^:]*)$`), If: (*reader).opensName,
		Do: func(r *reader, m console.Match) { r.OpenName(m[0]) }},
	//   test_grain[rye]:					.: (0.000187)
	{In: running, Line: console.Re(`^( +)(\S.*?):\t+`), If: (*reader).isTest, Do: (*reader).start, Rest: true},
	//   at night:
	{In: running, Line: console.Re(`^( *)(\S.*): ?$`), If: (*reader).isCase, Do: (*reader).enter},
	// A long name gets no tab, and a log viewer may turn tabs into spaces.
	{In: running, Line: console.Re(`^( +)(test.*?): *([.FEPON]+(?:: \((\d+\.\d{6})\))?)$`), If: (*reader).isTest,
		Do: (*reader).startAndMark},
	{In: running, Line: console.Re(`^( +)(test: .*?|test.*?):`), If: (*reader).isTest, Do: (*reader).start, Rest: true},
	// A summary before this was the test's own output.
	{In: running | finished | console.Summed, Line: console.Re(`([FEPO]?): \((\d+\.\d{6})\)$`), Then: running,
		If: func(r *reader, _ console.Match) bool { return r.unmarked > 0 }, Do: (*reader).mark},

	// Finished in 0.059649294 seconds.
	{In: running, Line: console.Re(`Finished in [\d.e-]+ seconds\.$`), Then: finished},
	// 10 tests, 7 assertions, 2 failures, 1 errors, 1 pendings, 1 omissions, 1 notifications
	{In: finished, Line: console.Re(`^` + totals + `, \d+ pendings, \d+ omissions), \d+ notifications$`),
		Sniff: format.Weak, Then: console.Summed, Do: (*reader).summary},
	// Ruby 1.8 and 1.9 had their own, with fewer counters.
	{In: finished, Line: console.Re(`^` + totals + `(?:, \d+ skips)?)$`), Then: console.Summed,
		Do: func(r *reader, m console.Match) { r.summary(m); r.Ending.Quiet = result.AllStatuses }},
	// The totals so far are printed on the way out: "mill_test.rb:5:in `sleep': Interrupt"
	{In: console.Summed, Line: console.Re(`:\d+:in .*': Interrupt$`),
		Do: func(r *reader, _ console.Match) { r.Doubt(result.Interrupted, "test-unit was interrupted") }},
	{In: running, If: (*reader).InName, Keep: true, Do: (*reader).ExtendName},
}

const heading = `(Failure|Error|Pending|Omission|Notification): (.*)$`

var (
	title = console.Re(`^` + heading)
	rule  = console.Re(`={20,}$`)

	statuses = map[string]result.Status{
		"": result.Passed, "F": result.Failed, "E": result.Failed, "P": result.Pending, "O": result.Skipped,
	}
	words = console.Words{
		"failure": result.Failed, "error": result.Failed, "pending": result.Pending,
		"omission": result.Skipped, "skip": result.Skipped,
	}
	// A test that has several sections takes the last of these that it has.
	gravity = []result.Status{result.Skipped, result.Pending, result.Failed}
)

const indent = len("  ")

// closes tells the closing rule from one in a message. The opening one may have gone to the run before.
func (r *reader) closes(m console.Match) bool { return m[0] == r.rule || r.rule == "" }

func (r *reader) isRuled(console.Match) bool { return r.ruledAt > 0 && r.ruledAt == r.Line.Number-1 }

// isCase knows the heading of a test case by its place: the first follows "Started", and none is inside a test.
func (r *reader) isCase(m console.Match) bool {
	if r.cases == nil {
		return m[1] == "" && r.startedAt == r.Line.Number-1
	}
	return r.unmarked == 0 && len(m[1]) <= indent*len(r.cases) && len(r.cases) < format.MaxDepth
}

func (r *reader) enter(m console.Match) {
	r.cases = append(r.cases[:len(m[1])/indent], strings.Clone(m[2]))
	// The folders that tests were collected from have headings too.
	first := max(0, slices.IndexFunc(r.cases, isClass))
	r.suite = []string{strings.Join(r.cases[first:], "::")}
}

func isClass(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

func (r *reader) isTest(m console.Match) bool {
	return r.cases != nil && r.unmarked == 0 && len(m[1]) <= indent*len(r.cases)
}

func (r *reader) start(m console.Match) {
	// A case may go on with its own tests after those of a case within it.
	if depth := len(m[1]) / indent; depth > 0 && depth < len(r.cases) {
		r.enter(console.Match{"", m[1][indent:], r.cases[depth-1]})
	}
	r.last = r.Start(named(m[2], r.suite))
	r.unmarked++
}

func (r *reader) opensName(m console.Match) bool { return r.isTest(m) && !r.InName(m) }

func (r *reader) startBroken(m console.Match) {
	start, span := r.NameSoFar()
	name := strings.TrimLeft(start, " ")
	r.CloseName()
	r.start(console.Match{"", start[:len(start)-len(name)], name + "\n" + m[1] + m[2]})
	r.last.Span.First = span.First
}

func (r *reader) startAndMark(m console.Match) {
	r.start(m)
	if m[4] != "" {
		letters, _, _ := strings.Cut(m[3], ":")
		r.mark(console.Match{"", strings.Trim(letters[len(letters)-1:], ".N"), m[4]})
	}
}

func (r *reader) mark(m console.Match) {
	r.unmarked--
	r.Ending.Complete = false
	m.Time(r.last, 2, "s")
	if !r.last.Explained {
		r.Finish(r.last, statuses[m[1]])
	}
}

func named(name string, suite []string) result.Test {
	id := name + "(" + suite[0] + ")"
	return result.Test{Name: id[:len(name)], Suite: suite, ID: id}
}

func (r *reader) section(m console.Match) {
	at, atOnce := r.Here(), r.State == ruled
	if m[1] == "Notification" {
		return
	}
	r.Below(func(block console.Block) {
		r.record(readFault(m[1], m[2]+"\n"+block.Text, r.running(atOnce)), at.Near(block.Span))
	})
}

// running returns the name of the test whose sections come now, if that is known.
func (r *reader) running(atOnce bool) string {
	if !atOnce || r.last == nil {
		return ""
	}
	return r.last.Name
}

func (r *reader) record(found fault, span result.Span) {
	status := statuses[found.kind[:1]]
	test := r.last
	switch {
	case found.name == "" && status == result.Failed:
		r.surplus.Failed++
		message, _, _ := strings.Cut(found.shape.Message, "\n")
		r.Error(result.RunError{Message: message, Trace: found.shape.Trace, Span: span})
		return
	case found.name == "": // parallel tests wrote over its name
		r.Ending.Quiet |= result.SetOf(status)
		return
	case found.class != "":
		listed := named(found.name, []string{found.class})
		listed.Span = span
		test = r.Named(listed.ID)
		if test == nil {
			test = r.Add(listed)
		}
	}
	if test.Explained {
		lighter := test.Status
		if slices.Index(gravity, status) < slices.Index(gravity, lighter) {
			status, lighter = lighter, status
		}
		r.surplus.Add(lighter, 1)
	} else if found.kind == "Error" {
		test.Edit().RawStatus = "error"
	}
	r.Explain(test, found.shape, span.Near(test.Span))
	// Finish would add the line that ended the section.
	span = test.Span
	r.Finish(test, status)
	test.Span = span
}

func (r *reader) summary(m console.Match) {
	counts := r.Count(m[2], words)
	for _, status := range gravity {
		counts.Add(status, -min(r.surplus.Of(status), counts.Of(status)))
	}
	r.ClaimOutOf(m.Int(1), counts)
}

func (r *reader) Closing() {
	// After an exit or a signal in a test, the totals leave it out.
	if r.unmarked > 0 && r.last.Status == result.Other {
		r.last.MarkUnfinished()
	}
	switch {
	case !r.Ending.Announced:
		r.Ending.Quiet = result.AllStatuses
	case r.last == nil:
		r.Ending.Quiet |= result.SetOf(result.Passed)
	}
}
