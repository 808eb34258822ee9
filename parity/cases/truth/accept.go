package truth

import (
	"cmp"
	"strings"

	"runparity/adapters/result"
)

// Accept makes a parser's result the truth, and keeps what the file says of the
// recording. An empty verdict means that the parser found no result.
func (e *Expect) Accept(report *result.Report, verdict result.Verdict) {
	e.Truth, e.Exact, e.Approved = "Accepted with runparity verify --accept.", new(true), new(true)
	e.Verdict, e.Trusted = cmp.Or(verdict, Unreadable), nil
	e.Counts, e.Tests = countsOf(report), nil
	for _, test := range report.Tests {
		if test.Name == "" {
			continue
		}
		shape := test.Shape()
		e.Tests = append(e.Tests, Test{
			Name: test.Name, Suite: test.Suite, Status: test.Status,
			Description: stated(shape.Description), Message: stated(shape.Message), Trace: stated(shape.Trace),
			Expected: stated(shape.Expected), Actual: stated(shape.Actual),
		})
	}
}

// Draft makes a reading the truth in the words of the corpus, for someone to review.
func (e *Expect) Draft(report *result.Report) {
	e.Verdict, e.Trusted, e.Counts, e.Tests = report.Verdict(), new(report.Trusted()), countsOf(report), []Test{}
	for _, test := range report.Tests {
		if test.Name != "" {
			e.Tests = append(e.Tests, draftTest(test))
		}
	}
}

func countsOf(report *result.Report) map[string]int {
	counts := map[string]int{}
	for _, status := range result.Statuses {
		if n := report.Counts.Of(status); !report.Uncounted.Has(status) && (n > 0 || status != result.Other) {
			counts[status.String()] = n
		}
	}
	return counts
}

func draftTest(test *result.Test) Test {
	draft := Test{Name: test.Name, Status: test.Status}
	if test.Flaky {
		draft.Flaky = new(true)
	}
	if test.Status != result.Failed {
		return draft
	}
	shape := test.Shape()
	draft.Description, draft.Expected, draft.Actual = stated(shape.Description), stated(shape.Expected), stated(shape.Actual)
	if line, _, _ := strings.Cut(shape.Message, "\n"); line != "" && test.RawStatus() != result.Unfinished {
		draft.Detail = []string{line}
	}
	return draft
}

func stated(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
