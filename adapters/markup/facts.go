package markup

import (
	"fmt"
	"strings"
)

// Grid writes a table that the filter never hides.
func (p *Page) Grid(columns []string, rows [][]Cell) {
	p.Table(columns, func() {
		for _, row := range rows {
			p.row("", row)
		}
	})
}

// Fact is a line of a card: a label and its text.
func (p *Page) Fact(label, text string) { p.fact(label, "<span>"+block(text)+"</span>") }

// Block is a fact in a fixed-width font.
func (p *Page) Block(label, text string) { p.fact(label, "<pre>\n"+block(text)+"</pre>") }

// Command is a Block that one click selects.
func (p *Page) Command(label, text string) {
	p.fact(label, "<pre class=\"command\">\n"+block(text)+"</pre>")
}

// Strip is a fact made of small marks. Each shows its text on hover, and differs in height as well as colour.
func (p *Page) Strip(label string, marks []Cell) {
	var strip strings.Builder
	for _, mark := range marks {
		fmt.Fprintf(&strip, `<i class="%s" title="%s"></i>`, mark.Tone, line(mark.Text))
	}
	p.fact(label, "<span>"+strip.String()+" <small>oldest first</small></span>")
}

func (p *Page) fact(label, content string) {
	fmt.Fprintf(p.out, "<div class=\"fact\"><small>%s</small> %s</div>\n", line(label), content)
}
