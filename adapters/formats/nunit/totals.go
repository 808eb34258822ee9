package nunit

import (
	"fmt"

	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/result"
)

// claim reads the counters of the root.
//
//	<test-run result="Failed" total="4" passed="1" failed="3" warnings="0" skipped="0" inconclusive="0">    NUnit 5
//	<test-results total="3" errors="1" failures="1" not-run="1" ignored="0" invalid="1">                    NUnit 2.6
func (r *reader) claim(root xmlscan.Token) (claim result.Counts, stated result.StatusSet) {
	a := root.Attributes
	if root.Name == "test-results" {
		claim.Failed = a.Count("failures", "errors") + max(0, a.Count("invalid")-r.invalid)
		return claim, result.SetOf(result.Failed)
	}
	if !a.Has("passed") {
		return claim, 0
	}
	claim.Passed, claim.Failed = a.Count("passed"), a.Count("failed")
	claim.Skipped = a.Count("skipped", "inconclusive", "warnings")
	if !a.Has("warnings") { // older roots leave them out
		claim.Skipped += r.warnings
	}
	return claim, result.SetOf(result.Passed, result.Failed, result.Skipped)
}

// weigh holds the cases to the counters that writers differ on, and that so make no claim.
func (r *reader) weigh(root xmlscan.Token, emit result.Emit) {
	a := root.Attributes
	isPart := !a.Has("total") || root.Name == "test-suite" && a.Get("type") != "Assembly"
	// The total may leave out the tests that were not run, or those that warn.
	total, leastSkips := a.Count("total"), a.Count("ignored", "skipped", "inconclusive")
	addsUp := r.cases == total || r.cases == total+a.Count("not-run") || r.cases == total+r.warnings
	switch {
	case isPart:
		emit.Doubt(result.NotAllRan, 0, "the report has no totals of a run, so it is a listing or a part of one")
	case !addsUp:
		emit.Doubt(result.TotalsDisagree, 0, fmt.Sprintf("the report counts %d tests, but it holds %d", total, r.cases))
	case root.Name == "test-results" && r.skips < leastSkips:
		text := fmt.Sprintf("the report counts %d skipped tests, but it holds %d", leastSkips, r.skips)
		emit.Doubt(result.TotalsDisagree, 0, text)
	}
}
