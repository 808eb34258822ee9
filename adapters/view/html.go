package view

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"reflect"

	"runparity/adapters/view/terminal"
	"runparity/adapters/view/textdiff"
)

// A page stays under 10 MB. As it fills, its texts get shorter, and at last it takes no more.
const (
	bytesInFull  = 2_000_000
	bytesInBrief = 4_500_000
	bytesInAll   = 9_500_000

	briefLines, leastLines, briefLineBytes = 14, 2, 200
)

// Only the first items of a list are laid out as the page loads. The others are text that page.js lays out on demand.
const (
	rowsAtOnce  = 100
	foldsAtOnce = 30
	bytesAtOnce = 300_000
)

// htmlDrawer draws one file that loads nothing. page.html has a template for each type of block, under its name.
type htmlDrawer struct {
	out     *bufio.Writer
	fitter  *fitter
	served  bool
	written int
	scratch bytes.Buffer
	anchors map[string]int // how often each was met

	folds            int // that are open
	items, itemsFrom int // of the current list, and where it starts
	keepsBack        bool
}

func newHTMLDrawer(out *bufio.Writer, f *fitter) *htmlDrawer {
	return &htmlDrawer{out: out, fitter: f, served: f.medium&Served != 0, anchors: map[string]int{}}
}

func (h *htmlDrawer) begin(document *Document) { h.execute("begin", document) }

func (h *htmlDrawer) end(*Document) {
	h.endList()
	h.execute("end", nil)
}

func (h *htmlDrawer) draw(block Block) {
	if _, isFold := block.(Fold); !isFold && h.folds == 0 {
		h.endList()
	}
	switch b := block.(type) {
	case Fold:
		anchor := ""
		if h.folds == 0 {
			anchor = h.item(b.Title, foldsAtOnce)
		}
		h.folds++
		b.Title, b.Aside = terminal.Shorten(b.Title, maxLineBytes), terminal.Shorten(b.Aside, maxLineBytes)
		h.execute("Fold", anchoredFold{b, anchor})
	case foldEnd:
		h.folds--
		h.execute("foldEnd", nil)
	case box, boxEnd:
		h.execute(reflect.TypeOf(block).Name(), block)
	case Strip: // a page has a Calendar
	case Table:
		h.table(b)
	case Diff, Log:
		if h.written > bytesInBrief {
			block = Faint.Line("The page has no room for more of this.")
		}
		h.executeIfRoom(block)
	default:
		h.executeIfRoom(block)
	}
}

type anchoredFold struct {
	Fold
	Anchor string
}

type laidOutDiff struct {
	Diff
	Pairs []textdiff.Pair
}

// shortened is what the template of a block gets.
func (h *htmlDrawer) shortened(block Block) any {
	lines, lineBytes := h.fitter.room.lines, maxLineBytes
	if h.written > bytesInBrief {
		lines, lineBytes = leastLines, briefLineBytes
	} else if h.written > bytesInFull {
		lines, lineBytes = briefLines, briefLineBytes
	}
	switch b := block.(type) {
	case Code:
		b.Text = Excerpt(b.Text, lines, lineBytes)
		return b
	case Diff:
		gap := func(n int) textdiff.Pair { return textdiff.Pair{Gap: terminal.Count(n, "more row")} }
		return laidOutDiff{b, bothEnds(textdiff.SideBySide(b.Before, b.After), lines, gap)}
	case Log:
		if lines == briefLines {
			gap := func(n int) LogRow { return LogGap(b.Rows[lines/2-1], b.Rows[lines/2+n]) }
			b.Rows = bothEnds(b.Rows, lines, gap)
		}
		return b
	case Plot:
		return b.laidOut()
	default:
		return block
	}
}

// item opens a fold or a row that the filter goes by, and returns its anchor.
func (h *htmlDrawer) item(title string, atOnce int) string {
	if h.items == 0 {
		h.itemsFrom = h.written
	}
	if !h.keepsBack && (h.items == atOnce || h.written-h.itemsFrom > bytesAtOnce) {
		h.keepsBack = true
		h.write([]byte(`<script type="text/plain" class="rest">`)) // which no text can end, since its < is escaped
	}
	h.items++
	anchor := anchorOf(title)
	h.anchors[anchor]++
	if n := h.anchors[anchor]; n > 1 {
		return fmt.Sprint(anchor, "-", n)
	}
	return anchor
}

func (h *htmlDrawer) endList() {
	if h.keepsBack {
		h.write([]byte("</script>\n"))
	}
	h.items, h.keepsBack = 0, false
}

// table writes its rows without a template, which takes five times as long over 20,000 tests.
func (h *htmlDrawer) table(table Table) {
	h.execute("Table", table)
	isList := table.Filtered && h.folds == 0
	var text []byte
	for row := range table.Rows {
		text = append(text[:0], "<tr"...)
		if isList {
			text = appendAll(text, ` class="item" id="`, h.item(row[table.Names].Text, rowsAtOnce), `"`)
		}
		text = append(text, '>')
		for _, cell := range row {
			// The blank keeps the filter from joining the words of two cells.
			text = append(appendPhrase(append(text, "<td>"...), cell, h.served), "</td> "...)
		}
		h.write(append(text, "</tr>\n"...))
	}
	if isList {
		h.endList()
	}
	h.execute("tableEnd", nil)
}

func (h *htmlDrawer) write(text []byte) {
	_, _ = h.out.Write(text)
	h.written += len(text)
	if h.written > bytesInAll {
		h.fitter.room.folds, h.fitter.room.rows = 0, 0
	}
}

func (h *htmlDrawer) filled(name string, data any) []byte {
	h.scratch.Reset()
	h.fitter.failure = cmp.Or(h.fitter.failure, templates(h.served).ExecuteTemplate(&h.scratch, name, data))
	return h.scratch.Bytes()
}

func (h *htmlDrawer) execute(name string, data any) { h.write(h.filled(name, data)) }

// executeIfRoom lets the few words through that say what is left out.
func (h *htmlDrawer) executeIfRoom(block Block) {
	const fewWords = 200
	text := h.filled(reflect.TypeOf(block).Name(), h.shortened(block))
	if h.written+len(text) <= bytesInAll || len(text) < fewWords && h.folds == 0 {
		h.write(text)
	} else if h.folds == 0 {
		h.fitter.leftOut++
	}
}
