package cargo

import (
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

type state uint8

const (
	inResults  state = iota // a line for each test, with any output that is not captured
	inSections              // captured output, which can hold anything
)

// unannounced is the number of tests of a report whose first line is missing.
const unannounced = -1

// binary is libtest's report on one test binary. Output that is not captured
// can stand where an outcome should, so tests are held until the list of
// failures and the summary have confirmed them.
type binary struct {
	heading   Heading
	announced int
	longest   int // that its list of failures can be
	preview   result.Emit
	state     state
	at        result.Span // the line that is being read
	section   result.Span // the open one

	tests    []*result.Test
	byID     map[string]*result.Test
	twins    map[string][]*result.Test // the failed tests of one id that await their sections
	suspects []*result.Test            // named while another test had no outcome yet
	verbose  bool

	current *result.Test
	guess   result.Status // what the current test's last line ends in
	guessAt result.Span
	outputs map[string]*output
	speaker string // the id of the test that loose lines belong to

	listing bool     // the lines since "failures:" could be its list
	listed  []string // that list
	listAt  []result.Span
	claim   *result.Counts
	claimAt result.Span
	closed  bool
}

// output is what one test printed.
type output struct {
	lines.Text
	span result.Span
}

func newBinary(heading Heading, announced int, preview result.Emit) *binary {
	return &binary{
		heading: heading, announced: announced, longest: announced, preview: preview,
		byID: map[string]*result.Test{}, outputs: map[string]*output{},
	}
}

// line reports whether the line named a test.
func (b *binary) line(line lines.Line) bool {
	text := line.Text
	b.at = result.At(line.Number)
	b.followList(text)
	if id, found := readSectionTitle(text); found && b.opensSection(id) {
		return false
	}
	if b.state == inSections {
		if !b.listing {
			b.section.Add(line)
		}
		b.hear(line)
		return false
	}
	if id, rest, found := readTestLine(text); found {
		b.testLine(id, rest)
		return true
	}
	b.looseLine(line)
	return false
}

func (b *binary) followList(text string) {
	id, indented := strings.CutPrefix(text, "    ")
	switch {
	case text == "failures:":
		b.listing, b.listed, b.listAt = true, b.listed[:0], b.listAt[:0]
	case b.listing && indented && (b.announced == unannounced || len(b.listed) < b.longest):
		if test := b.byID[id]; test != nil {
			id = test.RunnerID() // the same text, without its line
		}
		b.listed, b.listAt = append(b.listed, id), append(b.listAt, b.at)
	case text == "":
		b.listing = false
	}
}

func (b *binary) opensSection(id string) bool {
	test := b.byID[id]
	if test == nil && b.verbose && b.announced != unannounced {
		return false
	}
	b.settleCurrent()
	b.closeSection()
	if b.state == inResults && len(b.byID) < len(b.tests) {
		b.findTwins()
	}
	if waiting := b.twins[id]; len(waiting) > 0 {
		test, b.twins[id] = waiting[0], waiting[1:]
		b.byID[id] = test
	}
	b.state, b.speaker, b.section = inSections, id, b.at
	// --show-output gives passing tests a section too.
	if test != nil && test.Status == result.Passed {
		b.speaker = ""
	}
	return true
}

// findTwins is for tests that share an id, as the doc tests that a macro writes do.
func (b *binary) findTwins() {
	b.twins = map[string][]*result.Test{}
	for _, test := range b.tests {
		if id := test.RunnerID(); test.Status == result.Failed {
			b.twins[id] = append(b.twins[id], test)
		}
	}
}

func (b *binary) add(id string) *result.Test {
	test := b.heading.Test(id)
	test.Span = b.at
	b.tests, b.byID[test.RunnerID()] = append(b.tests, test), test
	return test
}

func (b *binary) testLine(id, rest string) {
	b.settleCurrent()
	interrupts := b.current != nil && b.current.Status == result.Other
	test := b.byID[id]
	if test == nil || test.Status != result.Other {
		test = b.add(id)
	}
	test.Span = b.at
	if interrupts {
		b.suspects = append(b.suspects, test)
	}
	b.current, b.verbose, b.speaker = test, true, test.RunnerID()
	if read := readOutcome(rest); read.status != result.Other {
		b.conclude(read, b.at)
	} else if rest != "" {
		b.looseLine(lines.Line{Text: rest})
	}
}

func (b *binary) conclude(read outcome, at result.Span) {
	test, first := b.current, b.current.Status == result.Other
	test.Status, b.guess, b.speaker = read.status, result.Other, ""
	test.Span = test.Span.Near(at)
	if read.timed {
		test.Took(read.duration)
	}
	if read.reason != "" {
		test.Edit().Message = read.reason
	}
	if first {
		b.preview.PreviewNamed(test)
	}
}

// settleCurrent believes an outcome that was glued to output, now that the test is over.
func (b *binary) settleCurrent() {
	if b.current == nil {
		return
	}
	if b.current.Status == result.Other && b.guess != result.Other {
		b.conclude(outcome{status: b.guess}, b.guessAt)
	}
	if b.current.Status == result.Passed {
		delete(b.outputs, b.current.RunnerID())
	}
}

func (b *binary) looseLine(line lines.Line) {
	text := line.Text
	// tests::halves --- FAILED    with -q
	if id, found := strings.CutSuffix(text, " --- FAILED"); found && !b.verbose {
		b.current = b.add(id)
		b.conclude(outcome{status: result.Failed}, b.at)
		return
	}
	if id, found := strings.CutSuffix(text, " has been running for over 60 seconds"); found {
		if id = id[strings.Index(id, " ")+1:]; b.byID[id] == nil {
			b.add(id)
		}
		return
	}
	if read := readOutcome(text); b.current != nil && b.speaker == b.current.RunnerID() && read.status != result.Other {
		b.conclude(read, b.at)
		return
	}
	// With several threads, only a panic says whose output it is.
	if thread, found := panickedThread(text); found && (b.current == nil || b.current.Status != result.Other) {
		b.speaker = thread
	}
	switch {
	case text == "":
	case strings.HasSuffix(text, "ok"):
		b.guess, b.guessAt = result.Passed, b.at
	case strings.HasSuffix(text, "FAILED"):
		b.guess, b.guessAt = result.Failed, b.at
	}
	b.hear(line)
}

// strayThreads is how many threads that are no tests may have their panics kept.
const strayThreads = 64

func (b *binary) hear(line lines.Line) {
	if b.speaker == "" {
		return
	}
	printed := b.outputs[b.speaker]
	if printed == nil {
		if len(b.outputs) > max(b.announced, len(b.tests))+strayThreads {
			return
		}
		printed = &output{}
		b.outputs[b.speaker] = printed
	}
	printed.Add(line)
	if b.state == inSections {
		printed.span = b.section
	} else if line.Text != "" {
		printed.span = b.at.Near(printed.span)
	}
}
