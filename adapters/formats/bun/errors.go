package bun

import (
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// Bun 1.3. The source and the frames may be missing.
//
//	4 |   test('counts tins', () => { expect(5).toBe(6); });
//	                                            ^
//	error: expect(received).toBe(expected)
//
//	Expected: 6
//	Received: 5
//
//	      at <anonymous> (/home/dev/project/pantry.test.js:4:41)
var (
	source = console.Re(`^ *\d+ \|(?: |$)|^ *\^$`)
	head   = console.Re(`^(?:error|\w*(?:Error|Exception))(?::|$)`)
	frame  = console.Re(`^ +at \S`)
)

// errorsIn finds the errors among what a test printed.
func errorsIn(text string) (errors []result.Shape) {
	var quoted, message, frames []string
	finish := func() {
		if len(message) > 0 {
			errors = append(errors, shape(message, append(quoted, frames...)))
		}
		quoted, message, frames = nil, nil, nil
	}
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case source.Matches(line):
			if len(message) > 0 {
				finish()
			}
			quoted = append(quoted, line)
		case len(frames) > 0 && head.Matches(line):
			finish()
			message = []string{line}
		case len(message) > 0 && frame.Matches(line):
			frames = append(frames, line)
		case len(frames) == 0 && (len(quoted)+len(message) > 0 || head.Matches(line)):
			message = append(message, line)
		}
	}
	finish()
	return errors
}

func shape(message, trace []string) result.Shape {
	text, _, _ := strings.Cut(strings.Join(message, "\n"), "\n::error ") // GitHub's annotation says it again
	text = strings.TrimSpace(strings.TrimPrefix(text, "error: "))
	found := result.Shape{Message: text, Trace: strings.Join(trace, "\n")}
	found.Expected, found.Actual = jserror.Values(found.Message)
	return found
}
