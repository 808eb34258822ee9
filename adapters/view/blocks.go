package view

import (
	"iter"

	"runparity/adapters/result"
)

// Block is one of the types below. A block with nothing to say, such as a Fact with no text, is not drawn.
type Block interface{ isBlock() }

type (
	// Blocks are drawn one after the other.
	Blocks []Block

	// Heading starts a section.
	Heading string

	// Line is a sentence. An empty one is a blank line in a terminal.
	Line []Phrase

	// Fact is a text under a label.
	Fact struct{ Label, Text string }

	// Code is a text that keeps its lines and blanks. A long one is shortened.
	Code struct{ Label, Text string }

	// Command is a line to be copied, and is never shortened.
	Command struct{ Label, Text string }

	// Diff shows how two texts differ.
	Diff struct{ Label, BeforeName, AfterName, Before, After string }

	// Strip is a mark for each outcome of a test, oldest first. A mark's text names the outcome.
	// A page passes over it, as other media do over a Calendar.
	Strip struct {
		Label string
		Marks []Phrase
	}

	// Table has a phrase for each cell. TableOf makes one.
	Table struct {
		Columns  []string
		Rows     iter.Seq[Line]
		Bare     bool // a terminal leaves out the names of the columns
		Filtered bool // the filter of a page may hide its rows, and each has an address
		Names    int  // the column that a row's address is made from
		len      int
	}

	// Fold is one finding: a head, and a body that a page can fold away. Only a page has folds in a fold.
	Fold struct {
		Tone                Tone
		Badge, Title, Aside string
		Mark                Line // stands for the badge in the layouts Failures and Listing
		Links               Line // to the other served pages that tell of it
		Open                bool
		Body                Later
	}

	// List is many blocks of one kind.
	List struct {
		len, onScreen int
		item          func(int) Block
		rest          Blocks
	}

	// Only is for what some media have no room for, or show in their own way. It never holds a decision.
	Only struct {
		In         Medium
		Show, Else Block
	}

	// Later makes blocks when they are drawn.
	Later func() Blocks
)

func (Blocks) isBlock()  {}
func (Heading) isBlock() {}
func (Line) isBlock()    {}
func (Fact) isBlock()    {}
func (Code) isBlock()    {}
func (Command) isBlock() {}
func (Diff) isBlock()    {}
func (Strip) isBlock()   {}
func (Table) isBlock()   {}
func (Fold) isBlock()    {}
func (List) isBlock()    {}
func (Only) isBlock()    {}
func (Later) isBlock()   {}

// Each has a block for each item.
func Each[T any](items []T, block func(T) Block) List {
	return List{len: len(items), onScreen: len(items), item: func(i int) Block { return block(items[i]) }}
}

// OnScreen lets a screen show only the first items, and rest in place of any others.
func (l List) OnScreen(most int, rest ...Block) List {
	l.onScreen, l.rest = most, rest
	return l
}

// Under puts a heading over a list, unless that is empty.
func (l List) Under(heading string) Block {
	if l.len == 0 {
		return nil
	}
	return Blocks{Heading(heading), l}
}

// Remarks has a line for each of the first texts.
func Remarks(tone Tone, prefix string, texts []string) Block {
	const most = 50
	if len(texts) > most {
		texts = append(texts[:most:most], notShown(len(texts)-most))
	}
	return Each(texts, func(text string) Block { return tone.Line(prefix + text) })
}

// TableOf has a row for each item.
func TableOf[T any](items []T, row func(T) Line, columns ...string) Table {
	rows := func(yield func(Line) bool) {
		for _, item := range items {
			if !yield(row(item)) {
				return
			}
		}
	}
	return Table{Columns: columns, Rows: rows, len: len(items)}
}

// Grid is a table of rows that are made already.
func Grid(rows []Line, columns ...string) Table {
	return TableOf(rows, func(row Line) Line { return row }, columns...)
}

// StripOf marks passes and failures.
func StripOf(label string, outcomes []result.Status) Strip {
	strip := Strip{Label: label}
	for _, outcome := range outcomes {
		strip.Marks = append(strip.Marks, MarkOf(outcome, false))
	}
	return strip
}

// If is the blocks, or nothing.
func If(wanted bool, blocks ...Block) Block {
	if !wanted {
		return nil
	}
	return Blocks(blocks)
}

// Tone is that of the first phrase.
func (l Line) Tone() Tone {
	if len(l) == 0 {
		return Plain
	}
	return l[0].Tone
}

func (l Line) String() (text string) {
	for _, phrase := range l {
		text += phrase.Text
	}
	return text
}
