package reporters

import (
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/adapters/view/textdiff"
)

// account is a failure's description, message and trace, without what a later one repeats.
func account(shape result.Shape) string {
	var parts []string
	texts := []string{shape.Description, shape.Message, shape.Trace, ""}
	for i, text := range texts[:len(texts)-1] {
		if words := wordsOf(text); words != "" && !strings.Contains(wordsOf(texts[i+1]), words) {
			parts = append(parts, strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), "\n"))
		}
	}
	return strings.Join(parts, "\n")
}

func wordsOf(text string) string { return strings.Join(strings.Fields(text), " ") }

// telling is a failure for people, with its values shown once.
type telling struct {
	text             string
	expected, actual string // equal where there is no diff to show
	minus, plus      string // the runner's words for the two, where they were taken out of the text
}

func tell(shape result.Shape) telling {
	told := telling{account(shape), shape.Expected, shape.Actual, "expected", "actual"}
	if !told.hasDiff() {
		return told
	}
	if rest, minus, found := cutValue(told.text, shape.Expected); found {
		if rest, plus, found := cutValue(rest, shape.Actual); found {
			told.text, told.minus, told.plus = rest, minus, plus
		}
	}
	return told
}

func (t telling) hasDiff() bool { return t.expected != t.actual }

// rows returns the diff under its legend, or nothing where the text has the same diff already.
func (t telling) rows(paint terminal.Paint) []string {
	if !t.hasDiff() || t.textHasDiff() {
		return nil
	}
	legend := []string{paint.Bad("--- " + terminal.Line(t.minus)), paint.Good("+++ " + terminal.Line(t.plus))}
	return append(legend, textdiff.Unified(t.expected, t.actual, paint)...)
}

func (t telling) textHasDiff() bool {
	lines := map[string]bool{}
	for line := range strings.SplitSeq(t.text, "\n") {
		lines[strings.TrimSpace(line)] = true
	}
	return !slices.ContainsFunc(textdiff.Unified(t.expected, t.actual, false), func(row string) bool {
		return (row[0] == '-' || row[0] == '+') && !lines[row]
	})
}

const maxLabel = 60

// cutValue takes "LABEL: value" out of a text, where that ends a line. The value may start on the next line.
//
//	Result should have been (exact matching): 90    tcltest
//	Received: 18                                    Jest
func cutValue(text, value string) (rest, label string, found bool) {
	for _, joint := range []string{": ", ":\n"} {
		before, after, found := strings.Cut(text+"\n", joint+value+"\n")
		start := strings.LastIndexByte(before, '\n') + 1
		if label = strings.TrimSpace(before[start:]); found && label != "" && len(label) <= maxLabel {
			return strings.Trim(before[:start]+after, "\n"), label, true
		}
	}
	return text, "", false
}
