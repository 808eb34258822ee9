// Package textdiff shows how two texts differ. It only displays: whether they
// differ is decided on the bytes.
package textdiff

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"runparity/adapters/view/terminal"
)

const (
	contextLines = 3
	// Diffing is quadratic, and a timeout would make the result depend on load.
	maxComparedLines = 2500
	// Of a longer line, only the part around its first difference is shown.
	maxLineBytes = 400
)

// Op says which text a row belongs to.
type Op byte

// Gap is a row that stands for lines left out; its text says how many.
const (
	Same    Op = ' '
	Removed Op = '-'
	Added   Op = '+'
	Gap     Op = '@'
)

// Row is one line of a diff.
type Row struct {
	Op   Op
	Text string
}

// Rows returns the lines that differ, with a few lines around them.
func Rows(before, after string) []Row {
	a, b := split(before), split(after)
	head := 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	tail := 0
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	rows := appendRows(nil, Same, a[:head])
	changedA, changedB := a[head:len(a)-tail], b[head:len(b)-tail]
	shownA, shownB := changedA[:min(len(changedA), maxComparedLines)], changedB[:min(len(changedB), maxComparedLines)]
	rows = appendDiff(rows, shownA, shownB)
	if left := len(changedA) + len(changedB) - len(shownA) - len(shownB); left > 0 {
		rows = append(rows, Row{Gap, terminal.Count(left, "more line") + " not shown"})
	}
	return narrow(fold(appendRows(rows, Same, a[len(a)-tail:])))
}

// Unified returns the diff as lines for a terminal. Blanks at the end of a changed line are made visible.
func Unified(before, after string, paint terminal.Paint) []string {
	var shown []string
	for _, row := range Rows(before, after) {
		text := terminal.Block(row.Text)
		if body := strings.TrimRight(text, " \t"); row.Op == Removed || row.Op == Added {
			text = body + strings.NewReplacer(" ", "·", "\t", "→").Replace(text[len(body):])
		}
		switch row.Op {
		case Removed:
			shown = append(shown, paint.Bad("- "+text))
		case Added:
			shown = append(shown, paint.Good("+ "+text))
		case Gap:
			shown = append(shown, paint.Faint("  … "+text))
		default:
			shown = append(shown, "  "+text)
		}
	}
	return shown
}

func split(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

func appendRows(rows []Row, op Op, lines []string) []Row {
	for _, line := range lines {
		rows = append(rows, Row{op, line})
	}
	return rows
}

// appendDiff gives each distinct line a rune, so that lines are compared by their bytes.
func appendDiff(rows []Row, a, b []string) []Row {
	runes := map[string]rune{}
	var texts []string
	encode := func(lines []string) []rune {
		encoded := make([]rune, len(lines))
		for i, line := range lines {
			if _, known := runes[line]; !known {
				runes[line], texts = rune(len(texts)), append(texts, line)
			}
			encoded[i] = runes[line]
		}
		return encoded
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	ops := map[diffmatchpatch.Operation]Op{
		diffmatchpatch.DiffEqual: Same, diffmatchpatch.DiffDelete: Removed, diffmatchpatch.DiffInsert: Added,
	}
	for _, diff := range differ.DiffMainRunes(encode(a), encode(b), false) {
		for _, r := range diff.Text {
			rows = append(rows, Row{ops[diff.Type], texts[r]})
		}
	}
	return rows
}

// fold replaces long stretches of equal lines by a gap.
func fold(rows []Row) []Row {
	var folded []Row
	for start, end := 0, 0; start < len(rows); start = end {
		for end = start + 1; end < len(rows) && rows[end].Op == rows[start].Op; {
			end++
		}
		from, to := start+contextLines, end-contextLines
		if start == 0 {
			from = start
		}
		if end == len(rows) {
			to = end
		}
		if rows[start].Op != Same || to-from < 2 {
			folded = append(folded, rows[start:end]...)
			continue
		}
		folded = append(append(folded, rows[start:from]...), Row{Gap, fmt.Sprintf("%d equal lines", to-from)})
		folded = append(folded, rows[to:end]...)
	}
	return folded
}

// narrow cuts long lines. A replaced line and its replacement are cut just before they part.
func narrow(rows []Row) []Row {
	starts := make([]int, len(rows))
	for removed, i := 0, 0; i < len(rows); i++ {
		switch {
		case rows[i].Op == Added && rows[removed].Op == Removed:
			a, b := rows[removed].Text, rows[i].Text
			if max(len(a), len(b)) > maxLineBytes {
				starts[removed] = max(0, sharedStart(a, b)-maxLineBytes/4)
				starts[i] = starts[removed]
			}
			removed++
		case rows[i].Op == Removed && (i == 0 || rows[i-1].Op != Removed):
			removed = i
		}
	}
	for i := range rows {
		rows[i].Text = excerpt(rows[i].Text, starts[i])
	}
	return rows
}

func excerpt(text string, start int) string {
	boundary := func(at int) int {
		for back := 1; back < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); back++ {
			at--
		}
		return at
	}
	start, end := boundary(start), boundary(min(len(text), start+maxLineBytes))
	shown := text[start:end]
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(text) {
		shown += "…"
	}
	return shown
}
