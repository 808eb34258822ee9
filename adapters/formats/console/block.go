package console

import (
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Block is the lines between two that rules took, without blank ones at either end.
type Block struct {
	Text string
	Span result.Span
}

type blocks struct {
	text  lines.Text
	span  result.Span
	below func(Block) // waits for the block that is being gathered
}

func (r *Run) gather(text string) {
	if r.State == Between || r.below == nil && r.State == Summed {
		return
	}
	line := r.Line
	line.Text = text
	r.span.Add(line)
	if r.span != (result.Span{}) {
		r.text.Add(line)
	}
}

// Above returns the block that this line ends.
func (r *Run) Above() Block { return Block{strings.TrimRight(r.text.String(), " \t\r\n"), r.span} }

// Below calls take with the block that follows this line, when that ends.
func (r *Run) Below(take func(Block)) { r.below = take }

func (r *Run) endBlock() {
	if take := r.below; take != nil {
		r.below = nil
		take(r.Above())
		r.dropBlock()
	}
}

func (r *Run) dropBlock() {
	r.text.Reset()
	r.span = result.Span{}
}

// Dedent takes off the indentation that all lines of a text share.
func Dedent(text string) string {
	margin := len(text)
	for line := range strings.Lines(text) {
		if body := strings.TrimLeft(line, " \t"); strings.TrimSpace(body) != "" {
			margin = min(margin, len(line)-len(body))
		}
	}
	var plain strings.Builder
	for line := range strings.Lines(text) {
		plain.WriteString(line[min(margin, len(line)-len(strings.TrimLeft(line, " \t"))):])
	}
	return plain.String()
}

// CutAt splits a text before its first line that matches, as into a message and a stack trace.
func CutAt(text string, first Pattern) (before, from string) {
	at := 0
	for line := range strings.Lines(text) {
		if first.Matches(strings.TrimSuffix(line, "\n")) {
			break
		}
		at += len(line)
	}
	return strings.TrimRight(text[:at], " \t\n"), text[at:]
}
