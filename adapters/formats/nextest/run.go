package nextest

import (
	"cmp"
	"fmt"
	"strings"

	"runparity/adapters/formats/cargo"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const runFailed = "error: test run failed"

type stage uint8

const (
	headless   stage = iota // its first lines are missing
	identified              // between "Nextest run ID" and "Starting"
	running
	inRecap
	over // nextest has said that the run failed
)

// consoleRun emits a pass at once. It holds a failure to the end, since a retry or its output may follow.
type consoleRun struct {
	emit      result.Emit
	stage     stage
	summary   summary
	summaryAt result.Span
	held      map[string]*heldTest
	order     []*heldTest
	done      map[string]struct{}
	suites    map[string][]string
	named     result.StatusSet

	speaker  *heldTest // whose output the next lines are
	indented bool
	output   lines.Text
	block    result.Span // that output, from the line that names its test

	events *companion
}

type heldTest struct {
	*result.Test
	key, word string
	printed   result.Span // the output of its latest failure
}

func newConsoleRun(emit result.Emit, at stage) *consoleRun {
	return &consoleRun{
		emit: emit, stage: at, events: newCompanion(),
		held: map[string]*heldTest{}, done: map[string]struct{}{}, suites: map[string][]string{},
	}
}

func (r *consoleRun) idle() bool {
	return r.stage == headless || r.stage == over || r.stage == inRecap && r.summary.claim.Failed == 0
}

func (r *consoleRun) line(line lines.Line) {
	text := line.Text
	if isEvent(text) {
		r.events.line(line, r.stage < inRecap)
		return
	}
	if r.stage == over || isProgress(text) {
		return
	}
	if status, found := readStatusLine(text); found && !r.printedByTest(status) {
		r.statusLine(status, result.At(line.Number))
	} else if stated, found := readSummary(text); found {
		r.endOutput()
		r.summary, r.summaryAt, r.stage = stated, result.At(line.Number), inRecap
	} else if iteration, found := readIteration(text); found {
		r.endOutput()
		r.summary = summary{r.summary.claim.Plus(iteration.claim), r.summary.notRun + iteration.notRun}
	} else if endsStressRun(text) {
		r.endOutput()
		r.summaryAt, r.stage = result.At(line.Number), inRecap
	} else if indented, found := isOutputTitle(text); found {
		r.indented = indented
	} else {
		r.otherLine(line)
	}
}

// printedByTest relies on --no-capture running one test at a time.
func (r *consoleRun) printedByTest(line statusLine) bool {
	return r.speaker != nil && r.speaker.word == "START" && !r.output.Empty() &&
		line.timed && line.id != r.speaker.ID && r.held[line.key] == nil
}

func (r *consoleRun) otherLine(line lines.Line) {
	text, indented := strings.CutPrefix(line.Text, "    ")
	switch {
	case r.stage == inRecap && line.Text == runFailed:
		r.endOutput()
		r.summaryAt, r.stage = r.summaryAt.Near(result.At(line.Number)), over
	case r.speaker == nil:
	case isRule(line.Text), r.indented && !indented && text != "":
		r.endOutput()
	case r.indented:
		line.Text = text
		fallthrough
	default:
		r.output.Add(line)
		r.block.Add(line)
	}
}

func (r *consoleRun) statusLine(line statusLine, at result.Span) {
	if script, is := strings.CutPrefix(line.word, "SETUP"); is {
		r.endOutput()
		if line.word = strings.TrimSpace(script); line.status() == result.Failed && r.stage < inRecap {
			r.emit.Error(result.RunError{Message: "a setup script failed: " + line.id})
		}
		return
	}
	status := line.status()
	// With --no-capture the output stands between a test's start and its outcome.
	if r.speaker == nil || r.speaker.word != "START" || r.speaker.ID != line.id {
		r.endOutput()
		r.block = at
	}
	r.block.Last = at.Last
	if _, repeated := r.done[line.key]; repeated {
		return
	}
	test := r.held[line.key]
	if test == nil {
		test = &heldTest{Test: r.newTest(line.id), key: line.key}
	}
	if status == result.Other {
		r.underWay(test, line.word)
		return
	}
	if test.Status == result.Failed && line.attempt-1 > test.Retries {
		test.AddAttempt(test.Test)
	}
	if r.stage < inRecap {
		test.Span = at.With(test.Span)
	} else if status != test.Status {
		test.Span = cmp.Or(test.printed, at)
	}
	test.Status, test.word, test.Retries, test.Flaky = status, strings.Clone(line.word), line.attempt-1, false
	if line.timed {
		test.Took(line.duration)
	}
	if line.attempt == 1 && line.word != "LEAK" && line.word != "SLOW" || status == result.Failed {
		r.named |= result.SetOf(status)
	}
	if status == result.Failed {
		r.hold(test)
		r.speaker = test
		if !test.Previewed && (line.counted || !line.retriable) {
			r.emit.Preview(test.Test)
		}
		return
	}
	r.speaker, test.Flaky = nil, line.attempt > 1
	r.output.Reset()
	// Under --flaky-result fail, only the recap says that this pass fails.
	if test.Flaky {
		if r.hold(test); !test.Previewed {
			r.emit.Preview(test.Test)
		}
		return
	}
	delete(r.held, line.key)
	r.done[line.key] = struct{}{}
	r.emit.Test(test.Test)
}

func (r *consoleRun) newTest(id string) *result.Test {
	binary, name, _ := strings.Cut(id, " ")
	if r.suites[binary] == nil {
		r.suites[binary] = []string{cargo.TargetOf(binary)}
	}
	return &result.Test{Name: name, Suite: r.suites[binary], ID: id}
}

func (r *consoleRun) underWay(test *heldTest, word string) {
	if r.held[test.key] == nil {
		r.hold(test)
		r.emit.Start(test.Test)
	}
	if word == "START" {
		test.word, r.speaker, r.indented = word, test, false
	}
}

func (r *consoleRun) hold(test *heldTest) {
	if r.held[test.key] == nil {
		r.held[test.key], r.order = test, append(r.order, test)
	}
}

func (r *consoleRun) endOutput() {
	if r.speaker != nil && !r.output.Empty() {
		if output := r.output.String(); strings.TrimSpace(output) != "" {
			r.speaker.Edit().Shape = shapeOf(r.speaker.Name, output)
			r.speaker.Span, r.speaker.printed = r.block, r.block
		}
	}
	r.speaker = nil
	r.output.Reset()
}

func (r *consoleRun) end() {
	r.endOutput()
	for _, test := range r.order {
		if r.held[test.key] == test {
			r.release(test)
		}
	}
	ignored, separate := r.events.end(r.summary.claim, r.stage >= inRecap)
	if !r.named.Has(result.Skipped) {
		for _, test := range ignored {
			r.emit.Test(test)
		}
	}
	// --status-level decides which tests are named.
	ending := result.Ending{Complete: r.stage >= inRecap, Claim: r.summary.claim, Span: r.summaryAt}
	if ending.Complete {
		ending.RanAll = r.summary.notRun == 0
		ending.Stated = result.SetOf(result.Passed, result.Failed, result.Skipped)
		ending.Quiet = ending.Stated&^r.named | result.SetOf(result.Skipped)
	}
	if r.summary.claim.Failed == 0 && r.summary.notRun > 0 {
		r.emit.At(r.summaryAt).Doubt(result.NotAllRan, 0, fmt.Sprintf("nextest was cancelled with %d tests not run", r.summary.notRun))
	} else if r.summary.claim.Failed == 0 && r.stage == over {
		r.emit.Error(result.RunError{Message: "nextest says that the run failed, and no test did", Span: r.summaryAt})
	}
	r.emit.End(ending)
	for _, event := range separate {
		r.emit(event)
	}
}

func (r *consoleRun) release(test *heldTest) {
	switch {
	case test.Status == result.Other && r.stage >= inRecap && r.summary.notRun == 0:
		test.Status = result.Passed // it was called slow, and its pass is below the status level
	case test.Status == result.Other:
		test.MarkUnfinished()
	case test.Status == result.Failed && test.word != "FAIL":
		detail := test.Edit()
		detail.RawStatus = strings.ToLower(test.word)
		detail.Message = cmp.Or(detail.Message, closingRemark(detail.Trace), test.word)
	}
	r.emit.Test(test.Test)
}

// (test aborted with signal 6: SIGABRT)
func closingRemark(output string) string {
	last := output[strings.LastIndexByte(output, '\n')+1:]
	if !strings.HasPrefix(last, "(test ") {
		return ""
	}
	return strings.TrimSuffix(last[1:], ")")
}
