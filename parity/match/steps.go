package match

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/result"
)

// quirks is what the runners' own packages say of their tests' names and their stack frames.
var quirks = adapters.Quirks()

func key(test *result.Test) string      { return test.Key() }
func statedID(test *result.Test) string { return cmp.Or(test.ID, test.Key()) }
func ownName(test *result.Test) string  { return test.Name }

// shownAs is the description of a test that has one: unittest prints a docstring where it would print the name.
func shownAs(test *result.Test) string { return cmp.Or(test.Shape().Description, test.Key()) }

func (m *matching) byKey()     { m.by(key, key) }
func (m *matching) byOwnName() { m.by(ownName, ownName) }

// byOrderInFile pairs the tests that are named after their lines, which any edit above them renames.
// Where a name has as many lines as before, the first is still the first, whatever lines they have now.
func (m *matching) byOrderInFile() {
	groups, ranks := map[*result.Test]string{}, map[*result.Test]string{}
	all := m.left
	for side, tests := range m.tests {
		lines, lineOf := map[string][]int{}, map[int32]int{}
		m.left[side] = nil
		for _, index := range all[side] {
			test := tests[index]
			for _, split := range quirks.NamedAfterLine {
				if name, line, ok := split(test); ok {
					group := fmt.Sprintf("%q %q %s", test.File, test.Suite, name)
					groups[test], lines[group], lineOf[index] = group, append(lines[group], line), line
					m.left[side] = append(m.left[side], index)
					break
				}
			}
		}
		for group := range lines {
			slices.Sort(lines[group])
			lines[group] = slices.Compact(lines[group]) // a macro can put several tests on one line
		}
		for index, line := range lineOf {
			group := groups[tests[index]]
			rank, _ := slices.BinarySearch(lines[group], line)
			ranks[tests[index]] = fmt.Sprint(rank, len(lines[group]), " ", group)
		}
	}
	rank := func(test *result.Test) string { return ranks[test] }
	group := func(test *result.Test) string { return groups[test] }
	for _, spell := range []label{rank, key, group} {
		m.by(spell, spell)
	}
	m.left = all
	m.dropPaired()
}

// byPosition pairs tests that are alike in all that pairing looks at, and stand equally far from the start or the end.
func (m *matching) byPosition() {
	for _, shift := range []int{0, len(m.tests[1]) - len(m.tests[0])} {
		for i := max(0, -shift); i < min(len(m.tests[0]), len(m.tests[1])-shift); i++ {
			a, b := int32(i), int32(i+shift)
			if !m.paired(0, a) && !m.paired(1, b) && twins(m.tests[0][a], m.tests[1][b]) {
				m.join(a, b)
			}
		}
	}
	m.dropPaired()
}

func twins(a, b *result.Test) bool {
	sameTest := a.Name == b.Name && wholePath(a) == wholePath(b) && slices.Equal(a.Suite, b.Suite)
	return sameTest && a.Status == b.Status && a.Shape() == b.Shape()
}

var (
	sourceExtension = regexp.MustCompile(`\.(py|rb|[cm]?[jt]sx?|php|t|bats)$`)
	// One format escapes the line feed in a name where another prints it.
	escapedSpace = strings.NewReplacer(`\n`, " ", `\r`, " ", `\t`, " ")
)

// bySuiteWords makes "tests/test_a.py > TestB > c" and "tests.test_a.TestB > c" the same, and then "TestB > c".
func (m *matching) bySuiteWords() {
	whole := func(test *result.Test) string {
		return strings.Join(append(suiteWords(test), strings.Fields(escapedSpace.Replace(test.Name))...), " ")
	}
	innermost := func(test *result.Test) string {
		all := suiteWords(test)
		return strings.Join(append(all[max(0, len(all)-1):], test.Name), " ")
	}
	m.by(whole, whole)
	m.by(innermost, innermost)
}

func suiteWords(test *result.Test) (all []string) {
	separates := func(r rune) bool { return strings.ContainsRune(" ./\\:>›", r) }
	for _, suite := range test.Suite {
		all = append(all, strings.FieldsFunc(sourceExtension.ReplaceAllString(suite, ""), separates)...)
	}
	return all
}

// preferFailures is for a side with one entry for two tests, as a map of statuses must have.
func (m *matching) preferFailures() {
	again := newMatching(m.tests[0], m.tests[1])
	failed := func(index int32) bool { return m.tests[1][index].Status == result.Failed }
	settled := func(index int32) bool { return !m.paired(0, index) || failed(m.partner[0][index]) }
	again.left[0] = slices.DeleteFunc(again.left[0], settled)
	again.left[1] = slices.DeleteFunc(again.left[1], func(i int32) bool { return m.paired(1, i) || !failed(i) })
	again.take(SameKey | Spellings)
	for at, failure := range m.left[1] {
		entry := again.partner[1][failure]
		if entry != unpaired && slices.Contains([]string{"", baseName(m.tests[1][failure])}, baseName(m.tests[0][entry])) {
			m.left[1][at], m.partner[0][entry] = m.partner[0][entry], failure
		}
	}
}
