package ctrf

import (
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/result"
)

// supersededRun is an earlier run that a later one replaced.
type supersededRun struct {
	Verdict         result.Verdict    `json:"verdict"`
	Counts          result.Counts     `json:"counts"`
	Uncounted       []result.Status   `json:"uncounted,omitempty"`
	Failures        []failure         `json:"failures,omitempty"`
	Errors          []result.RunError `json:"errorDetails,omitempty"`
	Reasons         []string          `json:"reasons,omitempty"`
	Doubts          []result.Doubt    `json:"doubts,omitempty"`
	SummaryDetected bool              `json:"summaryDetected"`
	Format          string            `json:"format"`
	Confidence      result.Confidence `json:"confidence"`
	ExitCode        *int              `json:"exitCode"`
}

// failure is written like any test of the report.
type failure struct{ test *result.Test }

func (f failure) MarshalJSONTo(tokens *jsontext.Encoder) error {
	return tokens.WriteValue(AppendTest(nil, f.test, SuiteList))
}

func (f *failure) UnmarshalJSONFrom(tokens *jsontext.Decoder) error {
	var entry Test
	err := entry.UnmarshalJSONFrom(tokens)
	f.test = entry.Result()
	return err
}

func supersededOf(report *result.Report) []supersededRun {
	var runs []supersededRun
	for _, old := range report.Superseded {
		run := supersededRun{
			Verdict: old.Verdict(), Counts: old.Counts, Uncounted: old.Uncounted.List(),
			Errors: old.Errors, Reasons: old.Reasons(), Doubts: old.Doubts, SummaryDetected: old.SummaryDetected,
			Format: old.Format, Confidence: old.Confidence, ExitCode: old.ExitCode,
		}
		for _, test := range old.Failures() {
			run.Failures = append(run.Failures, failure{test})
		}
		runs = append(runs, run)
	}
	return runs
}

func restoreSuperseded(runs []supersededRun) []*result.Report {
	var reports []*result.Report
	for _, run := range runs {
		old := &result.Report{
			Counts: run.Counts, Uncounted: result.SetOf(run.Uncounted...),
			Errors: run.Errors, Doubts: doubtsOf(run.Reasons, run.Doubts), SummaryDetected: run.SummaryDetected,
			Format: run.Format, Confidence: run.Confidence, ExitCode: run.ExitCode,
		}
		for _, failed := range run.Failures {
			old.Tests = append(old.Tests, failed.test)
		}
		reports = append(reports, old)
	}
	return reports
}

// WithFewFailures lists at most n failures of superseded runs, for a format that has only one line for them.
func (e RunExtra) WithFewFailures(n int) RunExtra {
	for i := range e.Run.Superseded {
		run := &e.Run.Superseded[i]
		run.Failures = run.Failures[:min(n, len(run.Failures))]
		n -= len(run.Failures)
	}
	return e
}
