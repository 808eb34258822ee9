package nodespec

import (
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/formats/nodetest"
	"runparity/adapters/result"
)

// entry is a result line. It may be a test, a describe block, or what a test printed.
type entry struct {
	test            *result.Test
	parent          *group
	closed          *group // the group that it closes
	hint            evidence
	timed           bool
	recapped        bool
	expectedFailure bool
	dropped         bool
	suite           bool
}

// evidence is what a stack says of an entry or of its parent.
type evidence uint8

const (
	noEvidence evidence = iota
	isSuite
	isTest
)

func (e *entry) weigh(frames []string) {
	for _, frame := range frames {
		frame = strings.TrimPrefix(frame, "async ")
		switch {
		case e.hint == noEvidence && (strings.HasPrefix(frame, "SuiteContext.") || strings.HasPrefix(frame, "Suite.runInAsyncScope")):
			e.hint = isSuite
		case e.hint == noEvidence && strings.HasPrefix(frame, "Test.runInAsyncScope"):
			e.hint = isTest
		case e.hint != isTest || e.parent == nil || e.parent.hint != noEvidence:
		case strings.HasPrefix(frame, "Suite."), strings.HasPrefix(frame, "Promise.all "), strings.HasPrefix(frame, "new SafePromise"):
			e.parent.hint = isSuite
		case strings.HasPrefix(frame, "TestContext."), strings.HasPrefix(frame, "Test.processPendingSubtests"):
			e.parent.hint = isTest
		}
	}
	// After an await, only this frame is left of the call.
	if e.hint == noEvidence && slices.ContainsFunc(frames, func(frame string) bool { return strings.HasPrefix(frame, "TestContext.") }) {
		e.hint = isTest
	}
}

func (e *entry) evidence() evidence {
	if e.hint == noEvidence && e.closed != nil {
		return e.closed.hint
	}
	return e.hint
}

// suspects picks the entries that may be describe blocks, the likeliest kind first.
// One that is empty, skipped or throws has no children to give it away.
var suspects = [...]func(*entry) bool{
	func(e *entry) bool { return e.evidence() == isSuite },
	func(e *entry) bool { return e.closed != nil && e.evidence() != isTest && e.parent == nil },
	func(e *entry) bool { return e.closed != nil && e.evidence() != isTest },
	func(e *entry) bool { return e.closed != nil },
	func(e *entry) bool { return e.evidence() != isTest && e.parent == nil },
	func(e *entry) bool { return e.evidence() != isTest },
}

// reconcile sets aside the entries that the summary does not count as tests: as many
// suites as it states, and lines with no duration. Any other difference stays, for the fold to see.
func (p *parser) reconcile(ending result.Ending) {
	surplus := result.Counts{}
	for i := range p.entries {
		if entry := &p.entries[i]; !entry.dropped {
			surplus.Add(entry.test.Status, 1)
		}
	}
	for _, status := range result.Statuses {
		surplus.Add(status, -ending.Claim.Of(status))
	}
	setAside := func(most int, suspect func(*entry) bool, suite bool) int {
		taken := 0
		for i := range p.entries {
			entry := &p.entries[i]
			if taken < most && !entry.dropped && surplus.Of(entry.test.Status) > 0 && suspect(entry) {
				entry.dropped, entry.suite = true, suite
				surplus.Add(entry.test.Status, -1)
				taken++
			}
		}
		return taken
	}
	suites := p.summary.Of(nodetest.Suites)
	setAside(surplus.Total()-suites, (*entry).isNoise, false)
	for _, suspect := range suspects {
		suites -= setAside(suites, suspect, true)
	}
	if !p.summary.Has(nodetest.Suites) {
		setAside(len(p.entries), func(e *entry) bool { return e.closed != nil }, true)
	}
}

func (e *entry) isNoise() bool { return !e.timed && !e.recapped && e.closed == nil }

// guess serves a run with no summary: groups are taken for suites.
func (p *parser) guess() {
	for i := range p.entries {
		entry := &p.entries[i]
		entry.suite = !entry.dropped && (entry.evidence() == isSuite || entry.closed != nil && entry.evidence() != isTest)
		entry.dropped = entry.dropped || entry.suite || entry.isNoise() && entry.parent == nil
	}
}

func (p *parser) close() {
	for i := range p.entries {
		if entry := &p.entries[i]; entry.expectedFailure && !entry.dropped && entry.closed == nil {
			p.expectedFailures++
		}
	}
	ending := p.summary.Ending(p.expectedFailures)
	if ending.Complete {
		p.reconcile(ending)
	} else {
		p.guess()
	}
	p.recap = recap{}
	for i := range p.entries {
		p.hand(&p.entries[i])
	}
	if unexplained := p.summary.Unexplained(); ending.Complete && unexplained > 0 && !p.summary.Has(nodetest.Todo) && p.summary.Has(nodetest.Suites) {
		p.emit.Doubt(result.CutShort, p.line, "the summary is cut short")
	}
	p.emit.End(ending)
}

func (p *parser) hand(entry *entry) {
	test := entry.test
	inherited := entry.closed != nil && entry.closed.failures > 0 && test.Shape().Message == ""
	switch {
	case entry.suite:
		if test.Status == result.Failed && !inherited && test.Shape().Message != nodetest.CancelledByParent {
			p.emit.Error(nodetest.SuiteError(test))
		}
	case !entry.dropped:
		// The recap leaves out this message, which TAP states.
		if inherited && test.Status == result.Failed {
			test.Edit().Message = subtestsFailed(entry.closed.failures)
		}
		p.emit.Test(test)
	}
}

func subtestsFailed(count int) string {
	if count == 1 {
		return "1 subtest failed"
	}
	return fmt.Sprintf("%d subtests failed", count)
}
