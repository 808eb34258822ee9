package compare

import (
	"slices"

	"runparity/parity/words"
)

// lineIndex finds known lines in any text, however it indents, wraps or joins them.
type lineIndex struct{ words.Index }

type lineSet map[words.ID]bool

// add returns 0 for a line that says nothing, such as a brace or a rule.
func (x *lineIndex) add(line string) words.ID {
	if !words.Any(line) {
		return 0
	}
	return x.Add(line)
}

func (x *lineIndex) find(text string) lineSet {
	found := lineSet{}
	for id := range x.In(text) {
		found[id] = true
	}
	return found
}

func (s lineSet) hasAny(ids []words.ID) bool {
	return slices.ContainsFunc(ids, func(id words.ID) bool { return s[id] })
}

func (s lineSet) hasAll(ids []words.ID) bool {
	return !slices.ContainsFunc(ids, func(id words.ID) bool { return !s[id] })
}
