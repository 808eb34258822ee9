package playwright

import (
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// The counters, in the order that they are printed. The first three list their tests.
const (
	failed = iota
	interrupted
	flaky
	skipped
	didNotRun
	passed
)

var counterWords = []string{"failed", "interrupted", "flaky", "skipped", "did not run", "passed"}

// summary is the last counters that stood together.
type summary struct {
	counts  [passed + 1]int
	word    int // the last
	span    result.Span
	entries []listed
	inList  bool // its last line is an entry
}

type listed struct {
	title string
	word  int
	at    result.Span
	rest  string // the further lines of the title
}

// ran counts the tests that have an outcome of their own.
func (s *summary) ran() int { return s.named() + s.counts[passed] }

func (s *summary) named() int { return s.counts[failed] + s.counts[interrupted] + s.counts[flaky] }

func (r *reader) adjoins() bool {
	gap := r.Line.Number - int(r.span.Last)
	return r.span.Last > 0 && (gap <= 1 || r.inList && gap <= maxTitleLines)
}

func (r *reader) continues(m console.Match) bool {
	return m[1] == "" && r.adjoins() && slices.Index(counterWords, m[3]) > r.word
}

func (r *reader) restarts(m console.Match) bool { return m[1] != "" || r.isOpen(m) }

func (r *reader) restart(m console.Match) {
	r.noteStray()
	r.summary = summary{}
	r.count(m)
}

func (r *reader) count(m console.Match) {
	r.word, r.inList = slices.Index(counterWords, m[3]), false
	r.counts[r.word] = m.Int(2)
	r.extend()
}

func (r *reader) isEntry(console.Match) bool { return r.adjoins() && r.word <= flaky }

func (r *reader) entry(m console.Match) {
	r.entries, r.inList = append(r.entries, listed{title: r.shared(m[1]), word: r.word, at: r.Here()}), true
	r.extend()
}

func (r *reader) endsEntry(console.Match) bool { return r.inList && r.adjoins() }

func (r *reader) endEntry(m console.Match) {
	r.entries[len(r.entries)-1].rest = jserror.Join(r.Above().Text, m[1])
	r.extend()
}

// extend ends the run if the counters have come to the header's total or, with no header, say how it went.
func (r *reader) extend() {
	r.span = r.span.Near(r.Here())
	counted := r.ran() + r.counts[skipped] + r.counts[didNotRun]
	switch {
	case r.Ending.Announced && counted == r.total:
		r.State = console.Summed
	case r.Ending.Announced:
		r.State = running
	case len(r.entries) > 0 || r.word == passed && strings.HasSuffix(r.Line.Text, ")"):
		r.State = console.Summed
	}
}

func (r *reader) borneOut() bool { return r.showsAll() && len(r.entries) >= r.named() }

// showsAll reports whether the output shows as many tests as the summary says have run.
func (r *reader) showsAll() bool {
	if r.isDotted() {
		return r.passDots >= r.counts[passed]+r.counts[flaky]
	}
	return len(r.Tests) >= r.ran()
}

func (r *reader) isDotted() bool { return len(r.Tests) == 0 }

func (r *reader) Closing() {
	if r.State != console.Summed {
		r.decideUnsummed()
		if r.begun > 0 {
			r.dropUnknown()
		}
		return
	}
	// The dots are all the evidence that the passes ran.
	unnamed := r.isDotted() && (!r.Ending.Announced || r.showsAll())
	unmarked := r.begun > 0 && r.showsAll()
	notRun := r.counts[skipped] + r.counts[didNotRun]
	claim := result.Counts{
		Passed: r.counts[passed] + r.counts[flaky], Failed: r.counts[failed] + r.counts[interrupted], Skipped: notRun,
	}
	r.dropPrints()
	r.decide()
	claim.Pending = r.Tally().Pending // Playwright counts them as passed
	claim.Passed = max(0, claim.Passed-claim.Pending)
	r.Claim(claim)
	r.Ending.Span = r.span
	r.Deduce()
	// The line reporter does not say which tests were skipped.
	dropped := r.dropUnknown()
	if dropped && unmarked || unnamed {
		r.Ending.Quiet = result.SetOf(result.Passed, result.Skipped)
	}
	r.weighNotRun()
}

func (r *reader) dropUnknown() (some bool) {
	before := len(r.Tests)
	r.Drop(func(test *console.Test) bool { return test.Status == result.Other })
	return len(r.Tests) < before
}

// weighNotRun is for the tests that never had their turn, which early versions count as skipped.
func (r *reader) weighNotRun() {
	// The summary tells of errors only if some test ran.
	if r.ran() == 0 && r.stray.Text != "" {
		r.failOutside("")
	}
	red := r.Ending.Claim.Failed > 0 || r.Erred()
	if red || r.counts[didNotRun] > 0 {
		r.Ending.Quiet |= result.SetOf(result.Skipped)
	}
	if !red && r.counts[didNotRun] > 0 {
		text := fmt.Sprintf("%d of the tests did not run", r.counts[didNotRun])
		r.Emit.Doubt(result.NotAllRan, int(r.span.First), text)
	}
}
