package logview

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"runparity/adapters/view"
)

// remark is the style of words that the runner did not print.
var remark = view.LogStyle{Dim: true, Italic: true}

// row gathers the parts of one line. Of a long one it keeps both ends, since a result may be glued to the last.
type row struct {
	room                 int // bytes, at each end
	head, tail           []view.LogPart
	headBytes, tailBytes int
	leftOut              int
}

func (r *row) add(text string, style view.LogStyle) {
	if len(r.tail) == 0 {
		fits := runeStart(text, r.room-r.headBytes)
		r.head, r.headBytes = appendPart(r.head, text[:fits], style), r.headBytes+fits
		text = text[fits:]
	}
	if text == "" {
		return
	}
	r.tail, r.tailBytes = append(r.tail, view.LogPart{Text: text, Style: style}), r.tailBytes+len(text)
	for r.tailBytes > r.room {
		first := &r.tail[0]
		excess := runeStart(first.Text, r.tailBytes-r.room)
		if excess == 0 {
			return
		}
		first.Text, r.tailBytes, r.leftOut = first.Text[excess:], r.tailBytes-excess, r.leftOut+excess
		if first.Text == "" {
			r.tail = r.tail[1:]
		}
	}
}

func (r *row) parts() []view.LogPart {
	parts := r.head
	if r.leftOut > 0 {
		parts = append(parts, view.LogPart{Text: fmt.Sprintf(" … %d bytes are left out … ", r.leftOut), Style: remark})
	}
	for _, part := range r.tail {
		parts = appendPart(parts, part.Text, part.Style)
	}
	return slices.Clip(parts)
}

// appendPart copies the text, which would otherwise hold on to all of a long line.
func appendPart(parts []view.LogPart, text string, style view.LogStyle) []view.LogPart {
	switch last := len(parts) - 1; {
	case text == "":
	case last >= 0 && parts[last].Style == style:
		parts[last].Text += text
	default:
		parts = append(parts, view.LogPart{Text: strings.Clone(text), Style: style})
	}
	return parts
}

// runeStart is the place in text, at or just before at, where it can be cut.
func runeStart(text string, at int) int {
	if at >= len(text) {
		return len(text)
	}
	for back := at; back >= 0 && back > at-utf8.UTFMax; back-- {
		if utf8.RuneStart(text[back]) {
			return back
		}
	}
	return at
}
