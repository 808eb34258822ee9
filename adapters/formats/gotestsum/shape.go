package gotestsum

import (
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/formats/gotest"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// describe has the Go reader tell a test's message from its trace, so that both formats tell them alike.
// It puts back the lines around the output, which gotestsum takes off.
func describe(test *console.Test, output string) {
	if output == "" {
		return
	}
	unfinished := test.RawStatus() == result.Unfinished
	text := gotest.Text.New(func(event result.Event) {
		if event.Kind == result.TestFinished && event.Test.Name == test.Name && event.Test.Detail != nil {
			test.Edit().Shape, test.File, test.Line = event.Test.Shape(), event.Test.File, event.Test.Line
		}
	})
	start, outcome := "=== RUN   "+test.Name, "--- FAIL: "+test.Name+" ("
	if _, own, found := strings.Cut(output, start+"\n"); found {
		output = own
	}
	text.Line(lines.Line{Text: start})
	for line := range strings.SplitSeq(output, "\n") {
		if line != start && !strings.HasPrefix(strings.TrimLeft(line, " "), outcome) {
			text.Line(lines.Line{Text: line})
		}
	}
	if test.Status == result.Skipped {
		text.Line(lines.Line{Text: "--- SKIP: " + test.Name + " (0.00s)"})
	} else if !unfinished {
		text.Line(lines.Line{Text: outcome + "0.00s)"})
	}
	text.End()
}

var cause = console.Re(`(?m)^(?:panic|fatal error): .*|(?:build|setup) failed`)

func packageError(pkg, output string, span result.Span) result.RunError {
	message := "the package failed outside its tests"
	if found := cause.Find(output); found != nil {
		message = found[0]
	}
	return result.RunError{Message: message, File: pkg, Trace: output, Span: span}
}
