package reporters

import (
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view"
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
	text      string
	view.Diff // named in the runner's words, where the values were taken out of the text
}

func tell(shape result.Shape) telling {
	diff := view.Diff{BeforeName: "expected", AfterName: "actual", Before: shape.Expected, After: shape.Actual}
	told := telling{account(shape), diff}
	rest, expected, hasExpected := cutValue(told.text, shape.Expected)
	rest, actual, hasActual := cutValue(rest, shape.Actual)
	if shape.Expected != shape.Actual && hasExpected && hasActual {
		told.text, told.BeforeName, told.AfterName = rest, expected, actual
	}
	return told
}

// textHasDiff reports whether the diff would add nothing.
func (t telling) textHasDiff() bool {
	lines := map[string]bool{}
	for line := range strings.SplitSeq(t.text, "\n") {
		lines[strings.TrimSpace(line)] = true
	}
	return !slices.ContainsFunc(textdiff.Unified(t.Before, t.After, false), func(row string) bool {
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
		label = strings.TrimSpace(before[start:])
		if found && label != "" && len(label) <= maxLabel {
			return strings.Trim(before[:start]+after, "\n"), label, true
		}
	}
	return text, "", false
}
