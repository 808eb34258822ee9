package unittest

import (
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/result"
)

// totals is what the summary is held against. It counts failures and skips, not
// tests: a subtest or a hook adds to them, and a test can fail twice.
type totals struct {
	ran       int
	ranAt     result.Span
	before    console.State
	sections  int
	skipMarks int
	dots      string
}

// nose writes "SKIP=1", and Twisted's trial adds its successes.
var words = console.Words{
	"failure": result.Failed, "error": result.Failed, "unexpected successe": result.Failed,
	"skipped": result.Skipped, "skip": result.Skipped, "expected failure": result.Pending,
	"successe": console.NoOutcome,
}

func (r *reader) noteTotal(m console.Match) {
	if r.State != summing {
		r.before = r.State
	}
	r.ran, r.ranAt, r.State = m.Int(1), r.Here(), summing
}

func (r *reader) verdict(m console.Match) {
	stated, lucky := r.Count(m[2], words), 0
	for word, count := range console.Counters(m[2]) {
		if word == "unexpected successe" {
			lucky = count
		}
	}
	if r.isInner(stated) {
		r.State = r.before
		return
	}
	r.Close()
	claim, withoutSection := stated, stated.Failed-lucky-r.sections
	unnamedLucky := lucky - r.explainLucky()
	if withoutSection == 0 {
		r.SectionsDecide()
	}
	if len(r.Tests)+len(r.loose) == r.ran {
		r.addLoose()
	}
	seen, total := r.Tally(), r.ran
	claim.Failed = seen.Failed + max(0, unnamedLucky)
	if withoutSection > 0 {
		claim.Failed = stated.Failed
	}
	if r.Ending.Announced || seen.Passed > 0 {
		if seen.Skipped <= stated.Skipped && stated.Skipped <= r.skipMarks {
			claim.Skipped = seen.Skipped
		}
		// Python 3.12.1 leaves skipped tests out of its total.
		if len(r.Tests) > total && len(r.Tests) <= total+seen.Skipped {
			total = len(r.Tests)
		}
	} else {
		r.Ending.Quiet = result.SetOf(result.Passed, result.Skipped, result.Pending)
		if unnamedLucky > 0 && withoutSection == 0 {
			r.Ending.Quiet = result.AllStatuses
		}
		claim.Passed = r.dottedPasses(stated)
	}
	r.Ending.Span = r.ranAt
	r.ClaimOutOf(total, claim)
	r.Deduce()
	if m[1] == "FAILED" && claim.Failed == 0 && !r.Erred() {
		r.Error(result.RunError{Message: "unittest says FAILED, and shows no failure"})
	}
}

// isInner knows the summary of a run that a test started: it counts less than was seen.
func (r *reader) isInner(stated result.Counts) bool {
	midTest := r.before == listing && r.Open != nil && r.Open.Status == result.Other
	return stated.Failed < r.sections || midTest && r.ran+stated.Skipped < len(r.Tests)
}

// dottedPasses counts the dots, if no output is among them. The total alone would lose a pass for each skipped hook.
func (r *reader) dottedPasses(stated result.Counts) int {
	passes := strings.Count(r.dots, ".")
	if passes > r.ran || len(r.dots)-passes != stated.Total() {
		return 0
	}
	return passes
}
