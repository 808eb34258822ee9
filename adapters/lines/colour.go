package lines

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Colour is a sequence that sets how the text after it looks, such as ESC [ 1;32 m.
type Colour struct {
	At    int    // in the line's Text; after broken UTF-8 it may be off, even past the end
	Codes string // "1;32"
}

// NewColourWriter is NewWriter for showing lines to people. It takes text that is Decoded
// already, and gives each line with the colours that were stripped, which are valid during the call.
func NewColourWriter(each func(Line, []Colour)) *Writer {
	met := new(colours)
	w := NewWriter(func(line Line) {
		each(line, *met)
		*met = (*met)[:0]
	})
	w.begun, w.split.colours = true, met
	return w
}

// Skip counts lines that are not written.
func (w *Writer) Skip(lines int) { w.split.number += lines }

// CutColour cuts text around its first Colour.
func CutColour(text string) (before, codes, after string, found bool) {
	for at := 0; ; {
		next := strings.Index(text[at:], "\x1b[")
		if next < 0 {
			return text, "", "", false
		}
		start := at + next
		at = start + len("\x1b[")
		for at < len(text) && (isDigit(text[at]) || text[at] == ';' || text[at] == ':') {
			at++
		}
		if at < len(text) && text[at] == 'm' {
			return text[:start], text[start+len("\x1b[") : at], text[at+1:], true
		}
	}
}

// colours are those of the line that is delivered next.
type colours []Colour

// note adds those of some raw text, which starts at a place in the line.
func (c *colours) note(raw string, at int) {
	for {
		before, codes, after, found := CutColour(raw)
		if !found {
			return
		}
		if strings.IndexByte(before, escape) >= 0 || !utf8.ValidString(before) {
			before = ansi.Strip(before)
		}
		at, raw = at+len(before), after
		*c = append(*c, Colour{at, codes})
	}
}
