package view

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"

	"runparity/adapters/view/terminal"
)

// Medium is what a document is drawn as. Several can be joined with |.
type Medium int

// Screen is text that keeps to about one screen, and FullText the same with nothing left out.
const (
	Screen Medium = 1 << iota
	FullText
	Markdown
	HTML
	Served   // joined to HTML, for a page that has a server behind it
	Terminal = Screen | FullText
	Pages    = Markdown | HTML
)

// Layout is how a terminal sets out folds, and how many of them each medium has room for.
type Layout int

// text.go has a picture of each.
const (
	Listing  Layout = iota // stored runs, and other plain lines and tables
	Cards                  // findings with many facts
	Rows                   // the changes of a comparison
	Failures               // the failures of a run, with the verdict last
)

// room is the most that is shown.
type room struct {
	folds, named int // in full, and after those by name alone
	rows         int // of a table or a list
	lines        int // of one text
}

const (
	all          = math.MaxInt
	maxLineBytes = 2000
)

func roomFor(medium Medium, layout Layout) room {
	switch {
	case medium&HTML != 0: // it also counts its bytes
		return room{folds: 1000, rows: 50_000, lines: 400}
	case medium == Markdown && layout == Failures:
		return room{folds: all, named: 200, rows: 200, lines: 60}
	case medium == Markdown:
		return room{folds: 200, rows: 200, lines: 60}
	case medium == FullText:
		return room{folds: all, rows: all, lines: all}
	case layout == Cards:
		return room{folds: 30, rows: all, lines: 30}
	case layout == Rows:
		return room{folds: all, rows: all, lines: 16}
	default:
		return room{folds: all, rows: all, lines: 60}
	}
}

// drawer draws in one medium. It gets only blocks that hold no others: a fold is its head, its body, and a foldEnd.
type drawer interface {
	begin(*Document)
	draw(Block)
	end(*Document)
}

type (
	foldEnd struct{}
	// box and boxEnd stand around the blocks of a Beside, a Panels, a Toolbar or a Refreshed.
	box struct {
		Class   string
		From    Address
		Edition string
	}
	boxEnd struct{}
)

func (foldEnd) isBlock() {}
func (box) isBlock()     {}
func (boxEnd) isBlock()  {}

// Draw writes a document. Only a terminal is painted.
func Draw(w io.Writer, document *Document, medium Medium, paint terminal.Paint) error {
	out := bufio.NewWriterSize(w, 64<<10)
	f := &fitter{medium: medium, room: roomFor(medium, document.Layout)}
	blocks := Blocks{document.Summary, document.Blocks}
	switch medium &^ Served {
	case HTML:
		f.drawer = newHTMLDrawer(out, f)
	case Markdown:
		f.drawer = &markdownDrawer{out: out, room: &f.room}
	default:
		f.drawer = &textDrawer{out: out, paint: paint, layout: document.Layout, lines: f.room.lines}
		if document.Layout == Failures {
			blocks = Blocks{document.Blocks, document.Summary}
		}
	}
	f.begin(document)
	f.fit(blocks)
	f.sayLeftOut()
	f.end(document)
	return cmp.Or(f.failure, out.Flush())
}

// fitter gives a drawer as much of a document as there is room for.
type fitter struct {
	drawer
	medium  Medium
	room    room
	leftOut int // and not yet said to be
	inFold  bool
	failure error
}

func (f *fitter) fit(block Block) {
	switch b := block.(type) {
	case nil:
	case Blocks:
		for _, one := range b {
			f.fit(one)
		}
	case Later:
		if b != nil {
			f.fit(b())
		}
	case Only:
		if b.In&f.medium == 0 {
			b.Show = b.Else
		}
		f.fit(b.Show)
	case List:
		f.fitList(b)
	case Table:
		f.fitTable(b)
	case Fold:
		f.fitFold(b)
	case Beside:
		f.fitBoxes("beside", b)
	case Panels:
		f.fitBoxes("panels", b)
	case Toolbar:
		f.fitBox(box{Class: "toolbar"}, Blocks(b))
	case Refreshed:
		f.fitBox(box{From: b.From, Edition: b.Edition}, b.Blocks)
	case Heading:
		f.sayLeftOut()
		f.draw(b)
	default:
		if !isEmpty(b) {
			f.draw(b)
		}
	}
}

func (f *fitter) fitBox(opening box, content Block) {
	f.draw(opening)
	f.fit(content)
	f.draw(boxEnd{})
}

func (f *fitter) fitBoxes(class string, contents []Block) {
	f.draw(box{Class: class})
	for _, content := range contents {
		if content != nil {
			f.fitBox(box{}, content)
		}
	}
	f.draw(boxEnd{})
}

func isEmpty(block Block) bool {
	switch b := block.(type) {
	case Fact:
		return b.Text == ""
	case Code:
		return b.Text == ""
	case Command:
		return b.Text == ""
	case Diff:
		return b.Before == b.After
	case Log:
		return len(b.Rows) == 0
	case Calendar:
		return len(b.Rows) == 0
	case Plot:
		return b.highest() < 0
	default:
		return false
	}
}

func (f *fitter) fitList(list List) {
	for i := range list.len {
		if f.medium == Screen && i == list.onScreen {
			f.fit(list.rest)
			return
		}
		item := list.item(i)
		if _, isFold := item.(Fold); isFold || i < f.room.rows {
			f.fit(item)
		} else {
			f.leftOut++
		}
	}
}

// fitTable asks for room row by row, since Markdown's can run out within a table.
func (f *fitter) fitTable(table Table) {
	rows, shown := table.Rows, 0
	table.Rows = func(yield func(Line) bool) {
		for row := range rows {
			if shown >= f.room.rows || !yield(row) {
				return
			}
			shown++
		}
	}
	if table.len > 0 {
		f.draw(table)
	}
	f.leftOut += table.len - shown
}

func (f *fitter) fitFold(fold Fold) {
	switch {
	case f.room.folds > 0 || f.inFold:
		wasInFold := f.inFold
		if !wasInFold {
			f.room.folds--
		}
		f.inFold = true
		f.draw(fold)
		f.fit(fold.Body)
		f.draw(foldEnd{})
		f.inFold = wasInFold
	case f.room.named > 0:
		f.room.named--
		f.draw(fold.Tone.Line(fold.Title))
	default:
		f.leftOut++
	}
}

// sayLeftOut ends a section.
func (f *fitter) sayLeftOut() {
	if f.leftOut > 0 {
		f.draw(Warn.Line(notShown(f.leftOut)))
		f.leftOut = 0
	}
}

func notShown(n int) string { return fmt.Sprintf("%d more are not shown; -r json has them all.", n) }

// SeeFull says how many items a screen left out.
func SeeFull(n int) Phrase { return Faint.Of(fmt.Sprintf("… and %d more (-r full shows all)", n)) }
