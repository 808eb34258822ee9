package pytest

import "runparity/adapters/result"

// ledger holds the tests of a run until its end, since their text and their teardown errors come later.
type ledger struct {
	emit     result.Emit
	names    namer
	tests    []*result.Test
	byID     map[string]*result.Test // the latest of that id
	uncalled map[*result.Test]bool   // failed tests whose call has no report of its own yet
	reports  tally
	failures []*failure
	subtests bool
}

// failure is one failed report.
type failure struct {
	test     *result.Test
	section  *section
	message  string // from the short summary
	listedAt result.Span
	how      outcome
	subtest  bool
}

func newLedger(emit result.Emit) *ledger {
	return &ledger{emit: emit, byID: map[string]*result.Test{}, uncalled: map[*result.Test]bool{}}
}

func (l *ledger) add(id string) *result.Test {
	test := l.names.test(id)
	l.tests, l.byID[test.ID] = append(l.tests, test), test
	return test
}

func (l *ledger) start(id string, at result.Span) {
	if l.byID[id] == nil {
		l.emit.At(at).Start(l.add(id))
	}
}

func (l *ledger) abandon(id string) {
	if last := len(l.tests) - 1; l.tests[last] == l.byID[id] && l.tests[last].Status == result.Other {
		l.tests = l.tests[:last]
		delete(l.byID, id)
	}
}

// report books a verdict that was printed as the tests ran.
func (l *ledger) report(id string, read verdict) {
	if test := l.book(id, read); !test.Previewed && test.Status != result.Other && !read.subtest {
		l.emit.PreviewNamed(test)
	}
}

func (l *ledger) book(id string, read verdict) *result.Test {
	test := l.byID[id]
	isCall := !read.subtest && read.how != errored && read.how != rerun
	// A second call of one id is a test that was collected twice.
	if test == nil || isCall && l.hasCall(test) {
		test = l.add(id)
	}
	if test.Status == result.Failed {
		test.Span = test.Span.With(read.span)
	} else {
		test.Span = read.span.With(test.Span)
	}
	l.reports[read.how]++
	l.subtests = l.subtests || read.subtest
	switch {
	case read.subtest && read.how == passed:
		l.reports[passed]--
	case read.how == rerun:
		l.forgive(test)
	case read.how.fails():
		if !isCall && !l.hasCall(test) {
			l.uncalled[test] = true
		}
		conclude(test, read.how, "")
		l.failures = append(l.failures, &failure{test: test, how: read.how, subtest: read.subtest})
	case !read.subtest:
		conclude(test, read.how, read.reason)
	}
	if isCall {
		delete(l.uncalled, test)
	}
	return test
}

func (l *ledger) hasCall(test *result.Test) bool {
	return test.Status != result.Other && !l.uncalled[test]
}

// forgive drops the failed subtests of an attempt that is repeated, as pytest-rerunfailures does.
func (l *ledger) forgive(test *result.Test) {
	for last := len(l.failures) - 1; last >= 0 && l.failures[last].test == test; last-- {
		l.reports[l.failures[last].how]--
		l.failures = l.failures[:last]
	}
	delete(l.uncalled, test)
	retry(test)
}
