package markup

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"runparity/adapters/view/textdiff"
)

// Diff shows two texts side by side, and marks where a changed line differs.
func (p *Page) Diff(beforeTitle, afterTitle, before, after string) {
	fmt.Fprintf(p.out, "<table class=\"diff\"><tr><th>%s</th><th>%s</th></tr>\n", line(beforeTitle), line(afterTitle))
	for rows := textdiff.Rows(before, after); len(rows) > 0; {
		var removed, added []textdiff.Row
		removed, rows = leading(rows, textdiff.Removed)
		added, rows = leading(rows, textdiff.Added)
		for i := range max(len(removed), len(added)) {
			fmt.Fprintf(p.out, "<tr>%s%s</tr>\n", changedCell("left", removed, added, i), changedCell("right", added, removed, i))
		}
		if len(removed)+len(added) > 0 {
			continue
		}
		if rows[0].Op == textdiff.Gap {
			fmt.Fprintf(p.out, "<tr><td class=\"gap\" colspan=\"2\">%s</td></tr>\n", line(rows[0].Text))
		} else {
			fmt.Fprintf(p.out, "<tr><td>%s</td><td>%[1]s</td></tr>\n", block(rows[0].Text))
		}
		rows = rows[1:]
	}
	fmt.Fprintln(p.out, "</table>")
}

func leading(rows []textdiff.Row, op textdiff.Op) (run, rest []textdiff.Row) {
	end := slices.IndexFunc(rows, func(row textdiff.Row) bool { return row.Op != op })
	if end < 0 {
		return rows, nil
	}
	return rows[:end], rows[end:]
}

func changedCell(side string, own, other []textdiff.Row, i int) string {
	if i >= len(own) {
		return "<td></td>"
	}
	if i >= len(other) {
		return fmt.Sprintf("<td class=\"%s\">%s</td>", side, block(own[i].Text))
	}
	head, changed, tail := split(own[i].Text, other[i].Text)
	return fmt.Sprintf("<td class=\"%s\">%s<mark>%s</mark>%s</td>", side, block(head), block(changed), block(tail))
}

// split cuts text around the part that other lacks, between words.
func split(text, other string) (head, changed, tail string) {
	start, end := 0, len(text)
	for start < min(len(text), len(other)) && text[start] == other[start] {
		start++
	}
	for gap := len(other) - len(text); end > start && end+gap > start && text[end-1] == other[end+gap-1]; {
		end--
	}
	for insideWord(text, start) {
		start--
	}
	for insideWord(text, end) {
		end++
	}
	return text[:start], text[start:end], text[end:]
}

// insideWord takes every byte beyond ASCII for a letter, so no character is cut either.
func insideWord(text string, at int) bool {
	letter := func(b byte) bool { return b >= utf8.RuneSelf || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)) }
	return at > 0 && at < len(text) && letter(text[at-1]) && letter(text[at])
}
