package result

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Confidence says how results were obtained.
type Confidence string

// From best to worst: a machine-readable report, console text, a summary line.
const (
	Exact   Confidence = "exact"
	Parsed  Confidence = "parsed"
	Scraped Confidence = "scraped"
)

var confidenceOrder = []Confidence{"", Exact, Parsed, Scraped}

// Report is everything known about one run.
type Report struct {
	Tests     []*Test    // those that the output names, in its order
	Counts    Counts     // true totals, unnamed tests included
	Uncounted StatusSet  // statuses whose tests the output neither names nor counts
	Errors    []RunError // failures outside any test
	Doubts    []Doubt    // why the result is not trusted

	// Superseded holds the earlier runs of the same output that a later one replaced. They count for
	// nothing, and are shown. Of their tests they keep the failures: the later run names the others again.
	Superseded []*Report
	// RanAll is the runner's own word that it ran every test it had collected.
	// Without it, a failure may have stopped the run.
	RanAll bool

	SummaryDetected bool
	Format          string // several are joined by FormatSeparator
	Confidence      Confidence
	RunnerVersion   string
	ExitCode        *int // nil when unknown

	// Known only of a run that runparity started.
	Mode, TTY string
	Started   time.Time
	Duration  time.Duration
	Phases    []Phase // of a check
}

// FormatSeparator joins the formats of a report that was read from several.
const FormatSeparator = "+"

// Formats lists the formats that the report was read from.
func (r *Report) Formats() []string {
	if r.Format == "" {
		return nil
	}
	return strings.Split(r.Format, FormatSeparator)
}

// FullyNamed returns the statuses for which Tests holds every test of the run.
func (r *Report) FullyNamed() StatusSet {
	named := Tally(r.Tests)
	var set StatusSet
	for _, status := range Statuses {
		if named.Of(status) == r.Counts.Of(status) {
			set |= SetOf(status)
		}
	}
	return set &^ r.Uncounted
}

// Sum adds up the reports of processes that together make one run.
func Sum(parts ...*Report) *Report {
	sum := &Report{SummaryDetected: len(parts) > 0, RanAll: len(parts) > 0}
	for _, part := range parts {
		sum.Tests = append(sum.Tests, part.Tests...)
		sum.Counts = sum.Counts.Plus(part.Counts)
		sum.Uncounted |= part.Uncounted
		sum.Errors = append(sum.Errors, part.Errors...)
		sum.Doubts = append(sum.Doubts, part.Doubts...)
		sum.SummaryDetected = sum.SummaryDetected && part.SummaryDetected
		sum.Superseded = append(sum.Superseded, part.Superseded...)
		sum.RanAll = sum.RanAll && part.RanAll
		for _, format := range part.Formats() {
			if !slices.Contains(sum.Formats(), format) {
				sum.Format = strings.Join(append(sum.Formats(), format), FormatSeparator)
			}
		}
		if slices.Index(confidenceOrder, part.Confidence) > slices.Index(confidenceOrder, sum.Confidence) {
			sum.Confidence = part.Confidence
		}
		sum.RunnerVersion = cmp.Or(sum.RunnerVersion, part.RunnerVersion)
		sum.noteExit(part.ExitCode)
	}
	if len(parts) == 1 {
		sum.Phases = parts[0].Phases
		sum.Mode, sum.TTY, sum.Started, sum.Duration = parts[0].Mode, parts[0].TTY, parts[0].Started, parts[0].Duration
	}
	return sum
}

// Failures returns the tests that failed.
func (r *Report) Failures() []*Test {
	var failed []*Test
	for _, test := range r.Tests {
		if test.Status == Failed {
			failed = append(failed, test)
		}
	}
	return failed
}

// ChangeText passes all that the output said through change.
func (r *Report) ChangeText(change func(string) string) {
	r.visit(func(*Span) {}, func(text *string) { *text = change(*text) })
}

// MoveCaptures renumbers the captures of the report's spans, for a recording that has n others before them.
func (r *Report) MoveCaptures(n int) {
	if n > 0 {
		r.changeSpans(func(span *Span) { span.Capture = max(span.Capture, 1) + int32(n) })
	}
}

// NameRun says in each span which stored run it is of. Those of a run that has no number yet lead nowhere, and go.
func (r *Report) NameRun(number int64) {
	r.changeSpans(func(span *Span) { span.Run = int32(number) })
	if number == 0 {
		r.PlaceAll(Span{})
	}
}

func (r *Report) changeSpans(change func(*Span)) {
	changeAny := func(span *Span) {
		if span.First > 0 {
			change(span)
		}
	}
	r.visit(changeAny, func(*string) {})
}

// PlaceAll gives everything in the report one span.
func (r *Report) PlaceAll(at Span) { r.visit(func(span *Span) { *span = at }, func(*string) {}) }

// visit shows every span of the report, and every text that came from the output.
func (r *Report) visit(span func(*Span), text func(*string)) {
	texts := func(list []string, more ...*string) {
		for i := range list {
			text(&list[i])
		}
		for _, one := range more {
			text(one)
		}
	}
	text(&r.RunnerVersion)
	for _, test := range r.Tests {
		texts(test.Suite, &test.Name, &test.ID, &test.File)
		for _, attempt := range append(test.Attempts(), test) {
			span(&attempt.Span)
			if attempt.Detail != nil {
				texts(nil, append(attempt.Detail.Texts(), &attempt.Detail.RawStatus)...)
			}
		}
	}
	for i := range r.Errors {
		span(&r.Errors[i].Span)
		texts(nil, &r.Errors[i].Message, &r.Errors[i].File, &r.Errors[i].Trace)
	}
	for i := range r.Doubts {
		span(&r.Doubts[i].Span)
		texts(r.Doubts[i].Origin, &r.Doubts[i].Text)
	}
	for i := range r.Phases {
		texts(nil, append(r.Phases[i].Texts(), &r.Phases[i].Output)...)
	}
	for _, old := range r.Superseded {
		old.visit(span, text)
	}
}

// noteExit keeps the first exit code that is not zero.
func (r *Report) noteExit(code *int) {
	if code != nil && !r.exitedBadly() {
		r.ExitCode = code
	}
}

// Replay shows a finished report through a reporter.
func (r *Report) Replay(reporter Reporter) error {
	for _, test := range r.Tests {
		if err := reporter.Event(Event{Kind: TestFinished, Test: test}); err != nil {
			return err
		}
	}
	for i := range r.Errors {
		if err := reporter.Event(Event{Kind: RunErred, Error: &r.Errors[i]}); err != nil {
			return err
		}
	}
	return reporter.Finish(r)
}

// Phase is one step of a check: a run of tests, or a command that passes on exit code 0.
type Phase struct {
	Name       string
	Command    string  // empty for a phase that has no target
	Verdict    Verdict // empty for a phase that did not run
	NeedsTests bool
	Counts     Counts
	Confidence Confidence
	Duration   time.Duration
	Reason     string // why it did not pass, or did not run
	// Output is both ends of what it printed, where no test or trace tells why it did not pass.
	Output string
}

// Texts points at all of the phase that is text.
func (p *Phase) Texts() []*string {
	return []*string{&p.Name, &p.Command, (*string)(&p.Verdict), (*string)(&p.Confidence), &p.Reason}
}

// phasesAlonePass reports whether a check asked for no tests, and all that it ran passed.
func (r *Report) phasesAlonePass() bool {
	ran := slices.DeleteFunc(slices.Clone(r.Phases), func(phase Phase) bool { return phase.Verdict == "" })
	fallsShort := func(phase Phase) bool { return phase.NeedsTests || phase.Verdict != VerdictPassed }
	return len(ran) > 0 && !slices.ContainsFunc(ran, fallsShort)
}
