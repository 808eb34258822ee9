package junit

import (
	"fmt"
	"strings"

	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/result"
)

// header is what a suite claims about its content.
type header struct {
	span                 result.Span
	tests, faults, skips int
	hasTests, hasFaults  bool
	nodeFailing          int // Node's total, from its closing comments
	nodePassedNone       bool
}

func headerOf(a xmlscan.Attributes) header {
	// Catch2, whose host is always "tbd", and doctest count assertions as tests.
	assertions := a.Get("hostname") == "tbd" || a.Get("doctest_version") != ""
	return header{
		tests:    a.Count("tests"),
		faults:   a.Count("failures", "errors"),
		skips:    a.Count("skipped", "disabled"),
		hasTests: a.Get("tests") != "" && !assertions, hasFaults: a.Get("failures") != "",
	}
}

// A Node test with subtests is written as a suite, which cannot show a failure of its own.
//
//	<!-- fail 1 -->    Node 22
func (h *header) readComment(text string) {
	if word, count, _ := strings.Cut(strings.TrimSpace(text), " "); word == "fail" || word == "cancelled" {
		h.nodeFailing += xmlscan.Count(count)
	} else if word == "pass" {
		h.nodePassedNone = count == "0"
	}
}

// tally is what a suite really holds.
type tally struct {
	cases    int // at any depth
	children int // cases and suites directly inside: what Node's headers count
	optional int // errors and attempts, which some runners count as tests and others do not
	skips    int
	ignored  int
	failing  int  // cases that failed
	faults   int  // everything that a header may count as a failure or an error
	rerun    bool // Surefire's header then describes only the last round
	doubted  bool
}

func (t *tally) add(inner tally) {
	t.cases += inner.cases
	t.children++
	t.optional += inner.optional
	t.skips += inner.skips
	t.ignored += inner.ignored
	t.failing += inner.failing
	t.faults += inner.faults
	t.rerun, t.doubted = t.rerun || inner.rerun, t.doubted || inner.doubted
}

// countUnwritten adds the skipped tests that a header counts and no element shows.
func (r *reader) countUnwritten(stated header, seen *tally) {
	spare := max(stated.skips-seen.skips, r.rootSkips-r.skipped)
	if unwritten := min(spare, stated.tests-seen.cases-seen.optional); stated.hasTests && unwritten > 0 {
		seen.cases += unwritten
		seen.skips += unwritten
		r.skipped += unwritten
		r.unwritten = true
	}
}

// weigh distrusts a suite whose header and content disagree, however its runner counts.
func (r *reader) weigh(name string, stated header, seen *tally) {
	if missing := stated.faults - seen.faults; missing > 0 {
		r.unnamed += missing
		seen.faults += missing
		seen.failing += missing
	}
	if r.dialect == node && stated.nodeFailing > 0 && r.failed == 0 {
		r.unnamed = max(r.unnamed, stated.nodeFailing)
	}
	if r.dialect != pytest { // whose spare skips are subtests
		r.countUnwritten(stated, seen)
	}
	switch {
	case seen.doubted:
		return
	case stated.hasFaults && stated.faults == 0 && seen.failing > 0 && !seen.rerun:
		r.emit.At(stated.span).Doubt(result.TotalsDisagree, 0, fmt.Sprintf("the header of %q says that nothing failed, but %d of its tests did", name, seen.failing))
	case r.dialect == node && stated.nodePassedNone && seen.cases > seen.failing+seen.skips:
		r.emit.At(stated.span).Doubt(result.NotAllRan, 0, "Node says that no test passed: it writes an empty suite as a passing case")
	case !stated.hasTests || r.dialect == node && stated.tests == seen.children:
		return
	// pytest counts subtests, which get no case; those that fail are among the faults.
	case r.dialect == pytest && stated.tests > seen.cases && seen.failing > 0:
		return
	case r.dialect == pytest && stated.tests > seen.cases+seen.optional:
		r.emit.At(stated.span).Doubt(result.NeedsExitZero, 0, fmt.Sprintf("the header of %q counts %d tests, but it holds %d: the rest may be subtests", name, stated.tests, seen.cases))
	// TestNG leaves ignored tests out of its total, and Newman's outer total is of suites.
	case stated.tests < seen.cases && (stated.tests == seen.cases-seen.ignored || stated.tests == seen.children):
		return
	case stated.tests > seen.cases+seen.optional || stated.tests < seen.cases && !seen.rerun:
		r.emit.At(stated.span).Doubt(result.TotalsDisagree, 0, fmt.Sprintf("the header of %q counts %d tests, but it holds %d", name, stated.tests, seen.cases))
	default:
		return
	}
	seen.doubted = true
}
