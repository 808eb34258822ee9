package result

import (
	"math/bits"
	"slices"
	"strings"
	"time"
)

// Test is one test with its final outcome. A report holds hundreds of
// thousands, so what most tests lack sits behind Detail.
type Test struct {
	Name     string   // without file or suites; empty for a nameless TAP point, whose ID is its number
	Suite    []string // enclosing suites, outermost first; shared between tests, so never edited in place
	File     string
	ID       string // as the runner spells it, where that differs from Name
	Duration time.Duration
	Detail   *Detail
	Span     Span
	Line     int32  // in File
	Call     uint16 // behind a wrapper, which start of a runner ran it; 0 if that is not known
	Retries  uint16 // attempts before the final one
	Status   Status
	Timed    bool // Duration was stated
	Flaky    bool // passed after a failed attempt

	// Previewed is bookkeeping between Emit.Preview and Emit.Test; it is false in a report.
	Previewed bool
}

// Detail is the text that comes with an outcome.
type Detail struct {
	Shape
	RawStatus string // the runner's own word, where it says more than Status: "error", "xfail", Unfinished
	Previous  *Test  // the attempt before; see Attempts
}

// Shape is what a failure looks like. Message also holds the reason for a skip.
type Shape struct {
	Description string
	Message     string
	Trace       string
	Expected    string
	Actual      string
}

// Unfinished is the raw status of a test that started and never reported an outcome.
const Unfinished = "unfinished"

// Shape returns the test's shape, which is empty for most passes.
func (t *Test) Shape() Shape {
	if t.Detail == nil {
		return Shape{}
	}
	return t.Detail.Shape
}

// RawStatus returns the runner's own word for the outcome, if one was kept.
func (t *Test) RawStatus() string {
	if t.Detail == nil {
		return ""
	}
	return t.Detail.RawStatus
}

// Edit returns the test's detail for writing.
func (t *Test) Edit() *Detail {
	if t.Detail == nil {
		t.Detail = &Detail{}
	}
	return t.Detail
}

// ClearOutcomeText drops the test's shape and raw status. Its attempts stay.
func (t *Test) ClearOutcomeText() {
	if t.Detail != nil && t.Detail.Previous != nil {
		t.Detail = &Detail{Previous: t.Detail.Previous}
	} else {
		t.Detail = nil
	}
}

// Detach lets go of the lines that a test's names were cut from, and shares what it can with the test before it.
func (t *Test) Detach(previous *Test) {
	if t.ID == t.Name {
		t.ID = ""
	}
	t.ID = strings.Clone(t.ID)
	if at := strings.LastIndex(t.ID, t.Name); at >= 0 {
		t.Name = t.ID[at : at+len(t.Name)]
	} else {
		t.Name = strings.Clone(t.Name)
	}
	if slices.Equal(t.Suite, previous.Suite) {
		t.Suite = previous.Suite
	}
	if t.File == previous.File {
		t.File = previous.File
	} else {
		t.File = strings.Clone(t.File)
	}
}

// Took records a duration that the runner stated.
func (t *Test) Took(duration time.Duration) { t.Duration, t.Timed = duration, true }

// MarkUnfinished fails a test that started and never reported an outcome.
func (t *Test) MarkUnfinished() {
	t.Status = Failed
	detail := t.Edit()
	detail.RawStatus = Unfinished
	if detail.Message == "" {
		detail.Message = "the test started and never finished"
	}
}

// Field names one part of a Shape.
type Field uint8

// The fields of a shape. They are bits, so that a Field also serves as a set.
const (
	Description Field = 1 << iota
	Message
	Trace
	Expected
	Actual

	AllFields = Description | Message | Trace | Expected | Actual
)

// Fields lists the fields in the order that people read them.
var Fields = [...]Field{Description, Message, Trace, Expected, Actual}

var fieldNames = map[Field]string{
	Description: "description", Message: "message", Trace: "trace", Expected: "expected", Actual: "actual",
}

func (f Field) String() string { return fieldNames[f] }

// Texts points at the text of each field, in the order of Fields.
func (s *Shape) Texts() []*string {
	return []*string{&s.Description, &s.Message, &s.Trace, &s.Expected, &s.Actual}
}

// Get returns the text of one field.
func (s Shape) Get(field Field) string { return *s.Texts()[bits.TrailingZeros8(uint8(field))] }

// Holds reports whether a text stands in the message or the trace.
func (s Shape) Holds(text string) bool { return strings.Contains(s.Message+"\n"+s.Trace, text) }
