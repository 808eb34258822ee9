package ctrf

import (
	"bufio"
	"cmp"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/result"
)

type summary struct {
	Tests   int   `json:"tests"`
	Passed  int   `json:"passed"`
	Failed  int   `json:"failed"`
	Skipped int   `json:"skipped"`
	Pending int   `json:"pending"`
	Other   int   `json:"other"`
	Start   int64 `json:"start"`
	Stop    int64 `json:"stop"`
}

type tool struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

type runExtra struct {
	Verdict         result.Verdict    `json:"verdict"`
	Trusted         bool              `json:"trusted"`
	Reasons         []string          `json:"reasons"`
	Errors          []string          `json:"errors"`
	SummaryDetected bool              `json:"summaryDetected"`
	Format          string            `json:"format"`
	Confidence      result.Confidence `json:"confidence"`
	ExitCode        *int              `json:"exitCode"`
	Mode            string            `json:"mode"`
	TTY             string            `json:"tty"`
	ErrorDetails    []result.RunError `json:"errorDetails,omitempty"`
	Uncounted       []result.Status   `json:"uncounted,omitempty"`
}

type testExtra struct {
	ID          string `json:"id"`
	Description string `json:"description,omitempty"`
	Expected    string `json:"expected,omitempty"`
	Actual      string `json:"actual,omitempty"`
	Nameless    bool   `json:"nameless,omitzero"`
}

type test struct {
	Name      string   `json:"name"`
	Status    string   `json:"status"`
	Duration  int64    `json:"duration"`
	Suite     []string `json:"suite,omitempty"`
	FilePath  string   `json:"filePath,omitempty"`
	Line      int32    `json:"line,omitzero"`
	Message   string   `json:"message,omitempty"`
	Trace     string   `json:"trace,omitempty"`
	RawStatus string   `json:"rawStatus,omitempty"`
	Retries   uint16   `json:"retries,omitzero"`
	Flaky     bool     `json:"flaky,omitzero"`
	Extra     struct {
		Ours testExtra `json:"runparity.test"`
	} `json:"extra"`
}

// Write prints a report as a CTRF document, one test a line.
func Write(w io.Writer, report *result.Report) error {
	out := bufio.NewWriterSize(w, 64<<10)
	var failure error
	put := func(before string, value any) {
		_, _ = out.WriteString(before)
		encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
		failure = cmp.Or(failure, err)
		_, _ = out.Write(encoded)
	}
	put(`{"reportFormat":"CTRF","specVersion":"0.0.0","generatedBy":"runparity","results":{`+"\n"+`"tool":`,
		tool{cmp.Or(report.Format, "unknown"), report.RunnerVersion})
	counts := report.Counts
	put(",\n"+`"summary":`, summary{counts.Total(), counts.Passed, counts.Failed, counts.Skipped, counts.Pending, counts.Other, 0, 0})
	extra := runExtra{
		Verdict: report.Verdict(), Trusted: report.Trusted(), Reasons: report.Explain(), SummaryDetected: report.SummaryDetected,
		Format: report.Format, Confidence: report.Confidence, ExitCode: report.ExitCode, Mode: report.Mode, TTY: report.TTY, ErrorDetails: report.Errors,
	}
	for _, err := range report.Errors {
		extra.Errors = append(extra.Errors, err.String())
	}
	put(",\n"+`"extra":{"runparity.run":`, extra)
	_, _ = out.WriteString("},\n" + `"tests":[`)
	separator := "\n"
	for _, t := range report.Tests {
		shape := t.Shape()
		entry := test{
			Name: cmp.Or(t.Name, t.ID, "0"), Status: t.Status.String(), Duration: t.Duration.Milliseconds(), Suite: t.Suite, FilePath: t.File, Line: t.Line,
			Message: shape.Message, Trace: shape.Trace, RawStatus: t.RawStatus(), Retries: t.Retries, Flaky: t.Flaky,
		}
		entry.Extra.Ours = testExtra{t.RunnerID(), shape.Description, shape.Expected, shape.Actual, t.Name == ""}
		put(separator, &entry)
		separator = ",\n"
	}
	_, _ = out.WriteString("\n]}}\n")
	return cmp.Or(failure, out.Flush())
}
