package pages

import (
	"fmt"
	"io"
	"strings"

	"runparity/adapters/markup"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/adapters/view/textdiff"
)

const cardsOnATerminal = 30

type textSheet struct {
	w      io.Writer
	paint  terminal.Paint
	room   room
	indent string
}

// Text returns a sheet for a terminal.
func Text(w io.Writer, paint terminal.Paint) Sheet {
	return &textSheet{w: w, paint: paint, room: room{left: cardsOnATerminal}}
}

func (s *textSheet) line(text string) { fmt.Fprintln(s.w, strings.TrimRight(s.indent+text, " ")) }

func (s *textSheet) toned(tone markup.Tone, text string) string {
	text = terminal.Line(text)
	switch tone {
	case markup.Good:
		return s.paint.Good(text)
	case markup.Bad:
		return s.paint.Bad(text)
	case markup.Warn:
		return s.paint.Warn(text)
	default:
		return text
	}
}

func (s *textSheet) Title(tone markup.Tone, title, subtitle string) {
	s.line(s.paint.Bold(s.toned(tone, title)))
	if subtitle != "" {
		s.line(s.paint.Faint(terminal.Line(subtitle)))
	}
}

func (s *textSheet) Heading(text string) {
	s.room.confess(s)
	s.line("\n" + s.paint.Bold(terminal.Line(text)))
}

func (s *textSheet) Note(tone markup.Tone, text string) {
	s.line("")
	s.line(s.toned(tone, text))
}

func (s *textSheet) Table(columns []string, rows [][]markup.Cell) {
	texts := make([][]string, 1, len(rows)+1)
	for _, column := range columns {
		texts[0] = append(texts[0], s.paint.Faint(terminal.Line(column)))
	}
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, s.toned(cell.Tone, cell.Text))
		}
		texts = append(texts, cells)
	}
	if s.indent == "" {
		s.line("")
	}
	for _, row := range terminal.Columns(texts) {
		s.line("  " + row)
	}
}

func (s *textSheet) Card(card markup.Card, body func()) {
	if !s.room.take() {
		return
	}
	s.line("")
	s.line("  " + s.paint.Bold(terminal.Line(card.Title)) + "  " + s.toned(card.Tone, "["+card.Badge+"]") + "  " + s.paint.Faint(terminal.Line(card.Aside)))
	s.indent = "    "
	body()
	s.indent = ""
}

func (s *textSheet) label(label string) string { return s.paint.Faint(terminal.Line(label) + ":") }

func (s *textSheet) Fact(label, text string) { s.line(s.label(label) + " " + terminal.Block(text)) }

func (s *textSheet) Block(label, text string) {
	s.line(s.label(label))
	for _, row := range blockLines(text) {
		s.line("  " + terminal.Block(row))
	}
}

func (s *textSheet) Command(label, line string) { s.Fact(label, line) }

func (s *textSheet) Diff(field, beforeTitle, afterTitle, before, after string) {
	s.line(s.label(fmt.Sprintf("%s (- %s, + %s)", field, beforeTitle, afterTitle)))
	for _, row := range shorten(textdiff.Unified(before, after, s.paint)) {
		s.line("  " + row)
	}
}

func (s *textSheet) Strip(label string, outcomes []result.Status) {
	marks := map[result.Status]string{result.Passed: s.paint.Good("."), result.Failed: s.paint.Bad("F")}
	s.line(s.label(label+", oldest first") + " " + strip(outcomes, marks, "-"))
}

func (s *textSheet) End() { s.room.confess(s) }
