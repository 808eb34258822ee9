package cargo

import (
	"regexp"
	"strings"

	"runparity/adapters/result"
)

// thread 'tests::halves' (21799) panicked at src/lib.rs:16:27:    Rust 1.95
// thread 'tests::halves' panicked at 'too dry', src/lib.rs:16:27    Rust 1.72 and earlier
var panicHeading = regexp.MustCompile(`thread '(.*?)'(?: \(\d+\))? panicked at (?:'((?s).*?)', \S+:\d+:\d+|.*:\d+:\d+:)(?:\n|$)`)

const (
	backtraceHint = "note: run with `RUST_BACKTRACE="
	// What libtest says of a #[should_panic] test.
	wrongPanic = "note: panic did not contain expected string"
	noPanic    = "note: test did not panic as expected"
)

// ShapeOf reads a failure from what its test printed. assert_eq! names a left
// and a right value and not which was expected, so both stay in the message.
func ShapeOf(output string) result.Shape {
	output = strings.Trim(output, "\n")
	return result.Shape{Message: strings.TrimSpace(messageOf(output)), Trace: output}
}

func messageOf(output string) string {
	if at := strings.LastIndex(output, noPanic); at >= 0 {
		return firstLine(output[at+len("note: "):])
	}
	// Earlier panics were caught, or belong to threads that the test then joined.
	if at := strings.LastIndex(output, " panicked at "); at >= 0 {
		last := output[strings.LastIndexByte(output[:at], '\n')+1:]
		if match := panicHeading.FindStringSubmatchIndex(last); match != nil && match[4] >= 0 {
			return last[match[4]:match[5]]
		} else if match != nil {
			return panicMessage(last[match[1]:])
		}
	}
	// Error: "no stock"    from a test that returns a Result
	if at := strings.LastIndex("\n"+output, "\nError: "); at >= 0 {
		return panicMessage(output[at:])
	}
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "error") || strings.HasPrefix(line, "fatal runtime error") {
			return line
		}
	}
	return ""
}

func panicMessage(text string) string {
	for _, end := range [...]string{backtraceHint, "\nstack backtrace:", wrongPanic} {
		text, _, _ = strings.Cut(text, end)
	}
	return text
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func panickedThread(text string) (name string, found bool) {
	if !strings.Contains(text, " panicked at ") {
		return "", false
	}
	_, rest, _ := strings.Cut(text, "thread '")
	name, _, found = strings.Cut(rest, "' ")
	return name, found
}
