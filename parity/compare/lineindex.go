package compare

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// lineIndex finds known lines in any text, however it indents, wraps or joins them. It is a trie of tokens.
type lineIndex struct {
	next map[edge]lineID
	ends map[lineID]bool
}

// lineID stands for the tokens of a line. It is a node of the trie, whose root is 0.
type lineID int32

type edge struct {
	from  lineID
	token string
}

type lineSet map[lineID]bool

// maxLineTokens is how much of a line is looked for, which keeps a search linear.
const maxLineTokens = 64

// A token is a word, a number, or one sign.
var token = regexp.MustCompile(`[\pL\pN_]+|\S`)

func newLineIndex() *lineIndex { return &lineIndex{map[edge]lineID{}, map[lineID]bool{}} }

// add returns 0 for a line that says nothing, such as a brace or a rule.
func (x *lineIndex) add(line string) (id lineID) {
	if !strings.ContainsFunc(line, isWordRune) {
		return 0
	}
	for _, one := range token.FindAllString(line, maxLineTokens) {
		step := edge{id, one}
		if x.next[step] == 0 {
			x.next[step] = lineID(len(x.next) + 1)
		}
		id = x.next[step]
	}
	x.ends[id] = true
	return id
}

func (x *lineIndex) find(text string) lineSet {
	found, tokens := lineSet{}, token.FindAllString(text, -1)
	for start := range tokens {
		var id lineID
		for _, one := range tokens[start:] {
			id = x.next[edge{id, one}]
			if id == 0 {
				break
			}
			if x.ends[id] {
				found[id] = true
			}
		}
	}
	return found
}

func (s lineSet) hasAny(ids []lineID) bool {
	return slices.ContainsFunc(ids, func(id lineID) bool { return s[id] })
}

func (s lineSet) hasAll(ids []lineID) bool {
	return !slices.ContainsFunc(ids, func(id lineID) bool { return !s[id] })
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
