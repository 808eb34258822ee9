package result

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Two tests are the same if their keys are equal and their files agree.

// SuiteSeparator joins suites and a name for people to read.
const SuiteSeparator = " > "

const keySeparator = "\x00"

// Key is the test's suites and name.
func (t *Test) Key() string { return t.Joined(keySeparator) }

// FullName is the suites and name as people read them.
func (t *Test) FullName() string { return t.Joined(SuiteSeparator) }

// Joined returns the suites and the name with separator between them.
func (t *Test) Joined(separator string) string {
	if len(t.Suite) == 0 {
		return t.Name
	}
	return strings.Join(t.Suite, separator) + separator + t.Name
}

// OwnName is the name or, of a test that has none, its ID.
func (t *Test) OwnName() string { return cmp.Or(t.Name, t.ID) }

// RunnerID is the name by which the runner knows the test.
func (t *Test) RunnerID() string { return cmp.Or(t.ID, t.Name) }

// SameFile reports whether two spellings can name one file. One format prints
// a path from the project's root where another prints it in full.
func SameFile(a, b string) bool {
	a, b = rooted(a), rooted(b)
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

func rooted(path string) string {
	path = strings.TrimPrefix(strings.ReplaceAll(path, `\`, "/"), "./")
	return "/" + strings.TrimPrefix(path, "/")
}

// filesAgree lets files only break ties: one that is unknown agrees with any.
func filesAgree(a, b string) bool { return a == b || a == "" || b == "" || SameFile(a, b) }

// Index finds tests by identity.
type Index map[string][]*Test

// IndexOf returns an index of the tests.
func IndexOf(tests []*Test) Index {
	index := make(Index, len(tests))
	for _, test := range tests {
		index.Add(test)
	}
	return index
}

// Add lets Find return the test.
func (x Index) Add(test *Test) {
	key := test.Key()
	x[key] = append(x[key], test)
}

// Find returns the tests that are the same as one from another run, in the order that they were added.
func (x Index) Find(test *Test) []*Test {
	return slices.DeleteFunc(slices.Clone(x[test.Key()]), func(other *Test) bool {
		return !filesAgree(test.File, other.File)
	})
}

// mayRestate is the loosest likeness, for a test that one run tells of in two formats.
// A console may join the suites to the name, or cut it at a line break.
func (t *Test) mayRestate(other *Test) bool {
	return strings.Contains(t.Name, other.Name) || strings.Contains(other.Name, t.Name)
}

// Enclosing yields the Key of every test that would enclose this one. Where a runner
// names a subtest after its parents, separator is what stands between them.
func (t *Test) Enclosing(separator string) iter.Seq[string] {
	return func(yield func(string) bool) {
		key := t.Key()
		nameAt := len(key) - len(t.Name)
		for at := range len(key) {
			inName := separator != "" && at >= nameAt && strings.HasPrefix(key[at:], separator)
			if (inName || key[at] == keySeparator[0]) && !yield(key[:at]) {
				return
			}
		}
	}
}
