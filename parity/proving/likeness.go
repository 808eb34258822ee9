package proving

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/result"
)

// likeness is how much of a text is left in what was read back.
type likeness uint8

const (
	unlike    likeness = iota
	shortened          // its opening words
	respelt            // all its words, in order
	whole
)

// A reporter may put suites, a file or a time around a text.
func likenessOf(text, read string) likeness {
	if strings.Contains(read, text) {
		return whole
	}
	words := strings.FieldsFunc(ansi.Strip(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		var found bool
		if _, read, found = strings.Cut(read, word); found {
			continue
		}
		if i > 0 {
			return shortened
		}
		return unlike
	}
	return respelt
}

// pair is a test of the truth and its reading. Either may be nil.
type pair struct{ truth, read *result.Test }

// pairs matches the surest first. compare.Pairs will not do: a mangled name is to be found, not lost.
func pairs(truths, reads []*result.Test) []pair {
	matched := make([]pair, len(truths))
	left := slices.Clone(reads)
	for _, least := range []likeness{whole, respelt, shortened} {
		for _, alike := range []func(truth, read *result.Test) bool{
			func(truth, read *result.Test) bool { return truth.Status == read.Status && keepsSuites(truth, read) },
			func(truth, read *result.Test) bool { return truth.Status == read.Status },
			func(_, _ *result.Test) bool { return true },
		} {
			for i, truth := range truths {
				if matched[i].truth = truth; matched[i].read != nil {
					continue
				}
				if at := slices.IndexFunc(left, func(read *result.Test) bool {
					return likenessOf(truth.Name, read.Name) >= least && alike(truth, read)
				}); at >= 0 {
					matched[i].read = left[at]
					left = slices.Delete(left, at, at+1)
				}
			}
		}
	}
	for _, read := range left {
		matched = append(matched, pair{read: read})
	}
	return matched
}

func keepsSuites(truth, read *result.Test) bool {
	return likenessOf(strings.Join(truth.Suite, " "), read.Joined(" ")) >= respelt
}

func hasBreak(text string) bool { return strings.Contains(text, "\n") }

func hasControl(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) })
}
