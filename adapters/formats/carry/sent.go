package carry

import (
	"slices"

	"runparity/adapters/result"
)

// Sent remembers the tests that a writer sent live, since the final report may hold others.
type Sent struct{ tests []*result.Test }

// Add notes a test as sent, and returns its number, from 1.
func (s *Sent) Add(test *result.Test) int {
	s.tests = append(s.tests, test)
	return len(s.tests)
}

// Withdraw notes that what was sent under a number is no longer true of its test.
func (s *Sent) Withdraw(number int) { s.tests[number-1] = nil }

// Settle returns the report's tests that were never sent, and the numbers,
// from 1, of the sent tests that a later run replaced.
func (s *Sent) Settle(report *result.Report) (owed []*result.Test, withdrawn []int) {
	if n := len(s.tests); n <= len(report.Tests) && slices.Equal(s.tests, report.Tests[:n]) {
		return report.Tests[n:], nil
	}
	isOwed := make(map[*result.Test]bool, len(report.Tests))
	for _, test := range report.Tests {
		isOwed[test] = true
	}
	for i, test := range s.tests {
		if !isOwed[test] {
			withdrawn = append(withdrawn, i+1)
		}
		delete(isOwed, test)
	}
	for _, test := range report.Tests {
		if isOwed[test] {
			owed = append(owed, test)
		}
	}
	return owed, withdrawn
}
