package truth

import (
	"cmp"
	"strings"

	"runparity/adapters/external"
	"runparity/adapters/result"
)

// Accept makes a parser's result the truth, and keeps what the file says of the recording.
func (e *Expect) Accept(output *external.Output) {
	e.Truth, e.Exact, e.Approved = "Accepted with runparity verify --accept.", new(true), new(true)
	e.Verdict, e.VerdictWord = Verdicts{cmp.Or(output.Verdict(), Unreadable)}, output.Said.Word
	e.Trusted, e.Tests = nil, nil
	if output.Concludes {
		e.Trusted = new(output.Report.Trusted())
	}
	e.take(output.Report, func(test *result.Test, want *Test) {
		want.Word = output.Words[test]
		want.Suite, want.Message, want.Trace = test.Suite, stated(test.Shape().Message), stated(test.Shape().Trace)
	})
}

// Draft makes a reading the truth in the words of the corpus, for someone to review.
func (e *Expect) Draft(report *result.Report) {
	e.Verdict, e.Trusted, e.Tests = Verdicts{report.Verdict()}, new(report.Trusted()), []Test{}
	e.take(report, func(test *result.Test, want *Test) {
		line, _, _ := strings.Cut(test.Shape().Message, "\n")
		if test.Status != result.Failed {
			want.Description, want.Expected, want.Actual = nil, nil, nil
		} else if line != "" && test.RawStatus() != result.Unfinished {
			want.Detail = []string{line}
		}
		if test.Flaky {
			want.Flaky = new(true)
		}
	})
}

// take states a report's totals and named tests. adjust says how much of each test's text is stated.
func (e *Expect) take(report *result.Report, adjust func(*result.Test, *Test)) {
	e.Counts = map[string]int{}
	for _, status := range result.Statuses {
		if n := report.Counts.Of(status); !report.Uncounted.Has(status) && (n > 0 || status != result.Other) {
			e.Counts[status.String()] = n
		}
	}
	for _, test := range report.Tests {
		if shape := test.Shape(); test.Name != "" {
			want := Test{Name: test.Name, Status: test.Status, Description: stated(shape.Description)}
			want.Expected, want.Actual = stated(shape.Expected), stated(shape.Actual)
			adjust(test, &want)
			e.Tests = append(e.Tests, want)
		}
	}
}

func stated(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
