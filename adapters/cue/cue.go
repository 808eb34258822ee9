// Package cue tells, in one pass over a line, which of many readers could have an interest in it.
//
// Each reader names its cues: literal texts, of which every line that it knows holds at least one. An Index
// files each cue under its rarest bytes, and compares it only where a line has those. So the cost of a line
// hardly depends on how many cues there are. A cue that is tied to an end of the line is the cheapest. One of
// fewer than four bytes that is not tied costs every line a search of its own.
package cue

// Marks within a cue. No line holds a line feed.
const (
	Start = "\n^" // before a text: it starts the line, whatever the indentation
	End   = "\n$" // after a text: it ends the line, whatever the padding
	Digit = "\n#" // any one digit
)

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
