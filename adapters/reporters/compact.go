package reporters

import (
	"fmt"

	"runparity/adapters/result"
	"runparity/adapters/view"
)

const dotsPerLine = 72

var dots = [...]string{
	result.Passed: ".", result.Failed: "F", result.Skipped: "s", result.Pending: "p", result.Other: "?",
}

// compact prints a character for each test, then the failures.
func compact(out *output) hooks {
	count := 0
	return hooks{
		test: func(test *result.Test) {
			fmt.Fprint(out, view.ToneOf(test.Status).Paint(out.paint, dots[test.Status]))
			count++
			if count%dotsPerLine == 0 {
				out.line(" %d", count)
			}
		},
		summary: func(s *summary) error {
			if count%dotsPerLine != 0 {
				out.line("")
			}
			if count > 0 {
				out.line("")
			}
			return out.draw(s.document(nil))
		},
	}
}
