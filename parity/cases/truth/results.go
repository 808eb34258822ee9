package truth

import (
	"slices"

	"runparity/adapters/result"
)

// Results returns the tests as a report would hold them, in the order of Tests.
func (e *Expect) Results() (tests []*result.Test) {
	for _, test := range e.Tests {
		tests = append(tests, test.Result())
	}
	return tests
}

// MayPass reports whether passed is among the right verdicts.
func (e *Expect) MayPass() bool { return slices.Contains(e.Verdict, result.VerdictPassed) }
