package jsrunner_test

import (
	"strings"
	"testing"

	"runparity/harness"
)

func TestAPassOnTheRunnersOwnRetryKeepsItsFailure(t *testing.T) {
	const settles = "let n = 0; it('settles', () => { if (n++ < 1) throw new Error('not yet'); });"
	each(t, newest, func(t *testing.T, r installed) {
		settings := map[string]string{"mocha": "retries: 1", "vitest": "retry: 1"}[r.name]
		source := map[string]string{"jest": "jest.retryTimes(1, { logErrorsBeforeRetry: true });"}[r.name] + settles
		suite := r.project(t, settings, map[string]string{"a.test.js": source})
		report, console := run(t.Context(), t, suite, harness.Options{})
		if len(report.Tests) != 1 || !report.Tests[0].Flaky {
			t.Fatalf("got %s:\n%s", report.Counts, console)
		}
		attempts := report.Tests[0].Attempts()
		if len(attempts) != 1 || !strings.Contains(attempts[0].Shape().Message, "not yet") {
			t.Errorf("the attempts are %+v:\n%s", attempts, console)
		}
	})
}
