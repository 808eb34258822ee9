package result

import (
	"cmp"
	"strings"

	"runparity/adapters/lines"
)

// Span is the lines of a capture's console that tell of a test, an error or a doubt.
// Lines count from 1, and Last is included. The zero value says that none does.
type Span struct {
	First int32 `json:"first"`
	Last  int32 `json:"last"`
	// Capture numbers that capture in its recording, from 1. It may be 0 for the first.
	Capture int32 `json:"capture,omitzero"`
	// Run is the stored run that has the capture, in a report that sums up several.
	Run int32 `json:"run,omitzero"`
}

// CaptureNumber is Capture, with 1 for the first.
func (s Span) CaptureNumber() int { return max(int(s.Capture), 1) }

// At returns the span of one line, or none for line 0.
func At(line int) Span { return Span{First: int32(line), Last: int32(line)} }

// Lines returns the span from one line to another.
func Lines(first, last int) Span { return Span{First: int32(first), Last: int32(last)} }

// Add extends a block to its next line, unless that is blank.
func (s *Span) Add(line lines.Line) {
	if strings.TrimSpace(line.Text) != "" {
		s.First, s.Last = cmp.Or(s.First, int32(line.Number)), int32(line.Number)
	}
}

// With returns s, and other too if no line stands between them. If s is empty it returns other.
func (s Span) With(other Span) Span { return s.join(other, 0) }

// Near is With for lines that a little output may part.
func (s Span) Near(other Span) Span { return s.join(other, 20) }

func (s Span) join(other Span, maxGap int32) Span {
	if s.First == 0 || other.First == 0 || max(other.First-s.Last, s.First-other.Last) > maxGap+1 {
		return cmp.Or(s, other)
	}
	return Span{First: min(s.First, other.First), Last: max(s.Last, other.Last)}
}

// Place gives the event's test, error, doubt or ending a span, unless it has one.
func (e Event) Place(span Span) {
	switch {
	case e.Test != nil:
		e.Test.Span = cmp.Or(e.Test.Span, span)
	case e.Error != nil:
		e.Error.Span = cmp.Or(e.Error.Span, span)
	case e.Doubt != nil:
		e.Doubt.Span = cmp.Or(e.Doubt.Span, span)
	case e.Ending != nil:
		e.Ending.Span = cmp.Or(e.Ending.Span, span)
	}
}

// At returns an Emit that places each event at span.
func (emit Emit) At(span Span) Emit {
	return func(event Event) {
		event.Place(span)
		emit(event)
	}
}
