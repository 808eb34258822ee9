// Package nodetest is what the TAP and spec readers share of node --test: its
// summary, and one shape for a failure whichever reporter printed it.
// harness/runners/node/reporter.cjs gives the side channel the same shape.
package nodetest

import (
	"strconv"
	"strings"

	"runparity/adapters/result"
)

// Counter is one line of a summary.
type Counter uint8

// The counters, in the order that Node prints them.
const (
	Tests Counter = iota
	Suites
	Pass
	Fail
	Cancelled
	Skipped
	Todo
	Duration
)

var counterNames = map[string]Counter{
	"tests": Tests, "suites": Suites, "pass": Pass, "fail": Fail, "cancelled": Cancelled,
	"skipped": Skipped, "skip": Skipped, "todo": Todo, "duration_ms": Duration,
}

// ParseCounter reads what follows the "# " or "ℹ " of a summary line. tape pads its numbers.
//
//	pass 4
//	duration_ms 734.282219
func ParseCounter(text string) (counter Counter, value int, ok bool) {
	word, number, _ := strings.Cut(text, " ")
	if counter, ok = counterNames[word]; !ok {
		return 0, 0, false
	}
	if counter == Duration {
		number, _, _ = strings.Cut(number, ".")
	}
	parsed, err := strconv.ParseUint(strings.TrimSpace(number), 10, 29)
	return counter, int(parsed), err == nil
}

// Summary is the counters that close a run.
type Summary struct {
	values [Duration + 1]int
	stated uint8
	Span   result.Span
}

// Set records a counter.
func (s *Summary) Set(counter Counter, value, line int) {
	s.Span = result.At(line).Near(s.Span)
	s.values[counter] = value
	s.stated |= 1 << counter
}

// Has reports whether the counter was stated.
func (s *Summary) Has(counter Counter) bool { return s.stated&(1<<counter) != 0 }

// Of returns a counter, or 0 if it was not stated.
func (s *Summary) Of(counter Counter) int { return s.values[counter] }

// Decisive reports whether the summary says both what passed and what failed.
func (s *Summary) Decisive() bool { return s.Has(Pass) && s.Has(Fail) }

// Red reports whether the summary states a failure. Before a run's first result such a summary is
// kept as a run of its own, where a green one is taken for a test's output.
func (s *Summary) Red() bool { return s.Decisive() && s.Of(Fail)+s.Of(Cancelled) > 0 }

// Ending turns the counters into a claim. Node counts a timeout as cancelled,
// and each of the expectedFailures, which are pending here, as a pass.
func (s *Summary) Ending(expectedFailures int) result.Ending {
	if !s.Decisive() {
		return result.Ending{}
	}
	ending := result.Ending{Complete: true, Span: s.Span, Stated: result.SetOf(result.Passed, result.Failed), Claim: result.Counts{
		Passed: s.Of(Pass) - expectedFailures, Failed: s.Of(Fail) + s.Of(Cancelled),
		Skipped: s.Of(Skipped), Pending: s.Of(Todo) + expectedFailures,
	}}
	if s.Has(Skipped) {
		ending.Stated |= result.SetOf(result.Skipped)
	}
	if s.Has(Todo) {
		ending.Stated |= result.SetOf(result.Pending)
	}
	return ending
}

// Unexplained returns how many tests the summary counts under no outcome, as
// when it is cut before its "cancelled" line.
func (s *Summary) Unexplained() int {
	return max(0, s.Of(Tests)-s.Of(Pass)-s.Of(Fail)-s.Of(Cancelled)-s.Of(Skipped)-s.Of(Todo))
}

// BareEnding closes a run that is counters alone.
func (s *Summary) BareEnding() result.Ending {
	ending := s.Ending(0)
	ending.Bare = true
	if ending.Claim.Other = s.Unexplained(); ending.Claim.Other > 0 {
		ending.Stated |= result.SetOf(result.Other)
	}
	return ending
}

// FailsRun reports whether a diagnostic is one with which Node fails a run that may have no failed test.
//
//	Error: Test "polls" at a.test.js:3:1 generated asynchronous activity after the test ended. This ...
//	Error: 61.54% line coverage does not meet threshold of 90%.
func FailsRun(diagnostic string) bool {
	return strings.HasPrefix(diagnostic, "Error: ") &&
		(strings.Contains(diagnostic, " generated asynchronous activity after the test ended") ||
			strings.Contains(diagnostic, " coverage does not meet threshold of "))
}
