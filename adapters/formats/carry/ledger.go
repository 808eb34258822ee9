package carry

import (
	"slices"

	"runparity/adapters/result"
)

// Ledger remembers the tests that a writer sent live, since the final report may hold others.
type Ledger struct{ sent []*result.Test }

// Add notes a test as sent, and returns its number, from 1.
func (l *Ledger) Add(test *result.Test) int {
	l.sent = append(l.sent, test)
	return len(l.sent)
}

// Withdraw notes that what was sent under a number is no longer true of its test.
func (l *Ledger) Withdraw(number int) { l.sent[number-1] = nil }

// Settle returns the report's tests that were never sent, and the numbers,
// from 1, of the sent tests that a later run replaced.
func (l *Ledger) Settle(report *result.Report) (owed []*result.Test, withdrawn []int) {
	if n := len(l.sent); n <= len(report.Tests) && slices.Equal(l.sent, report.Tests[:n]) {
		return report.Tests[n:], nil
	}
	isOwed := make(map[*result.Test]bool, len(report.Tests))
	for _, test := range report.Tests {
		isOwed[test] = true
	}
	for i, test := range l.sent {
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
