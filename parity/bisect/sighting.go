package bisect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/causes"
	"runparity/parity/match"
	"runparity/parity/words"
)

// sighting is what one run showed of the test.
type sighting struct {
	kind kind
	text string       // the failure's message, or why the test did not run
	test *result.Test // nil unless the run named it
}

type kind int

const (
	blocked kind = iota // it did not run, and may well be there
	absent
	passed
	failed
	hung
)

func (s sighting) ran() bool { return s.kind >= passed }

// subject is the test that is followed through the commits.
type subject struct {
	asked  string
	stored string       // its full name, where the history gave the command
	test   *result.Test // nil until a run has named it
	peers  result.Index // the tests of that run
}

const namesSuggested = 8

// choose takes the test from the first report that has the closest fit.
func (s *subject) choose(reports ...*result.Report) error {
	for _, fits := range s.fits() {
		for _, report := range reports {
			namesPasses := report.FullyNamed().Has(result.Passed)
			fitting := where(report.Tests, func(test *result.Test) bool { return fits(test, namesPasses) })
			if fitting != nil {
				return s.chooseAmong(fitting, report)
			}
		}
	}
	return nil
}

// chooseAmong takes the one that fails, if several fit.
func (s *subject) chooseAmong(fitting []*result.Test, report *result.Report) error {
	if failing := where(fitting, fails); failing != nil {
		fitting = failing
	}
	var names []string
	distinct := result.Index{}
	for _, test := range fitting {
		if len(distinct.Find(test)) == 0 && !adapters.Encloses(fitting[0], test) {
			distinct.Add(test)
			names = append(names, fmt.Sprintf("%q", longName(test)))
		}
	}
	if len(names) > 1 {
		return fmt.Errorf("%q fits %d tests: give one in full: %s",
			s.asked, len(names), terminal.List(names, namesSuggested))
	}
	s.test, s.peers = fitting[0], result.IndexOf(report.Tests)
	return nil
}

type fit func(test *result.Test, namesPasses bool) bool

// fits lists the ways in which a test may be the one that is meant, the closest first.
func (s *subject) fits() []fit {
	isNamed := func(name string) fit {
		return func(t *result.Test, _ bool) bool {
			return slices.Contains([]string{t.FullName(), t.RunnerID(), longName(t)}, name)
		}
	}
	endsWith := func(t *result.Test, _ bool) bool {
		return strings.HasSuffix(longName(t), result.SuiteSeparator+s.asked)
	}
	// A mere end of the name is left to isPartOf, which sees all the tests that have it.
	isSpelled := func(t *result.Test, _ bool) bool {
		return len(s.asked) > len(t.OwnName()) && spellsEndOf(s.asked, longName(t))
	}
	if s.stored != "" {
		return []fit{isNamed(s.asked), isNamed(s.stored), endsWith}
	}
	return []fit{isNamed(s.asked), endsWith, isSpelled, s.isPartOf}
}

// What runners put between a test's suites and its name.
var joints = regexp.MustCompile(result.SuiteSeparator + `|::|[ .]`)

// spellsEndOf reports whether a text is a full name or its last parts, whatever joins them.
func spellsEndOf(text, name string) bool {
	return strings.HasSuffix(" "+joints.ReplaceAllString(name, " "), " "+joints.ReplaceAllString(text, " "))
}

// isPartOf asks for whole words where only failures are named: test_total may have passed beside test_total_tax.
func (s *subject) isPartOf(test *result.Test, namesPasses bool) bool {
	return slices.ContainsFunc([]string{test.FullName(), test.RunnerID()}, func(name string) bool {
		at := strings.Index(name, s.asked)
		return at >= 0 && (namesPasses || words.StandsAt(name, at, s.asked))
	})
}

// writtenName is the name as the sources have it. Parameters and the names of subtests are added as the test runs.
func (s *subject) writtenName() string {
	if s.test == nil {
		return ""
	}
	name := s.test.Name
	if end := strings.IndexAny(name, "[/\n"); end >= 0 {
		name = strings.TrimSpace(name[:end])
	}
	return name
}

// longName also tells apart namesakes in two files.
func longName(test *result.Test) string {
	if name := test.FullName(); strings.Contains(name, test.File) {
		return name
	}
	return test.File + result.SuiteSeparator + test.FullName()
}

func where(tests []*result.Test, fits func(*result.Test) bool) (found []*result.Test) {
	for _, test := range tests {
		if fits(test) {
			found = append(found, test)
		}
	}
	return found
}

// fails counts a failure that the runner's own retry hid.
func fails(test *result.Test) bool { return test.Status == result.Failed || test.Flaky }

// in returns the test's results in a report. It follows one that has moved to another file or suite.
func (s *subject) in(report *result.Report) []*result.Test {
	if s.test == nil {
		return nil
	}
	namesakes := where(report.Tests, func(test *result.Test) bool { return test.OwnName() == s.test.OwnName() })
	if same := result.IndexOf(namesakes).Find(s.test); len(same) > 0 {
		return same
	}
	moved := where(namesakes, func(test *result.Test) bool { return len(s.peers.Find(test)) == 0 })
	if len(moved) == 1 {
		return moved
	}
	return nil
}

// judge says what a report shows of the test. alone says that no other was asked to run.
func (s *subject) judge(report *result.Report, alone bool) sighting {
	tests, timedOut := s.in(report), report.HasDoubt(result.TimedOut)
	failures := where(tests, fails)
	passes := where(tests, func(test *result.Test) bool { return test.Status == result.Passed })
	switch {
	case failures != nil && timedOut && failures[0].RawStatus() == result.Unfinished:
		return sighting{kind: hung, test: failures[0]}
	case failures != nil:
		return sighting{failed, messageOf(failures[0], report), failures[0]}
	case report.HasDoubt(result.Cached):
		return sighting{text: result.CachedResults}
	case passes != nil:
		return sighting{kind: passed, test: passes[0]}
	case tests != nil:
		return sighting{text: "the test is " + tests[0].Status.String(), test: tests[0]}
	case timedOut && alone:
		return sighting{kind: hung}
	}
	if trouble := s.troubleIn(report); trouble != "" {
		return sighting{text: trouble}
	} else if !report.FullyNamed().Has(result.Passed) {
		return sighting{kind: passed} // this runner names only its failures
	}
	return sighting{kind: absent, text: noSuchTest}
}

const noSuchTest = "the test is not there"

// troubleIn says what may have kept a test from running that the report does not name.
func (s *subject) troubleIn(report *result.Report) string {
	failures := report.Failures()
	unloaded := where(failures, adapters.IsFileEntry)
	parents := where(report.Tests, func(test *result.Test) bool {
		return s.test != nil && test.Status != result.Passed && adapters.Encloses(test, s.test)
	})
	switch {
	case len(report.Errors) > 0:
		return report.Errors[0].String()
	case unloaded != nil:
		return unloaded[0].FullName() + " did not load"
	case !report.Trusted():
		return report.Explain()[0]
	case parents != nil:
		return fmt.Sprintf("its parent %s is %s", parents[0].FullName(), parents[0].Status)
	case len(failures) < report.Counts.Failed:
		return "a test that the output does not name failed"
	case len(failures) > 0 && !report.RanAll:
		return "the run may have stopped at the failure of " + failures[0].FullName()
	case report.Counts.Passed+report.Counts.Failed == 0:
		return "no test is known to have run"
	default:
		return ""
	}
}

// messageOf returns the text of a failure. A parent's is that of its subtest.
func messageOf(test *result.Test, report *result.Report) string {
	if parents := adapters.FailedParents(report); parents[test] {
		isCause := func(inner *result.Test) bool { return !parents[inner] && adapters.Encloses(test, inner) }
		test = append(where(report.Failures(), isCause), test)[0]
	}
	return causes.Message(test)
}

// causeOf is what two messages of one failure share.
func causeOf(message string) string {
	return causes.Form(match.Mask(terminal.FirstLine(message)))
}
