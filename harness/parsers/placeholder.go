package parsers

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fileVariable holds the path of the capture.
const fileVariable = "RUNPARITY_FILE"

// withFile puts the capture's path in place of each {} that stands by itself or
// outside quotes. One inside a quoted script, as in python -c 'seen = {}', stays.
func withFile(line string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return line // the shell will say what is wrong with it
	}
	const path = `"$` + fileVariable + `"`
	var replaced strings.Builder
	done := uint(0)
	var printed []*syntax.Word
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 && slices.Contains([]string{"echo", "printf"}, call.Args[0].Lit()) {
			printed = call.Args // echo '{}' prints an empty map
		}
		word, isWord := node.(*syntax.Word)
		if !isWord {
			return true
		}
		for _, part := range word.Parts {
			from, to := part.Pos().Offset(), part.End().Offset()
			text := line[from:to]
			if _, unquoted := part.(*syntax.Lit); unquoted {
				text = strings.ReplaceAll(text, "{}", path)
			} else if (text == `'{}'` || text == `"{}"`) && !slices.Contains(printed, word) {
				text = path
			}
			if text != line[from:to] && from >= done {
				replaced.WriteString(line[done:from] + text)
				done = to
			}
		}
		return true
	})
	return replaced.String() + line[done:]
}
