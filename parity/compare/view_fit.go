package compare

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

// room is how much of a medium a comparison may fill: lines of a screen, or bytes of Markdown.
type room struct {
	medium view.Medium
	whole  int
	least  int // that is kept for each later section
}

var (
	oneScreen  = room{view.Screen, 40, 6}
	fewScreens = room{view.Screen, 200, 6}
	// GitHub refuses a comment of more than 65,536 characters. The rest is for headings, and for what a job adds.
	oneComment = room{view.Markdown, 60_000, 4_000}
)

const (
	// maxRows is as many as anyone reads under one heading, whatever room is left.
	maxRows = 40
	// screenColumns is where a wide terminal wraps a line.
	screenColumns = 160
)

// section is a list under a heading, in each form that it can take, from the fullest to the shortest.
// Of several forms, the first is only for a medium that has room for all.
type section struct {
	heading string
	forms   []form
}

// form is a list whose rows are made when they are needed. One row may stand for several entries.
type form struct {
	rows    int
	row     func(int) view.Block
	entries func(int) int
}

func formOf[T any](items []T, row func(T) view.Block) form {
	return form{len(items), func(i int) view.Block { return row(items[i]) }, func(int) int { return 1 }}
}

// inFull leaves nothing out.
func (s section) inFull() view.Block {
	fullest := s.forms[0]
	numbers := make([]int, fullest.rows)
	for i := range numbers {
		numbers[i] = i
	}
	return s.headed(view.Each(numbers, fullest.row))
}

func (s section) headed(rows view.Block) view.Block {
	if s.heading == "" {
		return view.If(s.forms[0].rows > 0, view.Line{}, rows)
	}
	return view.If(s.forms[0].rows > 0, view.Heading(s.heading), rows)
}

// fit gives each section, in order, the room that the head and the earlier sections have left.
func (r room) fit(head *view.Document, sections []section) (blocks view.Blocks) {
	sections = slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.forms[0].rows == 0 })
	left := r.whole - r.size(head)
	kept := make([]int, len(sections))
	for i, one := range sections {
		kept[i] = r.sizeOf(r.fitSection(one, r.least))
		left -= kept[i]
	}
	for i, one := range sections {
		left += kept[i]
		block := r.fitSection(one, max(left, r.least))
		blocks, left = append(blocks, block), left-r.sizeOf(block)
	}
	return blocks
}

// fitSection takes the first form that fits, or else as much of the last as does.
func (r room) fitSection(s section, space int) view.Block {
	space -= r.sizeOf(s.headed(nil))
	var rows view.Blocks
	var list form
	for _, list = range s.forms[min(1, len(s.forms)-1):] {
		rows = r.take(list, space)
		if len(rows) == list.rows {
			return s.headed(rows)
		}
	}
	rows = r.take(list, space-r.sizeOf(r.leftOut(1)))
	if len(rows) == 0 && r.medium == view.Screen {
		rows = view.Blocks{list.row(0)} // a screen can scroll
	}
	entries := 0
	for i := len(rows); i < list.rows; i++ {
		entries += list.entries(i)
	}
	return s.headed(append(rows, view.If(entries > 0, r.leftOut(entries))))
}

func (r room) take(list form, space int) (rows view.Blocks) {
	for i := range min(list.rows, maxRows) {
		row := list.row(i)
		space -= r.sizeOf(row)
		if space < 0 {
			break
		}
		rows = append(rows, row)
	}
	return rows
}

func (r room) leftOut(n int) view.Block {
	if r.medium == view.Screen {
		return view.Line{{Text: "  "}, view.SeeFull(n)}
	}
	return view.Faint.Line(fmt.Sprintf("… and %d more (-r html and -r json have all)", n))
}

func (r room) sizeOf(block view.Block) int {
	return r.size(&view.Document{Layout: view.Rows, Blocks: view.Blocks{block}})
}

// size draws a document, since only the drawer knows what escapes and fences cost.
func (r room) size(document *view.Document) int {
	var text strings.Builder
	_ = view.Draw(terminal.PlainEscapes.Writer(&text), document, r.medium, false)
	if r.medium != view.Screen {
		return text.Len()
	}
	rows := 0
	for line := range strings.Lines(text.String()) {
		rows += (utf8.RuneCountInString(line) + screenColumns - 1) / screenColumns
	}
	return rows
}
