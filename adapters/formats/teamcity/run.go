package teamcity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"runparity/adapters/format"
	"runparity/adapters/formats/carry"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// run follows the flows of one run. Each flow nests suites and tests on its own.
type run struct {
	emit      result.Emit
	flows     map[string]*flow
	open      map[testKey]*openTest
	retriable map[string]*openTest // failures that a later attempt may replace

	unclosed    int // suites and tests that started
	opened      int
	announced   int
	announcedAt result.Span
	finished    int
	spoke       bool // something was emitted that needs an ending
}

type flow struct {
	suites    []string
	inherited int // how many of the suites belong to the parent flow
	tooDeep   int
}

type testKey struct{ flow, name string }

type openTest struct {
	*result.Test
	rider   string // in a report of runparity's own
	order   int
	started bool // testIgnored and testFailed may come alone
}

func newRun(emit result.Emit) *run {
	return &run{emit: emit, flows: map[string]*flow{}, open: map[testKey]*openTest{}, retriable: map[string]*openTest{}}
}

func (r *run) balanced() bool { return r.unclosed == 0 }

func (r *run) doubt(kind result.DoubtKind, line int, reason string) {
	r.spoke = true
	r.emit.Doubt(kind, line, reason)
}

func (r *run) fault(failure result.RunError) {
	r.spoke = true
	r.emit.Error(failure)
}

// JetBrains' own reporters give each suite and test a node id, which serves as a flow.
func flowOf(m *message) string { return cmp.Or(m.get("nodeId"), m.get("flowId")) }

func (r *run) suitesOf(id string) []string {
	if f := r.flows[id]; f != nil {
		return f.suites
	}
	return nil
}

func (r *run) branch(id, parent string) {
	if r.flows[id] == nil {
		suites := r.suitesOf(parent)
		r.flows[id] = &flow{suites: suites, inherited: len(suites)}
	}
}

func (r *run) prune(id string) {
	if f := r.flows[id]; f != nil && len(f.suites) == f.inherited {
		delete(r.flows, id)
	}
}

func (r *run) openSuite(m *message, line int) {
	id := flowOf(m)
	r.branch(id, cmp.Or(m.get("parentNodeId"), id))
	r.unclosed++
	r.spoke = true
	if f := r.flows[id]; len(f.suites) < format.MaxDepth {
		f.suites = append(slices.Clip(f.suites), m.get("name"))
	} else if f.tooDeep++; f.tooDeep == 1 {
		r.doubt(result.Damaged, line, fmt.Sprintf("suites nest deeper than %d", format.MaxDepth))
	}
}

func (r *run) closeSuite(m *message) bool {
	id := flowOf(m)
	switch f := r.flows[id]; {
	case f != nil && f.tooDeep > 0:
		f.tooDeep--
	case f == nil || len(f.suites) == f.inherited:
		return false
	default:
		if f.suites = f.suites[:len(f.suites)-1]; len(f.suites) == 0 {
			delete(r.flows, id)
		}
	}
	r.unclosed--
	return true
}

func keyOf(m *message) testKey {
	if node := m.get("nodeId"); node != "" {
		return testKey{flow: node}
	}
	return testKey{m.get("flowId"), m.get("name")}
}

func (r *run) begin(m *message) *openTest {
	key := keyOf(m)
	if earlier := r.open[key]; earlier != nil {
		r.abandon(earlier)
	}
	test := &result.Test{Name: m.get("name"), Suite: r.suitesOf(cmp.Or(m.get("parentNodeId"), key.flow)), Span: m.at}
	locate(test, m.get("locationHint"))
	r.opened++
	r.open[key], r.spoke = &openTest{Test: test, order: r.opened}, true
	return r.open[key]
}

// php_qn:///home/dev/project/tests/InvoiceTest.php::\InvoiceTest::testAddsTax    PHPUnit 9.6
// file:///home/dev/project/spec/cart_spec.rb:12
func locate(test *result.Test, hint string) {
	switch scheme, place, _ := strings.Cut(hint, "://"); scheme {
	case "php_qn":
		// As in PHPUnit's JUnit, the class is the suite: the others are folders and data providers.
		if parts := strings.SplitN(place, "::", 3); len(parts) == 3 {
			test.File, test.Suite = parts[0], []string{strings.TrimPrefix(parts[1], `\`)}
		}
	case "file":
		test.File = place
		if at := strings.LastIndexByte(place, ':'); at > 0 {
			if line, err := strconv.ParseInt(place[at+1:], 10, 32); err == nil {
				test.File, test.Line = place[:at], int32(line)
			}
		}
	}
}

func (r *run) start(m *message) {
	test := r.begin(m)
	test.started = true
	r.unclosed++
	r.emit.Start(test.Test)
}

// subject returns the test that a message is about, which need not have started.
func (r *run) subject(m *message) *openTest {
	if test := r.open[keyOf(m)]; test != nil && test.started {
		return test
	}
	return r.begin(m)
}

func (r *run) attachRider(m *message) {
	if test := r.open[testKey{m.get("flowId"), m.get("testName")}]; test != nil {
		test.rider = m.get("value")
	}
}

func (r *run) fail(m *message) {
	test := r.subject(m)
	shape := result.Shape{
		Message: m.get("message"), Trace: strings.TrimSpace(m.get("details")), Expected: m.get("expected"), Actual: m.get("actual"),
	}
	if detail := test.Edit(); test.Status == result.Failed {
		detail.Trace = lines.Clip(strings.TrimSpace(detail.Trace + "\n" + shape.Message + "\n" + shape.Trace))
		test.Span = test.Span.Near(m.at)
	} else {
		test.Status, detail.Shape, test.Span = result.Failed, shape, m.at.Near(test.Span)
	}
}

func (r *run) ignore(m *message) {
	test := r.subject(m)
	if test.Status == result.Failed {
		return
	}
	test.Status, test.Span = result.Skipped, m.at.Near(test.Span)
	// mocha-teamcity-reporter repeats the name where it has no reason.
	if reason := m.get("message"); reason != "" && reason != test.Name {
		test.Edit().Message = reason
	}
}

func (r *run) finish(m *message, line int, retries bool) {
	key := keyOf(m)
	test := r.open[key]
	if test == nil {
		r.doubt(result.Damaged, line, fmt.Sprintf("the test %q finishes but never started", m.get("name")))
		return
	}
	delete(r.open, key)
	if test.started {
		r.unclosed--
	}
	if test.Status == result.Other {
		test.Status, test.Span = result.Passed, m.at.Near(test.Span)
	} else {
		test.Span = test.Span.Near(m.at)
	}
	if millis, err := strconv.ParseFloat(m.get("duration"), 64); err == nil && millis >= 0 && millis < 1e12 {
		test.Took(time.Duration(millis * float64(time.Millisecond)))
	}
	if test.rider != "" {
		carry.Apply(test.rider, test.Test)
	}
	if retries && r.retry(test) {
		return
	}
	r.finished++
	r.emit.Test(test.Test)
}

// retry takes a test as an attempt at an earlier failure, and reports whether another may follow.
func (r *run) retry(test *openTest) bool {
	key := test.Key()
	if earlier := r.retriable[key]; earlier != nil && test.Status != result.Skipped {
		test.Retries, test.Flaky = earlier.Retries+1, test.Status == result.Passed
		test.Follow(earlier.Test)
		delete(r.retriable, key)
	}
	if test.Status == result.Failed {
		test.started, r.retriable[key] = false, test
	}
	return test.Status == result.Failed
}

func (r *run) abandon(test *openTest) {
	if test.started {
		r.unclosed--
		r.emit.At(test.Span).Doubt(result.CutShort, 0, fmt.Sprintf("the test %q starts but never finishes", test.FullName()))
		if test.Status == result.Other {
			test.MarkUnfinished()
		}
	}
	r.finished++
	r.emit.Test(test.Test)
}

func (r *run) end() {
	complete := r.balanced()
	left := slices.AppendSeq(slices.Collect(maps.Values(r.open)), maps.Values(r.retriable))
	slices.SortFunc(left, func(a, b *openTest) int { return a.order - b.order })
	for _, test := range left {
		r.abandon(test)
	}
	if r.finished < r.announced {
		complete, r.spoke = false, true
		r.emit.At(r.announcedAt).Doubt(result.TotalsDisagree, 0, fmt.Sprintf("the run announces %d tests, but the output names %d", r.announced, r.finished))
	}
	if r.spoke {
		r.emit.End(result.Ending{Complete: complete})
	}
}
