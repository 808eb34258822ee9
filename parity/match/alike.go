package match

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/result"
	"runparity/parity/words"
)

// byFirstFit gives each test that is left the first on the other side that fits it. It takes quadratic time.
func (m *matching) byFirstFit(fits func(a, b *result.Test) bool) {
	for _, a := range m.left[0] {
		for _, b := range m.left[1] {
			if !m.paired(1, b) && fits(m.tests[0][a], m.tests[1][b]) {
				m.join(a, b)
				break
			}
		}
	}
	m.dropPaired()
}

// Likeness is how much of a text is left in another.
type Likeness uint8

// From nothing to all.
const (
	Unlike    Likeness = iota
	Shortened          // its opening words
	Respelt            // all its words, in order
	Whole
)

// LikenessOf looks for a text in what was read back. A reporter may put suites, a file or a time around it.
func LikenessOf(text, read string) Likeness {
	if strings.Contains(read, text) {
		return Whole
	}
	likeness := Unlike
	for word := range strings.FieldsFuncSeq(ansi.Strip(text), words.IsSign) {
		_, rest, found := strings.Cut(read, word)
		if !found {
			return likeness
		}
		read, likeness = rest, Shortened
	}
	return Respelt
}

// byLikeness pairs the names that are most alike first, and among those the tests that keep status and suites.
func (m *matching) byLikeness() {
	sameStatus := func(a, b *result.Test) bool { return a.Status == b.Status }
	sameSuites := func(a, b *result.Test) bool {
		return sameStatus(a, b) && LikenessOf(strings.Join(a.Suite, " "), b.Joined(" ")) >= Respelt
	}
	for _, least := range []Likeness{Whole, Respelt, Shortened} {
		for _, fits := range []func(a, b *result.Test) bool{sameSuites, sameStatus, nil} {
			m.byFirstFit(func(a, b *result.Test) bool {
				return (fits == nil || fits(a, b)) && LikenessOf(a.Name, b.Name) >= least
			})
		}
	}
}
