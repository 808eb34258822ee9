package markup

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"strings"

	"runparity/adapters/view/terminal"
)

var (
	//go:embed page.css
	style string
	//go:embed filter.js
	filterScript string
)

// Tone colours a part of a page.
type Tone string

// The tones are the classes of page.css.
const (
	Plain Tone = ""
	Good  Tone = "good"
	Bad   Tone = "bad"
	Warn  Tone = "warn"
)

// Page writes one HTML file that loads nothing. Every string given to it is
// text. It does not check its writes, so give it a writer that remembers errors.
type Page struct{ out io.Writer }

// NewPage writes the top of a page, with a box that filters its cards and rows.
func NewPage(out io.Writer, tone Tone, title, subtitle string) *Page {
	// A browser hashes the script with its line endings as line feeds.
	hash := sha256.Sum256([]byte(strings.ReplaceAll(filterScript, "\r\n", "\n")))
	fmt.Fprintf(out, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<title>%s</title>
<style>
%s</style>
</head>
<body>
<header class="%s">
<div><h1>%[2]s</h1><p>%[5]s</p></div>
<label><output id="matches"></output> <input id="filter" type="search" placeholder="Filter by name, status or text" aria-label="Filter"></label>
</header>
<main>
`, base64.StdEncoding.EncodeToString(hash[:]), line(title), style, tone, line(subtitle))
	return &Page{out}
}

// End closes the page.
func (p *Page) End() {
	fmt.Fprintf(p.out, "</main>\n<script>%s</script>\n</body>\n</html>\n", filterScript)
}

// Heading starts a section.
func (p *Page) Heading(text string) { fmt.Fprintf(p.out, "<h2>%s</h2>\n", line(text)) }

// Notice is a paragraph that the filter never hides.
func (p *Page) Notice(tone Tone, text string) {
	fmt.Fprintf(p.out, "<p class=\"notice %s\">%s</p>\n", tone, line(text))
}

// Pre shows text with its lines and blanks, if there is any.
func (p *Page) Pre(text string) {
	if text != "" {
		fmt.Fprintf(p.out, "<pre>\n%s</pre>\n", block(text))
	}
}

// Card is the heading of something that folds open.
type Card struct {
	Tone                Tone
	Badge, Title, Aside string
	Open                bool
}

// Card writes a card whose content body writes.
func (p *Page) Card(card Card, body func()) {
	open := ""
	if card.Open {
		open = " open"
	}
	fmt.Fprintf(p.out, "<details class=\"item\"%s><summary><b class=\"%s\">%s</b> %s <small>%s</small></summary>\n",
		open, card.Tone, line(card.Badge), line(card.Title), line(card.Aside))
	body()
	fmt.Fprintln(p.out, "</details>")
}

// Table writes a table whose rows body writes with Row.
func (p *Page) Table(columns []string, body func()) {
	fmt.Fprint(p.out, `<table class="list"><thead><tr>`)
	for _, column := range columns {
		fmt.Fprintf(p.out, "<th>%s</th>", line(column))
	}
	fmt.Fprintln(p.out, "</tr></thead><tbody>")
	body()
	fmt.Fprintln(p.out, "</tbody></table>")
}

// Cell is one cell of a row. With a tone it is shown as a badge.
type Cell struct {
	Text string
	Tone Tone
}

// Row writes a row of a Table.
func (p *Page) Row(cells ...Cell) { p.row("item", cells) }

func (p *Page) row(class string, cells []Cell) {
	fmt.Fprintf(p.out, `<tr class="%s">`, class)
	for _, cell := range cells {
		if cell.Tone == Plain {
			fmt.Fprintf(p.out, "<td>%s</td> ", line(cell.Text))
		} else {
			fmt.Fprintf(p.out, "<td><b class=\"%s\">%s</b></td> ", cell.Tone, line(cell.Text))
		}
	}
	fmt.Fprintln(p.out, "</tr>")
}

func line(text string) string  { return html.EscapeString(terminal.Line(text)) }
func block(text string) string { return html.EscapeString(terminal.Block(text)) }
