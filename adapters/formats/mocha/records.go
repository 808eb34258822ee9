package mocha

import (
	"cmp"
	"strings"
	"time"

	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// runnable is a test or a hook as both JSON reporters write it.
type runnable struct {
	Title        string   `json:"title"`
	FullTitle    string   `json:"fullTitle"`
	File         string   `json:"file"`
	Duration     *float64 `json:"duration"`
	CurrentRetry uint16   `json:"currentRetry"`
}

type stats struct {
	Passes   int `json:"passes"`
	Pending  int `json:"pending"`
	Failures int `json:"failures"`
}

// ending takes out of the failures those that were no tests.
func (s stats) ending(outsideTests int) result.Ending {
	claim := result.Counts{Passed: s.Passes, Pending: s.Pending, Failed: max(0, s.Failures-outsideTests)}
	return result.Ending{Complete: true, Claim: claim, Stated: statedStatuses}
}

// test has at most one suite: the full title does not show where suites divide.
func (r *runnable) test(status result.Status) *result.Test {
	test := &result.Test{
		Name: r.Title, ID: r.FullTitle, File: r.File, Status: status,
		Retries: r.CurrentRetry, Flaky: r.CurrentRetry > 0 && status == result.Passed,
	}
	if suites := strings.TrimSpace(strings.TrimSuffix(r.FullTitle, r.Title)); suites != "" {
		test.Suite = []string{suites}
	}
	if r.Duration != nil {
		test.Took(time.Duration(*r.Duration * float64(time.Millisecond)))
	}
	return test
}

// fail emits a failure, and reports whether it was outside any test.
func (r *runnable) fail(emit result.Emit, shape result.Shape) bool {
	if isOutsideTests(r.Title) {
		emit.Error(jserror.RunError(strings.TrimSpace(r.FullTitle), r.File, shape))
		return true
	}
	test := r.test(result.Failed)
	jserror.Attach(test, shape, result.Span{})
	emit.Test(test)
	return false
}

// shapeOf prefers the stack's own heading, which names the error's class as the console does.
func shapeOf(message, stack string) result.Shape {
	heading, trace := jserror.Split(stack)
	message = strings.TrimSpace(message)
	if first, _, _ := strings.Cut(message, "\n"); !strings.Contains(stack, first) {
		return result.Shape{Message: message, Trace: stack}
	}
	return result.Shape{Message: cmp.Or(heading, message), Trace: trace}
}

// stringOf is for a property of an error, which can hold anything.
func stringOf(property any) string {
	text, _ := property.(string)
	return text
}
