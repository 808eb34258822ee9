// Package jserror is what the readers of Mocha, Jest and Vitest share: above all, how a JavaScript error reads.
package jserror

import (
	"cmp"
	"regexp"
	"strings"

	"runparity/adapters/result"
)

// maxFurther is the size of a trace past which a test's further errors are left out.
const maxFurther = 64 << 10

// A frame of V8 or of Vitest, or a line of quoted source:
//
//	    at Object.toBe (garden.test.js:4:46)
//	 ❯ train.test.js:6:48
//	> 4 |     test('counts tulips', () => {
var frame = regexp.MustCompile(`^\s+at \S.*[)\d>]$|^ ❯ \S.*:\d+$|^>? +\d+ ?\|(?: |$)`)

// IsFrame reports whether a line belongs to a stack trace.
func IsFrame(line string) bool {
	return (strings.HasPrefix(line, " ") || strings.HasPrefix(line, ">")) && frame.MatchString(line)
}

// Split divides an error at its first frame. The side reporters follow the same rule.
func Split(text string) (message, trace string) {
	at := 0
	for line := range strings.Lines(text) {
		if at > 0 && IsFrame(strings.TrimRight(line, "\r\n")) {
			break
		}
		at += len(line)
	}
	return strings.TrimSpace(text[:at]), strings.TrimRight(text[at:], " \r\n")
}

// Attach gives a test an error, and the block that tells of it. The first is its shape; further ones extend its trace.
func Attach(test *result.Test, shape result.Shape, block result.Span) {
	switch detail := test.Edit(); {
	case detail.Shape == result.Shape{}:
		detail.Shape, test.Span = shape, block.With(test.Span)
	case len(detail.Trace) < maxFurther:
		detail.Trace = Join(detail.Trace, "\n"+shape.Message, shape.Trace)
		test.Span = test.Span.Near(block)
	}
}

// Join puts the parts that are not empty on lines of their own.
func Join(parts ...string) string {
	var joined string
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += "\n"
		}
		joined += part
	}
	return joined
}

// RunError makes an error outside any test. what says where it arose, and may be empty.
func RunError(what, file string, shape result.Shape) result.RunError {
	first, rest, _ := strings.Cut(shape.Message, "\n")
	if what != "" && first != "" {
		first = what + ": " + first
	}
	return result.RunError{Message: cmp.Or(first, what, "error outside any test"), File: file, Trace: Join(rest, shape.Trace)}
}

// IsCoverageFailure reports a missed threshold as Vitest, nyc and c8 print it after the summary.
//
//	ERROR: Coverage for lines (50%) does not meet global threshold (90%)
func IsCoverageFailure(line string) bool {
	return (strings.HasPrefix(line, "ERROR: Coverage for ") || strings.HasPrefix(line, "ERROR: Uncovered ")) &&
		strings.Contains(line, " threshold (")
}

// FailRun reports a run that consists of one error.
func FailRun(emit result.Emit, failure result.RunError) {
	emit.Error(failure)
	emit.End(result.Ending{Complete: true, Part: true})
}
