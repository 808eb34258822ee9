package terminal

import (
	"bytes"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CI servers obey commands in a job's log. GitHub takes a line that starts with ::name after any white space,
// and ##[name] anywhere in a line. TeamCity takes ##teamcity[name], and Azure ##vso[name].

// Escapes is how a format spells the character that would complete such a command. An empty one is left alone.
type Escapes struct{ Colon, Bracket string }

// PlainEscapes show ::error::x as :\:error::x, and ##[error] as ##\[error].
var PlainEscapes = Escapes{Colon: `\:`, Bracket: `\[`}

// NoCommands returns plain text in which a CI server finds no command.
func NoCommands(text string) string {
	var safe strings.Builder
	_, _ = io.WriteString(PlainEscapes.Writer(&safe), text)
	return safe.String()
}

// Writer passes on all that is written to it at once, so that a CI server finds no command in it.
func (e Escapes) Writer(out io.Writer) io.Writer { return &commandBreaker{Escapes: e, out: out} }

type linePlace int

const (
	inIndent linePlace = iota
	afterFirstColon
	inText
)

type commandBreaker struct {
	Escapes
	out     io.Writer
	place   linePlace
	char    []byte // the bytes so far of a character in the indent
	hashes  int    // in a row; letters after the second keep the count
	escaped []byte
}

func (w *commandBreaker) Write(data []byte) (int, error) {
	if w.Colon == "" && w.hashes == 0 && bytes.IndexByte(data, '#') < 0 {
		return w.out.Write(data) // as nearly all of a JSON report does
	}
	w.escaped = w.escaped[:0]
	copied := 0
	for i, b := range data {
		if w.place == inText && w.hashes == 0 && b > '\r' && b != '#' {
			continue // most bytes change nothing
		}
		if escape := w.escapeFor(b); escape != "" {
			w.escaped, copied = append(append(w.escaped, data[copied:i]...), escape...), i+1
		}
		w.follow(b)
	}
	safe := data
	if copied > 0 {
		w.escaped = append(w.escaped, data[copied:]...)
		safe = w.escaped
	}
	if _, err := w.out.Write(safe); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (w *commandBreaker) escapeFor(b byte) string {
	switch {
	case b == ':' && w.place == afterFirstColon:
		return w.Colon
	case b == '[' && w.hashes >= 2:
		return w.Bracket
	default:
		return ""
	}
}

func (w *commandBreaker) follow(b byte) {
	isLetter := 'a' <= b|0x20 && b|0x20 <= 'z'
	if b == '#' {
		w.hashes++
	} else if w.hashes < 2 || !isLetter {
		w.hashes = 0
	}
	switch {
	case b == '\n' || b == '\r':
		w.place, w.char = inIndent, w.char[:0]
	case w.place != inIndent:
		w.place = inText
	case b == ':':
		w.place = afterFirstColon
	default:
		w.followIndent(b)
	}
}

func (w *commandBreaker) followIndent(b byte) {
	w.char = append(w.char, b)
	if !utf8.FullRune(w.char) {
		return
	}
	char, _ := utf8.DecodeRune(w.char)
	w.char = w.char[:0]
	if !unicode.IsSpace(char) && !unicode.Is(unicode.Cf, char) {
		w.place = inText
	}
}
