package lines

import (
	"fmt"
	"hash/crc64"
	"strings"
)

// MaxText is the most text that is kept of one value, message or over-long line.
const MaxText = 1 << 20

// The head says what went wrong, and a result may be glued to the tail.
const keptAtEachEnd = MaxText / 2

var checksumTable = crc64.MakeTable(crc64.ECMA)

// Text gathers text of any length in bounded memory. Past MaxText it keeps
// both ends and marks the gap with a checksum, so that texts which differ only
// in what was dropped still differ. The zero value is ready to use.
type Text struct {
	head, tail []byte
	dropped    int
	checksum   uint64
	separator  string
}

// Write appends text as it is.
func (t *Text) Write(text string) {
	room := min(len(text), keptAtEachEnd-len(t.head))
	t.head = append(t.head, text[:room]...)
	for text = text[room:]; text != ""; text = text[room:] {
		room = min(len(text), keptAtEachEnd)
		t.tail = append(t.tail, text[:room]...)
		if len(t.tail) > 2*keptAtEachEnd {
			t.trim()
		}
	}
}

// Add appends a line. Lines are joined by their endings, with none after the last.
func (t *Text) Add(line Line) {
	t.Write(t.separator)
	t.Write(line.Text)
	t.separator = line.Ending()
}

// AddString appends text as a line of its own.
func (t *Text) AddString(text string) { t.Add(Line{Text: text}) }

// Empty reports whether nothing was added, not even a blank line.
func (t *Text) Empty() bool { return len(t.head) == 0 && t.separator == "" }

// Reset empties the text and keeps its memory.
func (t *Text) Reset() { *t = Text{head: t.head[:0], tail: t.tail[:0]} }

func (t *Text) String() string {
	t.trim()
	if t.dropped == 0 {
		return string(t.head) + string(t.tail)
	}
	return fmt.Sprintf("%s%s%d bytes, checksum %016x]%s", t.head, clipMark, t.dropped, t.checksum, t.tail)
}

func (t *Text) trim() {
	if excess := len(t.tail) - keptAtEachEnd; excess > 0 {
		t.checksum = crc64.Update(t.checksum, checksumTable, t.tail[:excess])
		t.dropped += excess
		t.tail = t.tail[:copy(t.tail, t.tail[excess:])]
	}
}

const clipMark = "[runparity clipped "

// Clip bounds a text that is already in memory, as Text would have.
func Clip(text string) string {
	if len(text) <= MaxText || Clipped(text) && len(text) < MaxText+len(clipMark)+64 {
		return text
	}
	var clipped Text
	clipped.Write(text)
	return clipped.String()
}

// Clipped reports whether text holds the mark that clipping leaves.
func Clipped(text string) bool {
	return len(text) > MaxText && strings.Contains(text, clipMark)
}
