package flaky

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// subject is what the runs of the whole suite showed of one test.
type subject struct {
	test     *result.Test
	outside  bool // an error of the run, not a test
	cells    map[capture.Cell]*Tally
	messages map[string]int
	strip    map[capture.Cell][]result.Status
	before   map[capture.Cell][]*result.Test // the tests before it in a run where it failed
}

func (s *subject) in(cell capture.Cell) Tally {
	if tally := s.cells[cell]; tally != nil {
		return *tally
	}
	return Tally{}
}

// mostRuns is how often it ran in the cell where it ran most.
func (s *subject) mostRuns() (most int) {
	for _, tally := range s.cells {
		most = max(most, tally.Runs)
	}
	return most
}

// ledger follows every test through the runs of the whole suite.
type ledger struct {
	mask     func(string) string
	subjects []*subject
	byKey    map[string][]*subject
	errors   map[string]*subject
	runs     map[capture.Cell]int
	order    map[capture.Cell][]*result.Test // of the cell's last run
	serial   []sequence                      // the runs that were not spread over processes on purpose
}

// sequence is the order of one run, and what failed in it.
type sequence struct {
	order  []*result.Test
	failed []*subject
}

func newLedger(mask func(string) string) *ledger {
	return &ledger{
		mask: mask, byKey: map[string][]*subject{}, errors: map[string]*subject{},
		runs: map[capture.Cell]int{}, order: map[capture.Cell][]*result.Test{},
	}
}

func (l *ledger) add(cell capture.Cell, report *result.Report) {
	l.runs[cell]++
	var order []*result.Test
	failed, parents := map[*subject]bool{}, report.FailedParents()
	for _, test := range report.Tests {
		if test.Name == "" || test.IsFile() && test.Status == result.Failed || test.Status != result.Passed && test.Status != result.Failed {
			continue
		}
		s := l.subjectOf(test)
		fails := test.Status == result.Failed && !parents[test]
		if fails {
			s.messages[l.message(test.Shape())]++
			s.before[cell] = order
		} else if test.Flaky {
			s.messages["passed on a retry"]++
			l.count(s, cell, true)
		}
		failed[s] = failed[s] || fails
		order = append(order, s.test)
	}
	l.order[cell] = order
	run := sequence{order: order}
	for s, fails := range failed {
		if l.count(s, cell, fails); fails {
			run.failed = append(run.failed, s)
		}
	}
	if cell.Mode() != capture.Multi {
		l.serial = append(l.serial, run)
	}
	l.addErrors(cell, report)
}

func (l *ledger) count(s *subject, cell capture.Cell, failed bool) {
	if s.cells[cell] == nil {
		s.cells[cell] = &Tally{}
	}
	s.cells[cell].add(failed)
	status := result.Passed
	if failed {
		status = result.Failed
	}
	s.strip[cell] = append(s.strip[cell], status)
}

// complete counts the runs in which a failure was absent, for whatever is named only when it fails.
func (l *ledger) complete(s *subject, quiet bool) {
	if !s.outside && !quiet {
		return
	}
	for cell, runs := range l.runs {
		for s.in(cell).Runs < runs {
			l.count(s, cell, false)
		}
	}
}

// addErrors follows what fails a run without failing a named test.
func (l *ledger) addErrors(cell capture.Cell, report *result.Report) {
	found := map[string]string{}
	// An entry for a file is there only when the file fails, so its other runs have to be counted in.
	unfinished := map[string]bool{}
	for _, test := range report.Failures() {
		if test.IsFile() {
			found[test.File] = l.message(test.Shape())
		}
		if test.RawStatus() == result.Unfinished {
			unfinished[""], unfinished[test.File] = true, true
		}
	}
	for _, err := range report.Errors {
		// A crash or a timeout within a test is that test's failure.
		if !unfinished[err.File] {
			found[cmp.Or(err.File, wholeRun)] = err.Message
		}
	}
	if len(found) == 0 && len(unfinished) == 0 {
		if trouble := unexplained(report); trouble != "" {
			found[wholeRun] = trouble
		}
	}
	for name, message := range found {
		s := l.errors[name]
		if s == nil {
			s = l.newSubject(&result.Test{Name: name})
			s.outside, l.errors[name] = true, s
		}
		s.messages[l.mask(message)]++
		l.count(s, cell, true)
	}
}

// unexplained says why a run is not green, if no failed test accounts for that.
func unexplained(report *result.Report) string {
	failures := report.Failures()
	switch {
	case slices.ContainsFunc(failures, (*result.Test).Panicked):
		return ""
	case !report.Trusted() || report.Verdict() == result.VerdictUntrusted:
		return report.Explain()[0]
	case report.Verdict() == result.VerdictFailed && !slices.ContainsFunc(failures, func(test *result.Test) bool { return test.Name != "" }):
		return "a test that the output does not name failed"
	default:
		return ""
	}
}

const wholeRun = "(the run as a whole)"

func (l *ledger) subjectOf(test *result.Test) *subject {
	key := test.Key()
	for _, s := range l.byKey[key] {
		if s.test.File == "" || test.File == "" || result.SameFile(s.test.File, test.File) {
			s.test.File = cmp.Or(s.test.File, test.File)
			return s
		}
	}
	own := *test
	s := l.newSubject(&own)
	l.byKey[key] = append(l.byKey[key], s)
	return s
}

func (l *ledger) sharesFile(test *result.Test) bool {
	return slices.ContainsFunc(l.subjects, func(s *subject) bool { return s.test != test && s.test.File == test.File })
}

func (l *ledger) newSubject(test *result.Test) *subject {
	s := &subject{
		test: test, cells: map[capture.Cell]*Tally{}, messages: map[string]int{},
		strip: map[capture.Cell][]result.Status{}, before: map[capture.Cell][]*result.Test{},
	}
	l.subjects = append(l.subjects, s)
	return s
}

// message is what failures are grouped by.
func (l *ledger) message(shape result.Shape) string {
	text := cmp.Or(shape.Message, shape.Trace, shape.Description)
	// A runner shows values of several lines itself, as a diff.
	short := !strings.Contains(shape.Expected+shape.Actual, "\n") || !strings.Contains(text, "\n")
	if short && (!strings.Contains(text, shape.Expected) || !strings.Contains(text, shape.Actual)) {
		text += "\nexpected " + shape.Expected + ", got " + shape.Actual
	}
	return strings.TrimSpace(l.mask(text))
}

// related reports whether one test is the other, or encloses it.
func related(a, b *result.Test) bool {
	encloses := func(outer, inner string) bool {
		return strings.HasPrefix(inner, outer+"/") || strings.HasPrefix(inner, outer+"\x00")
	}
	return a == b || encloses(a.Key(), b.Key()) || encloses(b.Key(), a.Key())
}
