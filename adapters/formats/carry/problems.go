package carry

import (
	"fmt"
	"iter"

	"runparity/adapters/result"
)

// Where a format can show a problem of the run only as a failure, these mark it as no test.
const (
	ErrorMark = "runparity.error"
	DoubtMark = "runparity.untrusted"
)

// A summary can claim any number, and each stand-in costs output.
const maxStandIns = 1_000_000

// Errors returns the errors of a run, with its exit code where nothing else explains the failure.
func Errors(report *result.Report) []result.RunError {
	if report.Verdict() == result.VerdictFailed && report.Counts.Failed == 0 && len(report.Errors) == 0 {
		return []result.RunError{{Message: fmt.Sprintf("the runner exited with code %d", *report.ExitCode)}}
	}
	return report.Errors
}

// StandIns yields a nameless test for each that the report counts and does not name.
func StandIns(report *result.Report) iter.Seq[*result.Test] {
	return func(yield func(*result.Test) bool) {
		named := result.Tally(report.Tests)
		for _, status := range result.Statuses {
			standIn := &result.Test{Status: status}
			for range min(report.Counts.Of(status)-named.Of(status), maxStandIns) {
				if !yield(standIn) {
					return
				}
			}
		}
	}
}
