// Package result is the neutral model of a test run: the events that readers
// emit, the report that they fold into, and the verdict.
//
// A Fold gathers events into runs, and holds each run's tests against the totals that its runner claims.
// What does not fit becomes a Doubt. Reports add up with Sum, Retry and Repeat, which keep what they replace.
package result

import (
	"fmt"
	"slices"
)

// Status is the outcome of a test. The zero value is unknown, never a pass.
type Status uint8

// The statuses of CTRF. docs/verdicts.md says what each covers.
const (
	Other Status = iota
	Passed
	Failed
	Skipped
	Pending
)

// Statuses lists every status in the order that people read them.
var Statuses = [...]Status{Passed, Failed, Skipped, Pending, Other}

var statusNames = [...]string{"other", "passed", "failed", "skipped", "pending"}

func (s Status) String() string { return statusNames[s] }

// ParseStatus reads the CTRF spelling of a status. Any other word gives Other.
func ParseStatus(word string) (Status, bool) {
	at := slices.Index(statusNames[:], word)
	return Status(max(at, 0)), at >= 0
}

// MarshalText spells the status as CTRF does.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText accepts only the spellings of CTRF.
func (s *Status) UnmarshalText(text []byte) error {
	status, ok := ParseStatus(string(text))
	if !ok {
		return fmt.Errorf("unknown status %q: use passed, failed, skipped, pending or other", text)
	}
	*s = status
	return nil
}

// StatusSet is a set of statuses.
type StatusSet uint8

// AllStatuses holds every status.
const AllStatuses StatusSet = 1<<len(statusNames) - 1

// SetOf returns the set of the given statuses.
func SetOf(statuses ...Status) StatusSet {
	var set StatusSet
	for _, status := range statuses {
		set |= 1 << status
	}
	return set
}

// Has reports whether status is in the set.
func (s StatusSet) Has(status Status) bool { return s&(1<<status) != 0 }

// List returns the statuses of the set, in the order of Statuses.
func (s StatusSet) List() []Status {
	var list []Status
	for _, status := range Statuses {
		if s.Has(status) {
			list = append(list, status)
		}
	}
	return list
}
