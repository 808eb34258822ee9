package view

import (
	"fmt"
	"html"
	"html/template"
	"strconv"
	"strings"

	"runparity/adapters/view/terminal"
)

// What a page has thousands of is written without a template, and so is escaped here.

func appendPhrase(to []byte, p Phrase, served bool) []byte {
	isLink, isToned := served && p.Link != "", p.Tone != Plain && p.Text != ""
	if isLink {
		to = appendAll(to, `<a href="`, escaped(string(p.Link)), `">`)
	}
	if isToned {
		to = appendAll(to, `<b class="`, string(p.Tone), `">`)
	}
	to = append(to, escaped(terminal.Shorten(p.Text, maxLineBytes))...)
	if isToned {
		to = append(to, "</b>"...)
	}
	if isLink {
		to = append(to, "</a>"...)
	}
	return to
}

func appendAll(to []byte, parts ...string) []byte {
	for _, part := range parts {
		to = append(to, part...)
	}
	return to
}

func escaped(text string) string { return html.EscapeString(terminal.Line(text)) }

func logRow(row LogRow, served bool) template.HTML {
	var text strings.Builder
	for _, part := range row.Parts {
		shown := template.HTMLEscapeString(terminal.Block(part.Text))
		if classes := part.Style.classes(); classes != "" {
			shown = `<span class="` + classes + `">` + shown + "</span>"
		}
		text.WriteString(shown)
	}
	if row.Number == 0 {
		return template.HTML(`<div class="gap">` + text.String() + "</div>")
	}
	class, notes := escaped(string(row.Tone)), ""
	if row.Chosen {
		class += " chosen"
	}
	for _, note := range row.Notes {
		notes += string(appendPhrase(nil, note, served)) + " "
	}
	if notes != "" {
		notes = "<small>" + notes + "</small>"
	}
	number := strconv.Itoa(row.Number)
	if served && row.Link != "" {
		number = `<a tabindex="-1" href="` + escaped(string(row.Link)) + `">` + number + "</a>"
	}
	return template.HTML(fmt.Sprintf(`<div class="%s"><i>%s</i> <code>%s</code> %s</div>`, class, number, &text, notes))
}

func (s LogStyle) classes() string {
	if s == (LogStyle{}) {
		return ""
	}
	var classes []string
	add := func(applies bool, class string) {
		if applies {
			classes = append(classes, class)
		}
	}
	// A bright colour shares the class of its dark one. Text on a ground of its own takes the colour that shows there.
	add(s.Ground > 0, fmt.Sprint("on c", (s.Ground-1)%8))
	add(s.Colour > 0 && s.Ground == 0, fmt.Sprint("c", (s.Colour-1)%8))
	add(s.Bold, "bold")
	add(s.Dim && s.Colour+s.Ground == 0, "c0")
	add(s.Italic, "italic")
	add(s.Underline, "underline")
	return strings.Join(classes, " ")
}

func calendarRows(calendar Calendar, served bool) template.HTML {
	var text strings.Builder
	write := func(parts ...string) {
		for _, part := range parts {
			text.WriteString(part)
		}
	}
	var moments []string
	for _, moment := range calendar.Moments {
		moments = append(moments, escaped(moment.String()))
	}
	for _, row := range calendar.Rows {
		write(`<tr class="row"><th>`, string(appendPhrase(nil, row.Title, served)), "</th>")
		for at, mark := range row.Marks {
			if mark.Text == "" {
				write("<td></td>")
				continue
			}
			write(`<td class="`, escaped(string(mark.Tone)), `" title="`, escaped(mark.Text), ", ", moments[at], `">`)
			if sign := mark.Tone.sign(); served && mark.Link != "" {
				write(`<a tabindex="-1" href="`, escaped(string(mark.Link)), `">`, sign, "</a></td>")
			} else {
				write(sign, "</td>")
			}
		}
		write("</tr>\n")
	}
	return template.HTML(text.String())
}
