package view

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"reflect"
	"strings"
	"sync"

	"runparity/adapters/view/terminal"
	"runparity/adapters/view/textdiff"
)

var (
	//go:embed page.html
	pageTemplates string
	//go:embed page.css
	style string
	//go:embed filter.js
	filterScript string
)

// templates are parsed on first use, since most calls draw no page.
var templates = sync.OnceValue(func() *template.Template {
	// A browser hashes the script with its line endings as line feeds.
	hash := sha256.Sum256([]byte(strings.ReplaceAll(filterScript, "\r\n", "\n")))
	lines := roomFor(HTML, Listing).lines
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":      func() template.CSS { return template.CSS(style) },
		"script":     func() template.JS { return template.JS(filterScript) },
		"scriptHash": func() string { return base64.StdEncoding.EncodeToString(hash[:]) },
		"line":       terminal.Line,
		"lines":      terminal.Block,
		"excerpt":    func(text string) string { return Excerpt(text, lines, maxLineBytes) },
		"sideBySide": textdiff.SideBySide,
	}).Parse(pageTemplates))
})

// htmlDrawer draws one file that loads nothing. page.html has a template for each type of block, under its name.
type htmlDrawer struct {
	out     *bufio.Writer
	failure *error
}

func (h *htmlDrawer) begin(document *Document) { h.execute("begin", document) }
func (h *htmlDrawer) end(*Document)            { h.execute("end", nil) }

func (h *htmlDrawer) draw(block Block) {
	h.execute(reflect.TypeOf(block).Name(), block)
	if table, isTable := block.(Table); isTable {
		for row := range table.Rows {
			h.row(row, table.Filtered)
		}
		h.execute("tableEnd", nil)
	}
}

// row is the one part that is written without a template, which takes five times as long over 20,000 tests.
// The blank after each cell keeps the filter from joining their words.
func (h *htmlDrawer) row(row Line, filtered bool) {
	if filtered {
		h.write(`<tr class="item">`)
	} else {
		h.write("<tr>")
	}
	for _, cell := range row {
		if cell.Tone == Plain {
			h.write("<td>", escaped(cell.Text), "</td> ")
		} else {
			h.write(`<td><b class="`, escaped(string(cell.Tone)), `">`, escaped(cell.Text), "</b></td> ")
		}
	}
	h.write("</tr>\n")
}

func escaped(text string) string { return template.HTMLEscapeString(terminal.Line(text)) }

func (h *htmlDrawer) write(parts ...string) {
	for _, part := range parts {
		_, _ = h.out.WriteString(part)
	}
}

func (h *htmlDrawer) execute(name string, data any) {
	*h.failure = cmp.Or(*h.failure, templates().ExecuteTemplate(h.out, name, data))
}
