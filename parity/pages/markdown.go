package pages

import (
	"fmt"
	"io"
	"strings"

	"runparity/adapters/markup"
	"runparity/adapters/result"
	"runparity/adapters/view/textdiff"
)

// A job summary on GitHub may hold 1 MiB.
const (
	cardsInMarkdown = 200
	markdownBytes   = 500 << 10
)

var emoji = map[markup.Tone]string{markup.Good: "✅ ", markup.Bad: "❌ ", markup.Warn: "⚠️ "}

type markdownSheet struct {
	w       io.Writer
	room    room
	written int
	inList  bool
}

// Markdown returns a sheet for a pull request or a job summary.
func Markdown(w io.Writer) Sheet { return &markdownSheet{w: w, room: room{left: cardsInMarkdown}} }

func (s *markdownSheet) write(text string) {
	n, _ := io.WriteString(s.w, text)
	if s.written += n; s.written > markdownBytes {
		s.room.left = 0
	}
}

func (s *markdownSheet) endList() {
	if s.inList {
		s.write("\n")
	}
	s.inList = false
}

func (s *markdownSheet) paragraph(text string) {
	s.endList()
	s.write(strings.TrimRight(text, "\n") + "\n\n")
}

func (s *markdownSheet) item(text string) {
	s.inList = true
	s.write("- " + text + "\n")
}

func inline(text string) string { return markup.Text(shorten([]string{text})[0]) }

func (s *markdownSheet) Title(tone markup.Tone, title, subtitle string) {
	s.paragraph("## " + emoji[tone] + inline(title))
	if subtitle != "" {
		s.paragraph(inline(subtitle))
	}
}

func (s *markdownSheet) Heading(text string) {
	s.room.confess(s)
	s.paragraph("### " + inline(text))
}

func (s *markdownSheet) Note(tone markup.Tone, text string) { s.paragraph(emoji[tone] + inline(text)) }

func (s *markdownSheet) Table(columns []string, rows [][]markup.Cell) {
	var table strings.Builder
	for _, column := range columns {
		table.WriteString("| " + inline(column) + " ")
	}
	table.WriteString("|\n" + strings.Repeat("| --- ", len(columns)) + "|\n")
	for _, row := range rows {
		for _, cell := range row {
			table.WriteString("| " + emoji[cell.Tone] + inline(cell.Text) + " ")
		}
		table.WriteString("|\n")
	}
	s.paragraph(table.String())
}

func (s *markdownSheet) Card(card markup.Card, body func()) {
	if !s.room.take() {
		return
	}
	s.paragraph("#### " + emoji[card.Tone] + inline(card.Title) + " " + markup.Code(card.Badge))
	if card.Aside != "" {
		s.item(inline(card.Aside))
	}
	body()
}

func (s *markdownSheet) Fact(label, text string) { s.item(inline(label + ": " + text)) }

func (s *markdownSheet) Command(label, line string) {
	s.paragraph(inline(label) + ":\n\n" + markup.Fence("sh", line))
}

func (s *markdownSheet) Block(label, text string) {
	s.paragraph(inline(label) + ":\n\n" + markup.Fence("text", strings.Join(blockLines(text), "\n")))
}

func (s *markdownSheet) Diff(field, beforeTitle, afterTitle, before, after string) {
	rows := shorten(textdiff.Unified(before, after, false))
	s.paragraph(inline(fmt.Sprintf("%s, from %s to %s:", field, beforeTitle, afterTitle)) + "\n\n" + markup.Fence("diff", strings.Join(rows, "\n")))
}

func (s *markdownSheet) Strip(label string, outcomes []result.Status) {
	s.item(inline(label) + ", oldest first: " + strip(outcomes, map[result.Status]string{result.Passed: "🟩", result.Failed: "🟥"}, "⬜"))
}

func (s *markdownSheet) End() {
	s.room.confess(s)
	s.endList()
}
