// Package words finds a text in another as whole words: a test's name in an id or a log, or a line in a message.
//
// A word is a run of letters, digits and underscores, so test_add does not stand in test_add_more. StandsAt
// answers for one text at one place. An Index looks for any number of texts at once, in linear time, and
// passes over the spaces between their tokens, since parsers and consoles indent, wrap and join lines.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Within reports whether a character is part of a word.
func Within(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// IsSign is true of all but letters and digits, and so of an underscore too.
func IsSign(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Any reports whether a text has a letter or a digit, as a brace or a rule has not.
func Any(text string) bool { return strings.TrimFunc(text, IsSign) != "" }

// StandsAt reports whether part is at that place of text, and cuts no word in two.
func StandsAt(text string, at int, part string) bool {
	cutsWord := func(at int) bool {
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at:])
		return Within(before) && Within(after)
	}
	return strings.HasPrefix(text[at:], part) && !cutsWord(at) && !cutsWord(at+len(part))
}

// Index is a tree of the tokens of many texts. Its zero value is empty. It is for one goroutine.
type Index struct {
	next   map[branch]ID
	ends   map[ID]bool
	tokens []Span // of the text that was read last
}

// ID stands for the tokens of a text, and is 0 for a text with none. It is a node of the tree.
type ID int32

type branch struct {
	from  ID
	token string
}

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// maxTokens is how much of a text is sought, which keeps the time linear.
const maxTokens = 64

// Add makes the index look for a text.
func (x *Index) Add(text string) (id ID) {
	if x.next == nil {
		x.next, x.ends = map[branch]ID{}, map[ID]bool{}
	}
	x.tokenize(text)
	for _, token := range x.tokens[:min(len(x.tokens), maxTokens)] {
		step := branch{id, text[token.Start:token.End]}
		if x.next[step] == 0 {
			x.next[step] = ID(len(x.next) + 1)
		}
		id = x.next[step]
	}
	x.ends[id] = true
	return id
}

// Remove makes the index pass over a text that was added.
func (x *Index) Remove(id ID) { delete(x.ends, id) }

// In yields each text of the index that stands in another, with its place. The loop must not search or add.
func (x *Index) In(text string) iter.Seq2[ID, Span] {
	return func(yield func(ID, Span) bool) {
		x.tokenize(text)
		for first, opening := range x.tokens {
			var id ID
			for _, token := range x.tokens[first:] {
				id = x.next[branch{id, text[token.Start:token.End]}]
				if id == 0 {
					break
				}
				if x.ends[id] && !yield(id, Span{opening.Start, token.End}) {
					return
				}
			}
		}
	}
}

// tokenize finds each word, and each other character that is no space.
func (x *Index) tokenize(text string) {
	x.tokens = x.tokens[:0]
	inWord := false
	for at, r := range text {
		_, size := utf8.DecodeRuneInString(text[at:])
		if inWord && Within(r) {
			x.tokens[len(x.tokens)-1].End = at + size
		} else if !unicode.IsSpace(r) {
			x.tokens = append(x.tokens, Span{at, at + size})
		}
		inWord = Within(r)
	}
}
