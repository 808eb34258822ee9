package lines

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const escape = 0x1b

// Buildkite ends its timestamps with BEL, which does not close such a sequence on a terminal.
var buildkiteStamp = regexp.MustCompile(`\x1b_bk;[^\a]*\a`)

// render strips a line's escapes, and honours those that move the cursor or erase.
func render(line Line, each func(Line), colours *colours) {
	text := line.Text
	if strings.Contains(text, "\x1b_bk;") {
		text = buildkiteStamp.ReplaceAllString(text, "")
	}
	row := row{each: each, colours: colours, number: line.Number}
	written := 0
	for at := 0; at < len(text); {
		next := strings.IndexAny(text[at:], "\r\x1b")
		if next < 0 {
			break
		}
		at += next
		final, count, width := control(text[at:])
		if strings.IndexByte("\rABDEFGJK", final) >= 0 {
			row.write(text[written:at])
			row.apply(final, count)
			written = at + width
		}
		at += width
	}
	row.write(text[written:])
	each(Line{Text: row.text.String(), Number: line.Number, Continues: line.Continues, Up: row.up})
}

// uncoloured is the short way for the usual text, whose only escapes set colours: ESC [ 1;32 m.
func uncoloured(text []byte) (plain string, ok bool) {
	at := bytes.IndexByte(text, escape)
	switch {
	case bytes.IndexByte(text, '\r') >= 0:
		return "", false
	case at < 0:
		return string(text), true
	case !utf8.Valid(text): // a terminal takes some stray bytes for controls
		return "", false
	}
	var kept strings.Builder
	kept.Grow(len(text))
	for ; at >= 0; at = bytes.IndexByte(text, escape) {
		codes, opened := bytes.CutPrefix(text[at+1:], []byte("["))
		for len(codes) > 0 && (isDigit(codes[0]) || codes[0] == ';') {
			codes = codes[1:]
		}
		if !opened || !bytes.HasPrefix(codes, []byte("m")) {
			return "", false
		}
		kept.Write(text[:at])
		text = codes[1:]
	}
	kept.Write(text)
	return kept.String(), true
}

// control reads a carriage return, or a control sequence with at most one number.
func control(text string) (final byte, count, width int) {
	if text[0] == '\r' {
		return '\r', 0, 1
	}
	if !strings.HasPrefix(text, "\x1b[") {
		return 0, 0, 1
	}
	end := len(text) - len(strings.TrimLeft(text[2:], "0123456789"))
	if end == len(text) {
		return 0, 0, 1
	}
	count, _ = strconv.Atoi(text[2:end]) // no number means 0
	if text[end] < '@' {
		return 0, 0, end
	}
	return text[end], count, end + 1
}

// row is the terminal row that a line is being written to.
type row struct {
	each     func(Line)
	colours  *colours // may be nil
	number   int
	text     strings.Builder
	returned bool // the cursor is back at the start, over text
	up       int
}

func (r *row) write(raw string) {
	text := raw
	if strings.IndexByte(raw, escape) >= 0 {
		text = ansi.Strip(raw)
	}
	if r.returned && text != "" {
		r.flush(false)
	}
	if r.colours != nil {
		r.colours.note(raw, r.text.Len())
	}
	r.text.WriteString(text)
}

func (r *row) apply(final byte, count int) {
	switch final {
	case '\r':
		r.returned = true
	case 'G':
		r.returned = count <= 1
	case 'D':
		r.returned = r.returned || count >= r.text.Len()
	case 'K', 'J':
		// Clearing the whole screen starts a new page; it does not take the text back.
		wipesRow := final == 'K' && count > 0
		if wipesRow || count == 0 && r.returned {
			r.flush(true)
		}
	case 'A', 'F':
		r.flush(false)
		r.up += max(count, 1)
	case 'E':
		r.flush(false)
		fallthrough
	case 'B':
		r.up = max(0, r.up-max(count, 1))
	}
}

func (r *row) flush(erased bool) {
	r.returned = false
	if r.text.Len() == 0 {
		return
	}
	line := Line{Text: r.text.String(), Number: r.number, Return: true, Erased: erased}
	if !erased {
		line.Up, r.up = r.up, 0
	}
	r.text.Reset()
	r.each(line)
}
