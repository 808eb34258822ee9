package vitest

import (
	"slices"
	"strings"
	"time"

	"runparity/adapters/format"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/result"
)

// Vitest 3 puts a second space before the duration of a pass that takes longer.
const slow = 300 * time.Millisecond

// listing reads the tests that a run names before its errors. Vitest 3 gives
// paths under each file, 4 indents tests without showing their suites, 5 draws
// a tree, and the verbose reporter gives each test a line with its file.
type listing struct {
	emit      result.Emit
	paths     bool // names under a file hold their suites
	project   string
	file      string
	titles    []string
	suite     []string
	lastPath  []string // shared by the tests that state it
	undecided *entry   // "↓ name (3)" is a suite only if something stands beneath it

	verbose  bool
	sawTodo  bool
	passes   int
	held     []*result.Test // the passes from the first that may be a line of a message
	skipped  []*result.Test
	failures jserror.Failures
	spill    spill
}

func (l *listing) add(next entry) {
	l.decide(next.depth)
	l.spill.open = nil
	if next.depth == 0 {
		l.outermost(next)
		return
	}
	if l.file == "" || next.depth > format.MaxDepth {
		return
	}
	if depth := next.depth - 1; depth < len(l.titles) {
		l.titles = l.titles[:depth]
		l.suite = jserror.Named(l.titles)
	}
	switch {
	case next.status == result.Other || strings.HasSuffix(next.text, " (0)") && next.status != result.Failed:
		l.enter(next)
	case strings.HasSuffix(next.text, ")") && suiteSuffix.MatchString(next.text):
		l.undecided = &next
	default:
		l.nested(next)
	}
}

// decide settles the undecided entry by the depth of the one after it.
func (l *listing) decide(depth int) {
	held := l.undecided
	if l.undecided = nil; held == nil {
		return
	}
	if depth > held.depth {
		l.enter(*held)
	} else {
		l.nested(*held)
	}
}

func (l *listing) enter(suite entry) {
	if title, counted := cutPattern(suite.text, suiteSuffix); counted {
		l.titles = append(append(l.titles, make([]string, suite.depth-1-len(l.titles))...), title)
		l.suite = jserror.Named(l.titles)
	}
}

func (l *listing) outermost(next entry) {
	project, text := cutLabels(next.text)
	if !strings.Contains(text, separator) {
		if file, isFile := cutPattern(text, fileSuffix); isFile {
			l.project, l.file, l.titles, l.suite = project, strings.Clone(file), nil, nil
		}
		return
	}
	if next.status == result.Other {
		return
	}
	test := parseTest(text, next.status)
	test.Span = result.At(next.line)
	test.File, test.Line, test.Name = cutFile(test.Name)
	l.verbose = true
	l.split(test)
	l.finish(project, test, next)
}

func (l *listing) nested(next entry) {
	test := parseTest(next.text, next.status)
	test.File, test.Suite, test.Span = l.file, l.suite, result.At(next.line)
	if l.paths && test.Status == result.Passed && test.Duration > slow {
		test.Name = strings.TrimSuffix(test.Name, " ")
	}
	if l.paths && next.depth == 1 {
		l.split(test)
	}
	l.finish(l.project, test, next)
}

func (l *listing) split(test *result.Test) {
	titles := strings.Split(test.Name, separator)
	if suite := titles[:len(titles)-1]; !slices.Equal(suite, l.lastPath) {
		l.lastPath = jserror.Named(suite)
	}
	test.Suite, test.Name = l.lastPath, titles[len(titles)-1]
}

func (l *listing) finish(project string, test *result.Test, from entry) {
	l.sawTodo = l.sawTodo || test.Status == result.Pending
	if test.Status == result.Passed {
		l.passes++
	}
	doubted := l.spill.follow(test, from.text)
	switch {
	case test.Status == result.Failed:
		l.failures.Hold(l.emit, heading(project, test), test)
	case test.Status == result.Skipped:
		l.skipped = append(l.skipped, test)
	case doubted || len(l.held) > 0:
		l.emit.Preview(test)
		l.held = append(l.held, test)
	default:
		l.emit.Test(test)
	}
}

// heading finds a failed test again, also one whose name holds the separator.
func heading(project string, test *result.Test) string {
	return project + "\x00" + test.File + "\x00" + test.Joined(separator)
}

// claim returns the test that the heading of an error names. again says that it already has an error.
func (l *listing) claim(project string, headed *result.Test) (test *result.Test, again bool) {
	full := heading(project, headed)
	test, again = l.failures.Take(full)
	if test != nil {
		return test, again
	}
	// Vitest 4 lists a test without its suites.
	titles := append(slices.Clone(headed.Suite), headed.Name)
	for at := len(titles) - 1; at > 0 && len(titles) <= format.MaxDepth; at-- {
		short := heading(project, &result.Test{File: headed.File, Suite: titles[at : len(titles)-1], Name: headed.Name})
		if l.failures.Rename(short, full) {
			test, _ = l.failures.Take(full)
			test.Suite = titles[:at:at]
			return test, false
		}
	}
	l.failures.Hold(l.emit, full, headed)
	return l.failures.Take(full)
}

// release hands over the tests that are held. Vitest 3 marks a todo as it does
// a skipped test, so where a run has both, neither is named.
func (l *listing) release(claim result.Counts) {
	l.decide(0)
	for _, test := range slices.DeleteFunc(l.held, l.spill.isQuoted) {
		l.emit.Test(test)
	}
	l.failures.Drop(l.spill.isQuoted)
	l.failures.Release(l.emit)
	holdsTodos := l.paths && claim.Pending > 0 && !l.sawTodo
	if holdsTodos && claim.Skipped > 0 {
		return
	}
	for _, test := range slices.DeleteFunc(l.skipped, l.spill.isQuoted) {
		if holdsTodos {
			test.Status = result.Pending
		}
		l.emit.Test(test)
	}
}
