// Package cue tells, in one pass over a line, which of many readers could have an interest in it.
//
// Each reader names its cues: literal texts, of which every line that it knows holds at least one. An Index
// of them all is an Aho-Corasick automaton, which costs one look into a table for each byte of a line, however
// many cues there are. It errs only towards finding a cue: all digits are alike to it, as are a space and a tab,
// and it does not count the spaces at either end of a cue or of a line.
package cue

import "strings"

// Start before a text, and End after it, tie the text to that end of a line. Indentation and padding do not count.
const (
	Start = "\n "
	End   = " \n"
)

// Digit stands for any digit, as each digit in a cue does.
const Digit = "0"

// List returns cues in the form that a format.Format has them.
func List(cues ...string) func() []string { return func() []string { return cues } }

// Starts returns cues for lines that start with one of some texts.
func Starts(texts ...string) []string {
	cues := make([]string, len(texts))
	for i, text := range texts {
		cues[i] = Start + text
	}
	return cues
}

// spelled returns a cue as the index meets it. The index reads a line as Start, the trimmed line and End.
func spelled(cue string) string {
	text, atStart := strings.CutPrefix(cue, Start)
	text, atEnd := strings.CutSuffix(text, End)
	core := trim(text)
	if core == "" {
		return " " // which every line holds
	}
	before, after := "", ""
	if atStart {
		before = Start
	} else if isBlank(text[0]) {
		before = " "
	}
	if atEnd {
		after = End
	} else if isBlank(text[len(text)-1]) {
		after = " "
	}
	return before + core + after
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

func trim(text string) string {
	for text != "" && isBlank(text[0]) {
		text = text[1:]
	}
	for text != "" && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}
