// Package match says which test is which, and which text is noise.
//
// Two lists of tests are paired in steps, from the surest to the loosest, and each step sees only
// what the earlier ones left. A caller chooses the steps. Where a step finds several tests under
// one name, it pairs them by file, then by outcome (status and shape), then by order.
// How one side spells its ids from the other's files, suites and names is learned from the lists themselves.
//
// Noise is text that differs from one execution to the next. mask.go has the table of its kinds.
package match

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"runparity/adapters/result"
)

// Pair is one test on both sides. A side that lacks it is nil.
type Pair struct{ Before, After *result.Test }

// Steps is a set of ways to pair tests.
type Steps uint8

// The steps, in the order in which they are taken. All but Mangled take linear time.
const (
	MovedLines    Steps = 1 << iota // a test that is named after its line, by its place in the file
	inPlace                         // equal tests at equal places, which spares most tests all hashing
	SameKey                         // the same suites and name
	SuiteWords                      // suites that another format spells differently
	Spellings                       // a name that is the other's runner id, or is spelled from its parts
	OwnName                         // the same name, in any suite
	Mangled                         // a name of which a reporter has left at least the opening words
	FailuresFirst                   // one test on BEFORE where AFTER has two goes with the one that failed
)

// Reports pairs the tests of two reports, more loosely if their formats differ. more adds to the steps.
func Reports(before, after *result.Report, more Steps) []Pair {
	if before.Format != after.Format {
		more |= SuiteWords | Spellings | OwnName
	}
	return Tests(before.Tests, after.Tests, inPlace|SameKey|more)
}

// Tests pairs two lists. The pairs are in BEFORE's order, then AFTER's.
func Tests(before, after []*result.Test, steps Steps) []Pair {
	m := newMatching(before, after)
	m.take(steps)
	return m.pairs()
}

// NameOf is what a difference calls a test. It is never empty, which stands for a whole run.
func NameOf(test *result.Test) string {
	if test.Name == "" {
		return test.FullName() + "#" + test.ID
	}
	return test.FullName()
}

// SuiteNames is for a test with subtests, which one format has as a test, and another only as a suite.
func SuiteNames(tests []*result.Test) map[string]bool {
	names := map[string]bool{}
	for _, test := range tests {
		for _, suite := range test.Suite {
			names[suite] = true
		}
	}
	return names
}

// matching is two lists while they are paired. It knows a test by its index.
type matching struct {
	tests   [2][]*result.Test
	partner [2][]int32
	left    [2][]int32 // the tests that the next step sees
	seed    maphash.Seed
}

const unpaired = -1

func newMatching(a, b []*result.Test) *matching {
	m := &matching{tests: [2][]*result.Test{a, b}, seed: maphash.MakeSeed()}
	for side, tests := range m.tests {
		m.partner[side], m.left[side] = make([]int32, len(tests)), make([]int32, len(tests))
		for i := range tests {
			m.partner[side][i], m.left[side][i] = unpaired, int32(i)
		}
	}
	return m
}

func (m *matching) take(steps Steps) {
	for i, step := range []func(){
		m.byOrderInFile, m.byPosition, m.byKey, m.bySuiteWords, m.bySpelling, m.byOwnName, m.byLikeness, m.preferFailures,
	} {
		if steps&(1<<i) != 0 {
			step()
		}
	}
}

func (m *matching) join(a, b int32) { m.partner[0][a], m.partner[1][b] = b, a }

func (m *matching) paired(side int, index int32) bool { return m.partner[side][index] != unpaired }

func (m *matching) dropPaired() {
	for side := range m.left {
		m.left[side] = slices.DeleteFunc(m.left[side], func(index int32) bool { return m.paired(side, index) })
	}
}

func (m *matching) pairs() []Pair {
	pairs := make([]Pair, len(m.tests[0]), len(m.tests[0])+len(m.left[1]))
	for i, test := range m.tests[0] {
		pairs[i].Before = test
		if other := m.partner[0][i]; other != unpaired {
			pairs[i].After = m.tests[1][other]
		}
	}
	for _, index := range m.left[1] {
		pairs = append(pairs, Pair{After: m.tests[1][index]})
	}
	return pairs
}

// label is a text by which tests can be told apart: a spelling of the name, a place or an outcome.
type label func(*result.Test) string

// candidate is a test with the hash of its name.
type candidate struct {
	index int32
	name  uint64
}

// by pairs the tests that the two spellings call the same.
func (m *matching) by(a, b label) {
	if len(m.left[0]) == 0 || len(m.left[1]) == 0 {
		return
	}
	var candidates, namesakes [2][]candidate
	bearers := make(map[uint64][2]int32, len(m.left[0]))
	for side, spell := range [2]label{a, b} {
		candidates[side] = make([]candidate, len(m.left[side]))
		for i, index := range m.left[side] {
			name := maphash.String(m.seed, spell(m.tests[side][index]))
			count := bearers[name]
			count[side]++
			candidates[side][i], bearers[name] = candidate{index, name}, count
		}
	}
	for side := range candidates {
		for _, one := range candidates[side] {
			if count := bearers[one.name]; count[0] > 0 && count[1] > 0 && count[0]+count[1] > 2 {
				namesakes[side] = append(namesakes[side], one)
			}
		}
	}
	for _, place := range []label{wholePath, baseName, outermostPlace, anything} {
		for _, outcome := range []label{exactOutcome, maskedOutcome, statusOnly, anything} {
			m.link(namesakes, place, outcome)
		}
	}
	m.link(candidates, anything, anything)
	m.dropPaired()
}

// link pairs, in order, the unpaired candidates with the same name, place and outcome. It skips those with no place.
func (m *matching) link(candidates [2][]candidate, place, outcome label) {
	type traits struct {
		name           uint64
		place, outcome string
	}
	keyOf := func(side int, one candidate) (uint64, bool) {
		test := m.tests[side][one.index]
		if m.paired(side, one.index) || place(test) == "" {
			return 0, false
		}
		return maphash.Comparable(m.seed, traits{one.name, place(test), outcome(test)}), true
	}
	first := map[uint64]int32{} // positions count from 1, so that 0 ends a queue
	next := make([]int32, len(candidates[1]))
	for at, one := range slices.Backward(candidates[1]) {
		if key, ok := keyOf(1, one); ok {
			next[at], first[key] = first[key], int32(at+1)
		}
	}
	if len(first) == 0 {
		return
	}
	for _, one := range candidates[0] {
		if key, ok := keyOf(0, one); ok && first[key] != 0 {
			at := first[key] - 1
			first[key] = next[at]
			m.join(one.index, candidates[1][at].index)
		}
	}
}

// wholePath is where a test is. A nameless TAP point has only its number.
func wholePath(test *result.Test) string {
	if test.Name == "" {
		return test.File + test.ID
	}
	return test.File
}

func baseName(test *result.Test) string {
	if test.File == "" {
		return ""
	}
	return path.Base(strings.ReplaceAll(test.File, `\`, "/"))
}

// outermostPlace is for a package, which one side has as a suite, and a parser's JSON in a field of its own.
func outermostPlace(test *result.Test) string {
	if len(test.Suite) > 0 {
		return test.Suite[0]
	}
	return test.File
}

func anything(*result.Test) string          { return "*" }
func statusOnly(test *result.Test) string   { return test.Status.String() }
func exactOutcome(test *result.Test) string { return outcomeOf(test.Status, test.Shape()) }

func maskedOutcome(test *result.Test) string {
	shape := test.Shape()
	shape.Message, shape.Trace = Mask(shape.Message), Mask(shape.Trace)
	return outcomeOf(test.Status, shape)
}

func outcomeOf(status result.Status, s result.Shape) string {
	if s == (result.Shape{}) {
		return status.String()
	}
	return strings.Join([]string{status.String(), s.Description, s.Message, s.Trace, s.Expected, s.Actual}, "\x00")
}
