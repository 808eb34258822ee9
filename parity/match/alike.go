package match

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/result"
	"runparity/parity/words"
)

// byScore gives each of some tests the first of those left that scores best with it, if any scores above 0.
// It takes quadratic time.
func (m *matching) byScore(indexes []int32, score func(a, b int32) float64) {
	for _, a := range indexes {
		best := 0.0
		partner := int32(unpaired)
		for _, b := range m.left[1] {
			if points := score(a, b); points > best && !m.paired(1, b) {
				partner, best = b, points
			}
		}
		if partner != unpaired {
			m.join(a, partner)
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
			m.byScore(m.left[0], func(i, j int32) float64 {
				if a, b := m.tests[0][i], m.tests[1][j]; (fits == nil || fits(a, b)) && LikenessOf(a.Name, b.Name) >= least {
					return 1
				}
				return 0
			})
		}
	}
}

func digit(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}
