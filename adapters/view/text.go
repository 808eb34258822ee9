package view

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/view/terminal"
	"runparity/adapters/view/textdiff"
)

// textDrawer draws for a terminal. A fold looks like this in each layout:
//
//	Listing                 Cards                       Rows                          Failures
//
//	title  mark  aside        title  [badge]  aside       badge      title  [aside]   MARK title  aside
//	  body                      body                                 body                 body
type textDrawer struct {
	out    *bufio.Writer
	paint  terminal.Paint
	layout Layout
	lines  int
	indent string
}

var (
	foldIndents = [...]int{Listing: 2, Cards: 4, Rows: 13, Failures: 4}
	textMarks   = map[Tone]string{Good: ".", Bad: "F", Warn: "r", Plain: "-", Faint: "-"}
)

func (t *textDrawer) begin(document *Document) {
	verdict := document.Verdict
	if verdict.Text == "" || t.layout == Failures {
		return
	}
	t.write(t.phrases(Phrase{Text: verdict.Text, Tone: verdict.Tone, Bold: true}))
	if verdict.Source != "" {
		t.write(t.phrases(Faint.Of(verdict.Source)))
	}
}

func (t *textDrawer) end(document *Document) {
	if verdict := document.Verdict; t.layout == Failures {
		word := verdict.Tone.Paint(t.paint, t.bold(verdict.Text))
		t.write(word + "  " + terminal.Line(verdict.Totals) + t.enclosed("  (", verdict.Source, ")"))
	}
}

func (t *textDrawer) draw(block Block) {
	switch b := block.(type) {
	case Heading:
		t.write("\n" + t.bold(string(b)))
	case Line:
		t.setApart()
		t.write(t.phrases(b...))
	case Fact:
		t.write(t.label(b.Label) + " " + terminal.Block(b.Text))
	case Command:
		if t.layout == Cards {
			t.draw(Fact(b))
		} else {
			fmt.Fprintln(t.out, t.phrases(Faint.Of(t.indent+"$ "+b.Text)))
		}
	case Strip:
		t.write(t.label(b.Label+", oldest first") + " " + t.phrases(b.Line()...))
	case Code:
		t.code(b)
	case Diff:
		t.diff(b)
	case Table:
		t.table(b)
	case Fold:
		t.write(t.head(b))
		t.indent = strings.Repeat(" ", foldIndents[t.layout])
	case foldEnd:
		t.indent = ""
		if t.layout == Failures {
			t.write("")
		}
	}
}

func (t *textDrawer) head(fold Fold) string {
	switch t.layout {
	case Cards:
		badge := fold.Tone.Of("[" + fold.Badge + "]")
		return "\n  " + t.bold(fold.Title) + "  " + t.phrases(badge, Plain.Of("  "), Faint.Of(fold.Aside))
	case Rows:
		badge := fold.Tone.Of(fmt.Sprintf("%-11s", fold.Badge))
		return "  " + t.phrases(badge, Plain.Of(fold.Title)) + t.enclosed("  [", fold.Aside, "]")
	case Failures:
		head := t.phrases(fold.Mark...) + " " + t.bold(fold.Title)
		if fold.Aside != "" {
			head += "  " + t.phrases(Faint.Of(fold.Aside))
		}
		return head
	default:
		return "\n" + t.bold(fold.Title) + "  " + t.phrases(fold.Mark...) + "  " + terminal.Line(fold.Aside)
	}
}

func (t *textDrawer) code(code Code) {
	switch t.layout {
	case Failures:
		for row := range strings.SplitSeq(terminal.Block(Excerpt(code.Text, t.lines, ExcerptBytes)), "\n") {
			fmt.Fprintln(t.out, strings.TrimRight(t.indent+row, " "))
		}
	case Rows:
		// This is a crash's stderr, and most languages put the cause at its end.
		rows := strings.Split("| "+strings.ReplaceAll(terminal.Block(code.Text), "\n", "\n| "), "\n")
		if half := t.lines / 2; len(rows) > t.lines {
			rows = slices.Concat(rows[:half], []string{"| …"}, rows[len(rows)-half+1:])
		}
		t.rows(code.Label, rows)
	default:
		rows := strings.Split(code.Text, "\n")
		for i, row := range rows {
			rows[i] = terminal.Block(terminal.Shorten(row, maxLineBytes))
		}
		t.rows(code.Label, rows)
	}
}

func (t *textDrawer) diff(diff Diff) {
	switch t.layout {
	case Failures:
		t.rows("", diff.Unified(t.paint))
	case Rows:
		t.rows(diff.Label, textdiff.Unified(diff.Before, diff.After, t.paint))
	default:
		label := fmt.Sprintf("%s (- %s, + %s)", diff.Label, diff.BeforeName, diff.AfterName)
		t.rows(label, textdiff.Unified(diff.Before, diff.After, t.paint))
	}
}

// rows writes both ends of a text that is escaped already or, in the layout Rows, its start.
func (t *textDrawer) rows(label string, rows []string) {
	if label != "" {
		t.write(t.label(label))
	}
	if left := len(rows) - t.lines; left > 0 && t.layout == Rows {
		rows = append(rows[:t.lines], t.phrases(SeeFull(left)))
	} else {
		rows = bothEnds(rows, t.lines, moreLines)
	}
	for _, row := range rows {
		t.write(t.inset() + row)
	}
}

func (t *textDrawer) table(table Table) {
	var rows [][]string
	add := func(row Line) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = t.phrases(cell)
		}
		rows = append(rows, cells)
	}
	if t.layout == Cards {
		add(table.header(Faint))
	} else if !table.Bare {
		add(table.header(Plain))
	}
	for row := range table.Rows {
		add(row)
	}
	t.setApart()
	for _, row := range terminal.Columns(rows) {
		t.write(t.inset() + row)
	}
}

// setApart leaves a blank line before what stands between cards.
func (t *textDrawer) setApart() {
	if t.layout == Cards && t.indent == "" {
		t.write("")
	}
}

// inset is the further indent of a card's tables and texts.
func (t *textDrawer) inset() string {
	if t.layout == Cards {
		return "  "
	}
	return ""
}

func (t *textDrawer) write(line string) {
	if t.layout == Cards {
		line = strings.TrimRight(line, " ")
	}
	if line != "" {
		_, _ = t.out.WriteString(t.indent)
	}
	_, _ = t.out.WriteString(line + "\n")
}

func (t *textDrawer) label(label string) string { return t.phrases(Faint.Of(label + ":")) }
func (t *textDrawer) bold(text string) string   { return t.paint.Bold(terminal.Line(text)) }

func (t *textDrawer) enclosed(opening, text, closing string) string {
	if text == "" {
		return ""
	}
	return t.phrases(Faint.Of(opening + text + closing))
}

func (t *textDrawer) phrases(phrases ...Phrase) (line string) {
	for _, phrase := range phrases {
		text := phrase.Tone.Paint(t.paint, terminal.Line(phrase.Text))
		if phrase.Bold {
			text = t.paint.Bold(text)
		}
		line += text
	}
	return line
}

// Paint gives a text, which is escaped already, the colour of this tone.
func (t Tone) Paint(paint terminal.Paint, text string) string {
	switch t {
	case Good:
		return paint.Good(text)
	case Bad:
		return paint.Bad(text)
	case Warn:
		return paint.Warn(text)
	case Faint:
		return paint.Faint(text)
	default:
		return text
	}
}

// Line is the strip as a terminal shows it.
func (s Strip) Line() (line Line) {
	for _, mark := range s.Marks {
		line = append(line, mark.Tone.Of(textMarks[mark.Tone]))
	}
	return line
}

func (t Table) header(tone Tone) (header Line) {
	for _, column := range t.Columns {
		header = append(header, tone.Of(column))
	}
	return header
}

// Unified is the diff under its legend, as lines for a terminal.
func (d Diff) Unified(paint terminal.Paint) []string {
	legend := []string{paint.Bad("--- " + terminal.Line(d.BeforeName)), paint.Good("+++ " + terminal.Line(d.AfterName))}
	return append(legend, textdiff.Unified(d.Before, d.After, paint)...)
}

// ExcerptBytes is how much of one line of a failure a terminal shows.
const ExcerptBytes = 1000

// Excerpt keeps both ends of a long text: some runners put the cause first, and some last.
func Excerpt(text string, maxLines, maxBytes int) string {
	rows := bothEnds(strings.Split(text, "\n"), maxLines, moreLines)
	for i, row := range rows {
		if len(row) > maxBytes {
			rows[i] = fmt.Sprintf("%s %d more bytes", terminal.Shorten(row, maxBytes), len(row)-maxBytes)
		}
	}
	return strings.Join(rows, "\n")
}

func moreLines(n int) string { return fmt.Sprintf("… %d more lines", n) }

// bothEnds puts a gap in place of the middle of too many rows.
func bothEnds[T any](rows []T, most int, gap func(left int) T) []T {
	if left := len(rows) - most; left > 1 {
		return slices.Concat(rows[:most/2], []T{gap(left)}, rows[most/2+left:])
	}
	return rows
}
