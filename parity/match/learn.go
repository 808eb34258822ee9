package match

import (
	"cmp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/parity/words"
)

// Learning takes linear time by these limits.
const (
	maxLooks      = 2_000_000 // at a test for an example's sake
	minExamples   = 16
	maxExamples   = 500
	maxExampleID  = 1000 // bytes
	maxCandidates = 24
)

// Learn returns the spellings by which a parser's entries name the tests, the commonest first. One that only
// joins a test's parts needs one example. Any other must hold for most tests: else it is a mistake in an id.
func Learn(entries, tests []*result.Test) []Spelling {
	isMistake := func(s Spelling) bool { return !s.isUsual() && !s.fitsMost(entries, tests) }
	return slices.DeleteFunc(candidates(entries, tests), isMistake)
}

func (s Spelling) fitsMost(entries, tests []*result.Test) bool {
	ids, fitting := make(map[string]int, len(entries)), 0
	for _, entry := range entries {
		ids[s.marked(entry)]++
	}
	for _, test := range tests {
		if id := s.Of(test); ids[id] > 0 {
			ids[id]--
			fitting++
		}
	}
	return 2*fitting > min(len(entries), len(tests)) && (fitting > 1 || !s.HasWords())
}

// candidates takes examples from all over the entries.
func candidates(entries, tests []*result.Test) (found []Spelling) {
	examples := min(len(entries), max(minExamples, min(maxExamples, maxLooks/max(1, len(tests)))))
	votes := map[string]int{}
	for i := range examples {
		entry := entries[i*len(entries)/examples]
		test := Named(entry, tests)
		if test == nil || len(entry.Key()) > maxExampleID {
			continue
		}
		for _, s := range SpellingsOf(entry, test) {
			if !s.HasName() || unsteady.MatchString(s.ownText()) {
				continue
			}
			votes[s.key()]++
			if votes[s.key()] == 1 {
				found = append(found, s)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Spelling) int { return votes[b.key()] - votes[a.key()] })
	// The others are mistakes, or they would have more votes.
	isRare := func(s Spelling) bool { return !s.isUsual() && examples > minExamples*votes[s.key()] }
	found = slices.DeleteFunc(found, isRare)
	return found[:min(len(found), maxCandidates)]
}

// Named returns the test whose name stands last in an entry's id, as whole words, or nil.
// Of several, it is the one of which the id holds most.
func Named(entry *result.Test, tests []*result.Test) (best *result.Test) {
	id, bestEnd, most := entry.Key(), 0, 0
	held := func(text string) int {
		if strings.Contains(id, text) {
			return len(text)
		}
		return 0
	}
	for _, test := range tests {
		at := strings.LastIndex(id, test.Name)
		for at > 0 && !words.StandsAt(id, at, test.Name) {
			at = strings.LastIndex(id[:at+len(test.Name)-1], test.Name)
		}
		if at < 0 || test.Name == "" || !words.StandsAt(id, at, test.Name) {
			continue
		}
		end, length := at+len(test.Name), len(test.Name)+held(baseName(test))
		for _, suite := range test.Suite {
			length += held(suite)
		}
		if cmp.Or(end-bestEnd, length-most) > 0 {
			best, bestEnd, most = test, end, length
		}
	}
	return best
}

// bySpelling pairs the tests of which one side has the parts, and the other an id that is spelled from them.
func (m *matching) bySpelling() {
	m.by(statedID, statedID)
	m.by(key, (*result.Test).RunnerID)
	m.by((*result.Test).RunnerID, key)
	m.by(key, shownAs)
	m.by(shownAs, key)
	learned := candidates(m.leftOn(0), m.leftOn(1))
	for _, s := range learned {
		if s.isUsual() {
			m.by(s.marked, s.Of)
		}
	}
	// This way round, further words would be what an id has lost of a name.
	for _, s := range candidates(m.leftOn(1), m.leftOn(0)) {
		if s.isUsual() {
			m.by(s.Of, s.marked)
		}
	}
	m.by(key, ownName)
	m.by(ownName, key)
	// The others come last, since a suite that one side lacks would be taken for a word of the spelling.
	// They must fit most of the whole list: the few ids that are left may well share one mistake.
	for _, s := range learned {
		if !s.isUsual() && s.fitsMost(m.tests[0], m.tests[1]) {
			m.by(s.marked, s.Of)
		}
	}
}

func (m *matching) leftOn(side int) []*result.Test {
	tests := make([]*result.Test, len(m.left[side]))
	for i, index := range m.left[side] {
		tests[i] = m.tests[side][index]
	}
	return tests
}
