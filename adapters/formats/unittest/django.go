package unittest

import (
	"fmt"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// django is what Django's runner prints around unittest's lines. After Ctrl-C it sums up
// what has run, says OK and exits 0, so only the number of tests that it found shows the loss.
type django struct {
	found      int
	foundLate  bool
	tornDownAt int // the last line about a test database, after the summary
}

var found = console.Re(`^Found (\d+) test\(s\)\.$`)

func (r *reader) failInWorker(m console.Match) {
	r.Failure(named(m[1], m[2]), func(text string) result.Shape {
		exception, _, _ := strings.Cut(text, "\n\n")
		return result.Shape{Message: strings.TrimSpace(exception), Trace: text}
	})
}

func (r *reader) lacksFound(console.Match) bool { return r.found == 0 && !r.foundLate }

// noteLateFound is for a pipe, where stdout comes last. Anywhere but right after
// Django's own last line, the number may be the next run's, and is held against neither.
func (r *reader) noteLateFound(m console.Match) {
	r.foundLate = true
	if r.tornDownAt == r.Line.Number-1 {
		r.found = m.Int(1)
	}
}

// weighFound allows for a class whose hook skips it: that is one skip, and none of its tests count as run.
func (r *reader) weighFound() {
	skipsAreNamed := len(r.Tests) == r.ran && r.Tally().Skipped == r.stated.Skipped
	skipsAreTests := r.stated.Skipped == 0 || skipsAreNamed || len(r.dots) == r.ran
	if r.ran < r.found && skipsAreTests {
		r.Doubt(result.NotAllRan, fmt.Sprintf("Django found %d tests, but ran %d", r.found, r.ran))
	}
}
