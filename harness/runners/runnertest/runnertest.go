// Package runnertest runs a suite for the live tests of a runner.
package runnertest

import (
	"context"
	"slices"
	"testing"

	"runparity/adapters"
	"runparity/adapters/result"
	"runparity/harness"
)

// Run runs a suite, whose captures last until the test ends.
func Run(ctx context.Context, t testing.TB, suite harness.Suite, options harness.Options) *harness.Outcome {
	t.Helper()
	outcome, err := harness.Run(ctx, suite, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(outcome.Close)
	return outcome
}

// Console reads a run from its consoles alone.
func Console(t testing.TB, outcome *harness.Outcome) *result.Report {
	t.Helper()
	recording := *outcome.Recording
	recording.Captures = slices.Clone(recording.Captures)
	for i := range recording.Captures {
		recording.Captures[i].Side = nil
	}
	report, err := adapters.ReadRecording(&recording)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// Outcomes lists each test as "status suite > name", sorted.
func Outcomes(tests []*result.Test) []string {
	listed := make([]string, len(tests))
	for i, test := range tests {
		listed[i] = test.Status.String() + " " + test.FullName()
	}
	slices.Sort(listed)
	return listed
}
