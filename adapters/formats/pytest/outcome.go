package pytest

import (
	"cmp"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// outcome is what pytest says of one report. A test has a report for its setup,
// its call, its teardown and each subtest, and pytest's totals count reports.
type outcome uint8

const (
	unknown outcome = iota
	passed
	failed
	skipped
	xfailed
	xpassed
	errored
	rerun
	outcomes
)

var outcomeTable = [outcomes]struct {
	status result.Status
	raw    string
}{
	passed:  {result.Passed, ""},
	failed:  {result.Failed, ""},
	skipped: {result.Skipped, ""},
	xfailed: {result.Pending, "xfail"},
	xpassed: {result.Passed, "xpass"},
	errored: {result.Failed, "error"},
}

func (o outcome) status() result.Status { return outcomeTable[o].status }

func (o outcome) fails() bool { return o.status() == result.Failed }

// tally counts reports by outcome.
type tally [outcomes]int

func (t tally) failures() int { return t[failed] + t[errored] }

func (t tally) total() int { return t[passed] + t[skipped] + t[xfailed] + t[xpassed] + t.failures() }

// covers reports whether totals agree with what was shown. Errors of collection have no place in the progress.
func (t tally) covers(shown tally) bool {
	return t[passed] == shown[passed] && t.failures() >= shown.failures()
}

// conclude gives a test an outcome. Once a report of it has failed, no later one changes that.
func conclude(test *result.Test, how outcome, reason string) {
	if test.Status == result.Failed {
		return
	}
	test.Status = how.status()
	test.ClearOutcomeText()
	test.Flaky = test.Retries > 0 && test.Status == result.Passed
	if raw := outcomeTable[how].raw; raw != "" || reason != "" {
		test.Edit().RawStatus, test.Edit().Message = raw, strings.Clone(reason)
	}
}

// explain adds the text of a failed report. The first gives the message and the span, and all add to the trace.
func explain(test *result.Test, message, trace string, span result.Span) {
	detail := test.Edit()
	if detail.Message == "" && message != "" {
		test.Span = span.With(test.Span)
	} else {
		test.Span = test.Span.With(span)
	}
	detail.Message = cmp.Or(detail.Message, message)
	switch {
	case detail.Trace == "":
		detail.Trace = trace
	case trace != "" && len(detail.Trace) < maxJoinedTrace:
		detail.Trace = lines.Clip(detail.Trace + "\n\n" + trace)
	}
}

// maxJoinedTrace is the size past which the traces of further subtests are left out.
const maxJoinedTrace = 64 << 10

// retry undoes the outcome of an attempt that pytest-rerunfailures repeats.
func retry(test *result.Test) {
	test.Status = result.Other
	test.ClearOutcomeText()
	test.Retries = max(test.Retries, test.Retries+1)
}

// bareReason removes the label that pytest puts before the reason for a skip or an expected failure.
func bareReason(reason string) string {
	if reason == "Skipped" {
		return ""
	}
	return strings.TrimPrefix(strings.TrimPrefix(reason, "Skipped: "), "reason: ")
}

func collectionError(file, message, trace string) result.RunError {
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n")
	file, _, _ = strings.Cut(file, "::")
	return result.RunError{File: file, Message: cmp.Or(message, "error during collection"), Trace: trace}
}
