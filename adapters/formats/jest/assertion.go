package jest

import (
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// assertion is one test of the JSON report.
type assertion struct {
	AncestorTitles  []string         `json:"ancestorTitles"`
	Title           string           `json:"title"`
	FullName        string           `json:"fullName"`
	Status          string           `json:"status"`
	Duration        *float64         `json:"duration"`
	Invocations     uint16           `json:"invocations"`
	FailureMessages []string         `json:"failureMessages"`
	RetryReasons    []string         `json:"retryReasons"`   // with logErrorsBeforeRetry
	FailureDetails  []jsontext.Value `json:"failureDetails"` // whatever was thrown
	Location        struct {
		Line int32 `json:"line"`
	} `json:"location"`
}

// Jest says pending of a skipped test, and Vitest of one that never finished.
var statuses = map[string]result.Status{
	"passed": result.Passed, "failed": result.Failed, "todo": result.Pending,
	"skipped": result.Skipped, "disabled": result.Skipped, "pending": result.Skipped,
}

func (a *assertion) test(isJest bool) *result.Test {
	test := &result.Test{Name: a.Title, Suite: jserror.Named(a.AncestorTitles), Line: a.Location.Line, Status: statuses[a.Status]}
	if a.Duration != nil {
		test.Took(time.Duration(*a.Duration * float64(time.Millisecond)))
	}
	switch {
	case isJest:
		test.ID, test.Retries = a.FullName, max(a.Invocations, 1)-1
	case a.Status == "pending":
		test.Status = result.Other
	case test.Status == result.Passed:
		// Vitest keeps the errors of the attempts before a pass.
		test.Retries, a.RetryReasons = uint16(len(a.FailureMessages)), a.FailureMessages
	}
	for _, reason := range a.RetryReasons {
		test.AddFailedAttempt(failureOf(reason, isJest))
	}
	test.Flaky = test.Retries > 0 && test.Status == result.Passed
	if test.Status == result.Other {
		test.Edit().RawStatus = a.Status
	}
	if test.Status == result.Failed {
		a.describe(test, isJest)
	}
	return test
}

func failureOf(message string, isJest bool) (shape result.Shape) {
	if isJest {
		return shapeOf(ansi.Strip(message))
	}
	shape.Message, shape.Trace = jserror.Split(ansi.Strip(message))
	return shape
}

func (a *assertion) describe(test *result.Test, isJest bool) {
	for _, message := range a.FailureMessages {
		jserror.Attach(test, failureOf(message, isJest), result.Span{})
	}
	var thrown struct {
		MatcherResult struct {
			Expected jsontext.Value `json:"expected"`
			Actual   jsontext.Value `json:"actual"`
		} `json:"matcherResult"`
	}
	if len(a.FailureDetails) == 0 || json.Unmarshal(a.FailureDetails[0], &thrown) != nil {
		return
	}
	if values := thrown.MatcherResult; values.Expected != nil && values.Actual != nil {
		test.Edit().Expected, test.Edit().Actual = show(values.Expected), show(values.Actual)
	}
}

// show gives a string as it is, and any other value as JSON on one line.
func show(value jsontext.Value) string {
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(text)
	}
	_ = value.Compact() // it was read as valid JSON
	return string(value)
}

// fileError finds in a file's message the failure that is no test's.
func fileError(message string, isJest bool) (shape result.Shape, found bool) {
	// Jest's message repeats every failure of the file, so it can be very long.
	if isJest && !strings.Contains(message, suiteFailure) {
		return shape, false
	}
	message = ansi.Strip(message)
	if !isJest {
		shape.Message, shape.Trace = jserror.Split(message)
		return shape, message != ""
	}
	_, body, found := strings.Cut("\n"+message, "\n"+bullet+suiteFailure+"\n")
	return shapeOf(strings.TrimSpace(strings.ReplaceAll(body, "\n"+bodyIndent, "\n"))), found
}
