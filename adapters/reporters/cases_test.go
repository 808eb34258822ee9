package reporters_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
)

func eachRecordedReport(t *testing.T, check func(name string, report *result.Report)) {
	outputs, _ := filepath.Glob(live.Path("cases", "*", "*", "output.*"))
	if len(outputs) == 0 {
		t.Fatal("no recorded cases")
	}
	for _, path := range outputs {
		if report, err := adapters.ReadBlob(capture.File(path), adapters.Options{}); err == nil {
			check(filepath.Dir(path), report)
		}
	}
}

// butSpans is for a report that was read back, whose spans are lines of the saved file.
var butSpans = cmp.Options{cmpopts.EquateEmpty(), cmpopts.IgnoreTypes(result.Span{})}

var noDetailIsEmpty = cmp.Transformer("detail", func(detail *result.Detail) result.Detail {
	if detail == nil {
		return result.Detail{}
	}
	return *detail
})

func TestEveryRecordedCaseReadsBack(t *testing.T) {
	eachRecordedReport(t, func(name string, report *result.Report) {
		for _, reporter := range machineReadable {
			read := readBack(t, shown(t, reporter, report))
			diff := cmp.Diff(identities(report), identities(read))
			if diff != "" || read.Verdict() != report.Verdict() || read.Counts != report.Counts {
				t.Errorf("%s as %s: %s (%s) became %s (%s) %q\n%s", name, reporter,
					report.Verdict(), report.Counts, read.Verdict(), read.Counts, read.Reasons(), diff)
			}
		}
		report.RanAll = false // only a retry asks, and only of a run that runparity started
		if diff := cmp.Diff(report, readBack(t, shown(t, "json", report)), butSpans, noDetailIsEmpty); diff != "" {
			t.Errorf("%s as json:\n%s", name, diff)
		}
	})
}

// The schema belongs to the CTRF project, so it is not kept here.
func TestEveryReportIsValidCTRF(t *testing.T) {
	path := os.Getenv("RUNPARITY_CTRF_SCHEMA")
	if path == "" {
		path = live.Path("..", "..", "shared", "ctrf", "ctrf.schema.json")
	}
	if _, err := os.Stat(path); err != nil {
		t.Skip("needs CTRF's ctrf.schema.json: set RUNPARITY_CTRF_SCHEMA to its path")
	}
	schema, err := jsonschema.NewCompiler().Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	check := func(name string, report *result.Report) {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(shown(t, "json", report)))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	eachRecordedReport(t, check)
	for name, report := range forOutsiders() {
		check(name, report)
	}
	for seed := range 30 {
		check("a generated report", anyReport.Example(seed))
	}
}
