package markup

import "fmt"

// Grid writes a table that the filter never hides.
func (p *Page) Grid(columns []string, rows [][]Cell) {
	p.Table(columns, func() {
		for _, row := range rows {
			p.row("", row)
		}
	})
}

// Fact is a line of a card: a label and its text.
func (p *Page) Fact(label, text string) {
	fmt.Fprintf(p.out, "<p class=\"fact\"><small>%s</small> %s</p>\n", line(label), block(text))
}

// Strip is a fact made of small marks. Each shows its text on hover, and differs in height as well as colour.
func (p *Page) Strip(label string, marks []Cell) {
	fmt.Fprintf(p.out, "<p class=\"fact\"><small>%s</small> ", line(label))
	for _, mark := range marks {
		fmt.Fprintf(p.out, `<i class="%s" title="%s"></i>`, mark.Tone, line(mark.Text))
	}
	fmt.Fprintln(p.out, "</p>")
}
