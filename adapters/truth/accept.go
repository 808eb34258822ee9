package truth

import (
	"cmp"

	"runparity/adapters/result"
)

const acceptedTruth = "Accepted with runparity verify --accept."

// Accept makes a parser's result the truth, and keeps what the file says of the
// recording. An empty verdict means that the parser found no result.
func (e *Expect) Accept(report *result.Report, verdict result.Verdict) {
	e.Truth, e.Approved, e.Verdict, e.Trusted = acceptedTruth, new(true), cmp.Or(verdict, Unreadable), nil
	e.Counts, e.Tests = map[string]int{}, nil
	for _, status := range result.Statuses {
		if count := report.Counts.Of(status); count > 0 || status != result.Other && !report.Uncounted.Has(status) {
			e.Counts[status.String()] = count
		}
	}
	for _, test := range report.Tests {
		if test.Name == "" {
			continue
		}
		shape := test.Shape()
		stated := func(text string) *string {
			if text == "" {
				return nil
			}
			return &text
		}
		e.Tests = append(e.Tests, Test{
			Name: test.Name, Suite: test.Suite, Status: test.Status,
			Description: stated(shape.Description), Message: stated(shape.Message), Trace: stated(shape.Trace),
			Expected: stated(shape.Expected), Actual: stated(shape.Actual),
		})
	}
}
