package gotest

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/result"
)

const indent = "    "

// describe turns the output of a test that did not pass into its shape: what
// it logged is the message, and what it printed or crashed with is the trace.
func (r *runningTest) describe() *result.Test {
	test, output, held := r.test, r.said, r.output
	r.said, r.output = "", nil
	if test.Status != result.Passed {
		test.Span = r.span.With(test.Span)
	}
	if output == "" && held == nil || test.Status == result.Passed {
		return test
	}
	if held != nil {
		output = held.String()
	}
	if strings.IndexByte(output, ansi.ESC) >= 0 {
		output = ansi.Strip(output)
	}
	if strings.HasPrefix(test.Name, "Example") && describeExample(test, output) {
		return test
	}
	var logged, printed []string
	inLog, crashed := false, false
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		at, file, number := logStart(line)
		switch {
		case inLog && strings.HasPrefix(line, indent+indent):
			logged = append(logged, line[len(indent):])
		case at >= 0 && !crashed:
			if logged, inLog = append(logged, line[at:]), true; at > len(indent) {
				printed = append(printed, line[:at-len(indent)])
			}
			if test.Status == result.Failed && strings.HasSuffix(file, "_test.go") {
				test.File, test.Line = file, number
			}
		default:
			if printed, inLog = append(printed, line), false; !crashed && isCrash(line) {
				logged, crashed = append(logged, line), true
			}
		}
	}
	detail := test.Edit()
	detail.Message = strings.Clone(strings.TrimSpace(strings.Join(logged, "\n")))
	if test.Status == result.Failed {
		detail.Trace = strings.Clone(strings.Trim(strings.Join(printed, "\n"), "\n"))
	}
	return test
}

// logStart finds where t.Log's text begins, or gives -1. Go 1.26, after four spaces:
//
//	cart_test.go:12: total = 7, want 8
func logStart(line string) (at int, file string, number int32) {
	head, tail, found := strings.Cut(line, ".go:")
	at = strings.LastIndex(head, indent)
	digits, _, closed := strings.Cut(tail, ":")
	if !found || !closed || at < 0 {
		return -1, "", 0
	}
	parsed, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return -1, "", 0
	}
	at += len(indent)
	return at, line[at : len(head)+len(".go")], int32(parsed)
}

func isCrash(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}

// cutCrash returns the line that opens a crash, and the output from there on.
func cutCrash(output string) (first, crash string) {
	for line := range strings.Lines(output) {
		if isCrash(line) {
			return strings.TrimSpace(line), output
		}
		output = output[len(line):]
	}
	return "", ""
}

// Go 1.26:
//
//	got:
//	11
//	want:
//	10
func describeExample(test *result.Test, output string) bool {
	rest, ok := strings.CutPrefix(output, "got:\n")
	for _, separator := range []string{"\nwant:\n", "\nwant (unordered):\n"} {
		if got, want, found := strings.Cut(rest, separator); ok && found {
			test.Edit().Shape = result.Shape{Message: strings.TrimSpace(output), Actual: strings.TrimSpace(got), Expected: strings.TrimSpace(want)}
			return true
		}
	}
	return false
}
