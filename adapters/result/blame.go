package result

import (
	"regexp"
	"strings"
)

// IsFile reports whether a test stands for its whole file, as Node's does for one that crashed.
func (t *Test) IsFile() bool { return t.File != "" && t.Name != "" && SameFile(t.Name, t.File) }

// Panicked reports whether a Go test took its process with it. The package
// still gets its summary, so nothing else tells that later tests never ran.
func (t *Test) Panicked() bool {
	trace := t.Shape().Trace
	return t.Status == Failed && strings.HasPrefix(trace, "panic: ") && strings.Contains(trace, "\ngoroutine ")
}

// What Node says of a parent; Go says nothing.
var onlySubtestsFailed = regexp.MustCompile(`^(\d+ subtests? failed)?$`)

// FailedParents returns the tests that failed only because a subtest did.
func (r *Report) FailedParents() map[*Test]bool {
	failures, enclosing := r.Failures(), map[string]bool{}
	for _, test := range failures {
		key, inGo := test.Key(), strings.HasPrefix(test.Name, "Test") || strings.HasPrefix(test.Name, "Fuzz")
		for at := range len(key) {
			if key[at] == 0 || key[at] == '/' && inGo && at >= len(key)-len(test.Name) {
				enclosing[key[:at]] = true
			}
		}
	}
	parents := map[*Test]bool{}
	for _, test := range failures {
		if enclosing[test.Key()] && onlySubtestsFailed.MatchString(test.Shape().Message) {
			parents[test] = true
		}
	}
	return parents
}
