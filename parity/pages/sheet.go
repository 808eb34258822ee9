// Package pages describes comparisons, matrices and flakes once, on a sheet
// that is a terminal, Markdown or one HTML page.
package pages

import (
	"fmt"
	"strings"

	"runparity/adapters/markup"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

// Sheet is a medium. Every string given to it is text.
type Sheet interface {
	Title(tone markup.Tone, title, subtitle string)
	Heading(text string)
	Note(tone markup.Tone, text string)
	Table(columns []string, rows [][]markup.Cell)
	// Card shows one finding, unless the medium has no more room.
	Card(card markup.Card, body func())
	Fact(label, text string)
	Block(label, text string)
	// Command shows a line to be copied, which is never shortened.
	Command(label, line string)
	Diff(field, beforeTitle, afterTitle, before, after string)
	// Strip shows outcomes, oldest first.
	Strip(label string, outcomes []result.Status)
	End()
}

// room counts the cards that a medium has no place for.
type room struct{ left, skipped int }

func (r *room) take() bool {
	if r.left == 0 {
		r.skipped++
		return false
	}
	r.left--
	return true
}

// confess says how many cards were left out since it was last called.
func (r *room) confess(sheet Sheet) {
	if r.skipped > 0 {
		sheet.Note(markup.Warn, fmt.Sprintf("%d more are not shown; -r json has them all.", r.skipped))
		r.skipped = 0
	}
}

const (
	maxBlockLines = 30
	maxLineBytes  = 2000
)

func shorten(rows []string) []string {
	if len(rows) > maxBlockLines {
		rows = append(rows[:maxBlockLines:maxBlockLines], fmt.Sprintf("… %d more lines", len(rows)-maxBlockLines))
	}
	for i, row := range rows {
		rows[i] = terminal.Shorten(row, maxLineBytes)
	}
	return rows
}

func blockLines(text string) []string { return shorten(strings.Split(text, "\n")) }

func strip(outcomes []result.Status, marks map[result.Status]string, other string) string {
	var text strings.Builder
	for _, outcome := range outcomes {
		if mark, known := marks[outcome]; known {
			text.WriteString(mark)
		} else {
			text.WriteString(other)
		}
	}
	return text.String()
}

func toneOf(state string) markup.Tone {
	switch word, _, _ := strings.Cut(state, " "); word {
	case "passed", "ran", "trusted":
		return markup.Good
	case "failed", "crashed", "error", "missing":
		return markup.Bad
	default:
		return markup.Warn
	}
}
