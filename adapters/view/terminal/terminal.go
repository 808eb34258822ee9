// Package terminal prints for people: colour where it is wanted, and users' text as text.
//
// Line and Block spell out control characters, and Escapes breaks the commands that a CI server would obey.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Width returns the columns of the terminal behind w, or 0 if w is none that can redraw.
func Width(w io.Writer) int {
	file, isFile := w.(interface{ Fd() uintptr })
	if !isFile || os.Getenv("TERM") == "dumb" {
		return 0
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	switch {
	case err != nil:
		return 0
	case columns == 0:
		return 80
	default:
		return columns
	}
}

// Paint colours text, or leaves it plain.
type Paint bool

// PaintFor colours on a terminal, following NO_COLOR and FORCE_COLOR.
func PaintFor(w io.Writer) Paint {
	if forced := os.Getenv("FORCE_COLOR"); forced != "" {
		return forced != "0"
	}
	return os.Getenv("NO_COLOR") == "" && Width(w) > 0
}

// Bad marks failures and removed text.
func (p Paint) Bad(text string) string { return p.style("31", text) }

// Good marks passes and added text.
func (p Paint) Good(text string) string { return p.style("32", text) }

// Warn marks what is neither.
func (p Paint) Warn(text string) string { return p.style("33", text) }

// Bold marks headings.
func (p Paint) Bold(text string) string { return p.style("1", text) }

// Faint marks what can be skipped.
func (p Paint) Faint(text string) string { return p.style("2", text) }

func (p Paint) style(code, text string) string {
	if !p || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Line spells out whatever in text could drive a terminal or break the line.
func Line(text string) string { return spell(text, "") }

// Block is Line for text that keeps its line feeds and tabs.
func Block(text string) string { return spell(text, "\n\t") }

func spell(text, kept string) string {
	unsafe := func(r rune) bool {
		return r == utf8.RuneError || unicode.IsControl(r) && !strings.ContainsRune(kept, r) ||
			r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
	}
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
		plain++
	}
	if !strings.ContainsFunc(text[plain:], unsafe) {
		return text
	}
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unsafe(r) {
			quoted := fmt.Sprintf("%q", text[:size])
			safe.WriteString(quoted[1 : len(quoted)-1])
		} else {
			safe.WriteString(text[:size])
		}
		text = text[size:]
	}
	return safe.String()
}
