package view

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"sync"

	"runparity/adapters/view/terminal"
)

var (
	//go:embed page.html
	pageTemplates string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Policy is the content security policy of a page. It lets only the page's own style and script take effect.
func Policy(served bool) string {
	// A browser hashes a text with its line endings as line feeds.
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	policy := "default-src 'none'; style-src " + hash(style) + "; script-src " + hash(script) + "; base-uri 'none'; "
	if served {
		return policy + "connect-src 'self'; form-action 'self'"
	}
	return policy + "form-action 'none'"
}

// The templates are parsed on first use, since most calls draw no page.
var (
	savedTemplates  = sync.OnceValue(func() *template.Template { return parseTemplates(false) })
	servedTemplates = sync.OnceValue(func() *template.Template { return parseTemplates(true) })
)

func templates(served bool) *template.Template {
	if served {
		return servedTemplates()
	}
	return savedTemplates()
}

var menu = Line{
	Link("Overview", OverviewAddress), Link("Live", LiveAddress), Link("Runs", RunsAddress),
	Link("Compare", CompareAddress),
}

// signs say what a tone does, where no word has room.
var signs = map[Tone]string{Good: "✓", Bad: "✕", Warn: "!", Faint: "–"}

func parseTemplates(served bool) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string { return Policy(served) },
		"served": func() bool { return served },
		"menu":   func() Line { return menu },
		"line":   terminal.Line,
		"lines":  terminal.Block,
		"phrase": func(p Phrase) template.HTML { return template.HTML(appendPhrase(nil, p, served)) },
		"sign":   func(tone Tone) string { return cmp.Or(signs[tone], "–") },
		"day":    Moment.day,
		"shares": Gauge.shares,
		"logRow": func(row LogRow) template.HTML { return logRow(row, served) },

		"calendarRows": func(c Calendar) template.HTML { return calendarRows(c, served) },
	}).Parse(pageTemplates))
}

// logRow and calendarRows are written without a template, since a page has thousands.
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
			if sign := cmp.Or(signs[mark.Tone], signs[Faint]); served && mark.Link != "" {
				write(`<a tabindex="-1" href="`, escaped(string(mark.Link)), `">`, sign, "</a></td>")
			} else {
				write(sign, "</td>")
			}
		}
		write("</tr>\n")
	}
	return template.HTML(text.String())
}
