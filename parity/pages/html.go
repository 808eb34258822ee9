package pages

import (
	"io"
	"strings"

	"runparity/adapters/markup"
	"runparity/adapters/result"
)

// Past this a browser crawls.
const cardsOnAPage = 1000

type htmlSheet struct {
	w    io.Writer
	page *markup.Page
	room room
}

// HTML returns a sheet that is one self-contained page.
func HTML(w io.Writer) Sheet { return &htmlSheet{w: w, room: room{left: cardsOnAPage}} }

func (s *htmlSheet) Title(tone markup.Tone, title, subtitle string) {
	s.page = markup.NewPage(s.w, tone, title, subtitle)
}

func (s *htmlSheet) Heading(text string) {
	s.room.confess(s)
	s.page.Heading(text)
}

func (s *htmlSheet) Note(tone markup.Tone, text string) { s.page.Notice(tone, text) }

func (s *htmlSheet) Table(columns []string, rows [][]markup.Cell) { s.page.Grid(columns, rows) }

func (s *htmlSheet) Card(card markup.Card, body func()) {
	if s.room.take() {
		s.page.Card(card, body)
	}
}

func (s *htmlSheet) Fact(label, text string) { s.page.Fact(label, text) }

func (s *htmlSheet) Block(label, text string) {
	s.page.Block(label, strings.Join(blockLines(text), "\n"))
}

func (s *htmlSheet) Command(label, line string) { s.page.Command(label, line) }

func (s *htmlSheet) Diff(field, beforeTitle, afterTitle, before, after string) {
	s.page.Diff(field+": "+beforeTitle, field+": "+afterTitle, before, after)
}

func (s *htmlSheet) Strip(label string, outcomes []result.Status) {
	marks := make([]markup.Cell, len(outcomes))
	for i, outcome := range outcomes {
		marks[i] = markup.Cell{Text: outcome.String(), Tone: toneOf(outcome.String())}
	}
	s.page.Strip(label, marks)
}

func (s *htmlSheet) End() {
	s.room.confess(s)
	s.page.End()
}
