package result

import (
	"fmt"
	"strings"
)

// Counts is a number of tests for each status.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Pending int `json:"pending"`
	Other   int `json:"other,omitzero"`
}

// Tally counts tests by status.
func Tally(tests []*Test) Counts {
	var counts Counts
	for _, test := range tests {
		counts.Add(test.Status, 1)
	}
	return counts
}

// Of returns the number of tests with the status.
func (c Counts) Of(status Status) int { return *c.counter(status) }

// Add counts n more tests with the status.
func (c *Counts) Add(status Status, n int) { *c.counter(status) += n }

// Plus returns the sum of both counts.
func (c Counts) Plus(other Counts) Counts {
	for _, status := range Statuses {
		c.Add(status, other.Of(status))
	}
	return c
}

// Total returns the number of tests of any status.
func (c Counts) Total() int { return c.Passed + c.Failed + c.Skipped + c.Pending + c.Other }

// String lists the counts that are not zero, as in "3 passed, 1 failed".
func (c Counts) String() string {
	var parts []string
	for _, status := range Statuses {
		if n := c.Of(status); n != 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, status))
		}
	}
	if len(parts) == 0 {
		return "no tests counted"
	}
	return strings.Join(parts, ", ")
}

func (c *Counts) counter(status Status) *int {
	switch status {
	case Passed:
		return &c.Passed
	case Failed:
		return &c.Failed
	case Skipped:
		return &c.Skipped
	case Pending:
		return &c.Pending
	default:
		return &c.Other
	}
}
