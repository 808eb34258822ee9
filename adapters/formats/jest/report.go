package jest

import (
	"slices"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/formats/jsonwalk"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// JSON is the report of Jest, which Vitest writes too.
var JSON = format.Format{
	Name:       "jest-json",
	About:      "jest --json, and vitest --reporter=json",
	Confidence: result.Exact,
	Carries:    result.Message,
	Cues:       cue.List(cue.Starts(`{"numFailedTestSuites":`, `{"numTotalTestSuites":`)...),
	Sniff:      sniffReport,
	Decode:     decodeReport,
}

// Jest 30:  {"numFailedTestSuites":2,"numFailedTests":2,…,"success":false,"testResults":[…],"wasInterrupted":false}
// Vitest 5: {"numTotalTestSuites":2,"numPassedTestSuites":1,…,"success":false,"testResults":[…]}
func sniffReport(line lines.Line) format.Strength {
	if strings.HasPrefix(line.Text, `{"numFailedTestSuites":`) || strings.HasPrefix(line.Text, `{"numTotalTestSuites":`) {
		return format.Strong
	}
	return format.None
}

type reportReader struct {
	emit        result.Emit
	isJest      bool
	claim       result.Counts
	claimAt     result.Span
	total       int
	failedFiles int
	success     bool
	interrupted bool
	snapshot    struct {
		Failure bool `json:"failure"`
	}
	named result.Counts
	red   bool // a failure was emitted
}

func decodeReport(document format.Document, emit result.Emit) error {
	r := &reportReader{emit: emit, success: true}
	fields := map[string]any{
		"numPassedTests": &r.claim.Passed, "numFailedTests": &r.claim.Failed, "numPendingTests": &r.claim.Skipped,
		"numTodoTests": &r.claim.Pending, "numTotalTests": &r.total, "numFailedTestSuites": &r.failedFiles,
		"success": &r.success, "wasInterrupted": &r.interrupted, "snapshot": &r.snapshot,
	}
	err := jsonwalk.Document(document, func(walker jsonwalk.Walker, key string) error {
		r.isJest = r.isJest || key == "numRuntimeErrorTestSuites"
		switch field := fields[key]; {
		case field != nil:
			span, err := walker.ReadSpan(field)
			r.claimAt = r.claimAt.Near(span)
			return err
		case key == "testResults":
			return walker.Array(func() error { return r.file(walker) })
		default:
			return walker.Skip()
		}
	})
	if err == nil {
		r.emit = emit.At(r.claimAt)
		r.conclude()
	}
	return err
}

// file holds its tests until their file is named, which comes after them.
func (r *reportReader) file(walker jsonwalk.Walker) error {
	var tests []*result.Test
	var name, status, message string
	var said result.Span // of those three
	fields := map[string]*string{"name": &name, "status": &status, "message": &message}
	err := walker.Object(func(key string) error {
		switch field := fields[key]; {
		case field != nil:
			span, err := walker.ReadSpan(field)
			said = said.Near(span)
			return err
		case key != "assertionResults":
			return walker.Skip()
		}
		return walker.Array(func() error {
			var next assertion
			span, err := walker.ReadSpan(&next)
			if err != nil {
				return err
			}
			test := next.test(r.isJest)
			test.Span = span
			if n := len(tests); n > 0 && slices.Equal(test.Suite, tests[n-1].Suite) {
				test.Suite = tests[n-1].Suite
			}
			tests = append(tests, test)
			return nil
		})
	})
	counts := result.Tally(tests)
	for _, test := range tests {
		test.File = name
		r.emit.Test(test)
	}
	r.named = r.named.Plus(counts)
	r.red = r.red || counts.Failed > 0
	if shape, found := fileError(message, r.isJest); status == "failed" && (found || counts.Failed == 0) {
		failure := jserror.RunError("", name, shape)
		failure.Span = said
		r.fail(failure)
	}
	return err
}

func (r *reportReader) fail(err result.RunError) {
	r.red = true
	r.emit.Error(err)
}

func (r *reportReader) conclude() {
	switch {
	case r.red || r.claim.Failed > 0 || r.success && r.failedFiles == 0:
	case r.snapshot.Failure:
		r.fail(result.RunError{Message: obsoleteSnapshots})
	default:
		r.fail(result.RunError{Message: "the report says that the run failed, though no test did"})
	}
	if r.interrupted {
		r.emit.Doubt(result.Interrupted, 0, "the report says that the run was interrupted")
	}
	// Vitest 1 counts as passed whatever did not fail.
	if unrun := r.named.Skipped + r.named.Pending; !r.isJest && r.claim.Skipped == 0 && r.claim.Passed == r.named.Passed+unrun {
		r.claim.Passed, r.claim.Skipped = r.named.Passed, r.named.Skipped
	}
	// Vitest counts as skipped the tests that were under way, and nowhere those that never began.
	stated := result.SetOf(result.Passed, result.Failed, result.Pending)
	if r.named.Other == 0 {
		stated |= result.SetOf(result.Skipped)
	}
	if r.named.Other == 0 && r.claim.Total() < r.total {
		r.emit.Doubt(result.TotalsDisagree, 0, "the report's counts do not add up to its total")
	}
	r.emit.End(result.Ending{Complete: true, Claim: r.claim, Stated: stated, Restates: true})
}
