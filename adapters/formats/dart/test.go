package dart

import (
	"strings"
	"time"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// test is a test that has started.
type test struct {
	result.Test
	started      int64
	id           int32
	hidden, done bool
	trace        *lines.Text // of all its errors
}

// counts reports whether the runner shows the test: a hidden one only if it fails.
func (t *test) counts() bool { return !t.hidden || t.Status == result.Failed }

// {"testID":3,"messageType":"skip","message":"Skip: no rates yet","type":"print","time":41}    package:test 1.32
// {"testID":3,"messageType":"print","message":"Retry: connects","type":"print","time":53}
// {"testID":8,"messageType":"print","message":"══╡ EXCEPTION CAUGHT BY FLUTTER TEST FRAMEWORK ╞══…    Flutter 1.22
func (t *test) print(e *event) {
	isRetry := strings.HasPrefix(e.Message, "Retry: ") && strings.HasSuffix(e.Message, t.Name)
	switch {
	case e.MessageType == "skip" && t.Status != result.Failed:
		t.Edit().Message = strings.TrimPrefix(e.Message, "Skip: ")
	case t.Status == result.Failed && !t.done && isRetry:
		t.AddFailedAttempt(t.shape())
		t.ClearOutcomeText()
		t.Status, t.trace = result.Other, nil
		t.Retries++
	case strings.HasPrefix(e.Message, "══╡ EXCEPTION CAUGHT BY "):
		// Flutter's error then only says "See exception logs above".
		t.addTrace(e.Message)
	}
}

// fail takes an error, also one that comes after the test is done. The first gives the message.
func (t *test) fail(e *event, line int) {
	if t.Status == result.Failed && t.Shape().Message != "" {
		t.addTrace(e.Error)
		t.Span = t.Span.With(result.At(line))
	} else {
		t.Status, t.Edit().Message = result.Failed, strings.TrimRight(e.Error, "\n")
		t.Span = result.At(line).With(t.Span)
	}
	t.addTrace(e.StackTrace)
}

func (t *test) addTrace(text string) {
	if t.trace == nil {
		t.trace = &lines.Text{}
	}
	if text = strings.TrimRight(text, "\n"); text != "" {
		t.trace.AddString(text)
	}
}

// shape is the failure so far.
func (t *test) shape() result.Shape {
	shape := t.Shape()
	if t.trace != nil {
		shape.Trace = t.trace.String()
	}
	return shape
}

// finish takes the test's end. An error before it stands whatever the result, and a skip's result is success.
func (t *test) finish(e *event, line int) {
	t.done, t.hidden = true, e.Hidden && e.Result == "success"
	t.Span = t.Span.With(result.At(line))
	if *e.Time >= t.started {
		t.Took(time.Duration(*e.Time-t.started) * time.Millisecond)
	}
	switch {
	case e.Result == "error":
		t.Status, t.Edit().RawStatus = result.Failed, "error"
	case e.Result == "failure" || t.Status == result.Failed:
		t.Status = result.Failed
	case e.Result != "success":
		t.Status, t.Edit().RawStatus = result.Other, e.Result
	case e.Skipped:
		t.Status = result.Skipped
	default:
		t.Status = result.Passed
	}
}

// conclude gives the test its last word, when no more events can come.
func (t *test) conclude() {
	if !t.done && !t.hidden && t.Status != result.Failed {
		t.MarkUnfinished()
	}
	if t.Status == result.Failed {
		t.Edit().Shape = t.shape()
	}
	t.Flaky = t.Status == result.Passed && t.Retries > 0
}
