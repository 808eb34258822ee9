package unittest

import (
	"slices"
	"strings"

	"runparity/adapters/formats/console"
	"runparity/adapters/lines"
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

	said   console.Match // the verdict and its counters
	saidAt lines.Line
	stated result.Counts
	host   *console.Test          // see findHost
	inner  map[*console.Test]bool // the tests of runs within tests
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

// verdict leaves the weighing to the end of the run, since the next lines may show it to be a test's output.
func (r *reader) verdict(m console.Match) {
	r.said, r.saidAt, r.stated = m, r.Line, r.Count(m[2], words)
	r.host = r.findHost()
	// A summary that counts less than was seen ends no run, whatever follows it.
	quoted := r.stated.Failed < r.sections
	midTest := r.host != nil && r.host == r.Open
	if quoted || midTest && r.ran+r.stated.Skipped < len(r.Tests)-len(r.inner) {
		r.State = r.before
	} else {
		r.State = console.Summed
	}
}

// findHost returns the test that may have started the run just summed up: the last that is still without a mark.
func (r *reader) findHost() *console.Test {
	for _, test := range slices.Backward(r.Tests[max(0, len(r.Tests)-r.ran-1):]) {
		if test.Status == result.Other {
			return test
		}
	}
	return nil
}

func (r *reader) hasHost(console.Match) bool { return r.host != nil }

// resumeHost sets the tests of the inner run aside, and goes on with the test that ran it.
func (r *reader) resumeHost(m console.Match) {
	if r.inner == nil {
		r.inner = map[*console.Test]bool{}
	}
	for at := len(r.Tests) - 1; r.Tests[at] != r.host; at-- {
		// As a pass, it is not taken for the namesake that a later section means.
		r.inner[r.Tests[at]], r.Tests[at].Status = true, result.Passed
	}
	r.Open, r.sections = r.host, 0
	r.mark(m)
}

// weigh holds the summary against the marks and the sections.
func (r *reader) weigh() {
	r.Line = r.saidAt
	stated, lucky := r.stated, 0
	for word, count := range console.Counters(r.said[2]) {
		if word == "unexpected successe" {
			lucky = count
		}
	}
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
	if r.said[1] == "OK" {
		r.weighFound()
	} else if r.said[1] == "FAILED" && claim.Failed == 0 && !r.Erred() {
		r.Error(result.RunError{Message: "unittest says FAILED, and shows no failure", Span: r.Here()})
	}
}

// dottedPasses counts the dots, if no output is among them. The total alone would lose a pass for each skipped hook.
func (r *reader) dottedPasses(stated result.Counts) int {
	passes := strings.Count(r.dots, ".")
	if passes > r.ran || len(r.dots)-passes != stated.Total() {
		return 0
	}
	return passes
}
