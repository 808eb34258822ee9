package mocha

import (
	"regexp"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/jserror"
)

// outline follows the suites of the spec reporter. Their titles are bare
// indented text among whatever the tests print, so each is only a candidate
// until a result appears beneath it.
type outline struct {
	titles     []string // by depth; empty where none is known
	suite      []string // of the last result
	depth      int      // of the last result
	fresh      int      // the least depth titled since the last result, or 0
	inPrintout bool     // within an object that a test logs
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

// offer takes a line that is no result.
func (o *outline) offer(text string, afterBlank bool) {
	indent := indentOf(text)
	depth := indent / 2
	switch {
	case indent == 0:
		o.inPrintout = strings.HasSuffix(text, "{") || strings.HasSuffix(text, "[")
	case o.inPrintout || indent%2 != 0 || depth > len(o.titles)+1 || depth > format.MaxDepth || jserror.IsFrame(text):
	// Only the tests of the root suite come before a top-level title with no blank line between.
	case depth > 1 || afterBlank || o.depth == 0 && o.fresh == 0:
		o.titles = append(o.titles[:depth-1], text[indent:])
		if o.fresh == 0 || depth < o.fresh {
			o.fresh = depth
		}
	}
}

// expects reports whether the next test can stand at the depth. A suite's own
// tests run before its inner suites, so any change of depth needs a new title.
func (o *outline) expects(depth int, afterBlank bool) bool {
	return depth == o.depth || depth == 0 && afterBlank || o.fresh > 0 && o.fresh <= depth && depth <= len(o.titles)
}

// holds reports whether titles stand above a result at the depth. Jest prints what
// a test logs under "console.log" before its own first line, and that is no suite.
func (o *outline) holds(depth int) bool {
	return depth > 0 && depth <= len(o.titles) && !strings.HasPrefix(o.titles[0], "console.")
}

// place returns the suites of a result at the depth.
func (o *outline) place(depth int) []string {
	o.titles = o.titles[:min(depth, len(o.titles))]
	if o.fresh > 0 || depth != o.depth {
		o.suite = jserror.Named(o.titles)
	}
	o.depth, o.fresh, o.inPrintout = depth, 0, false
	return o.suite
}

// Mocha 12 marks a pass with ✔, older ones with ✓, and Windows with √. Only slow tests show a duration.
//
//	✔ builds the index (91ms)
//	1) charges a late fee
//	- reserves a book
var (
	passMarks    = [...]string{"  ✔ ", "  ✓ ", "  √ "}
	slowSuffix   = regexp.MustCompile(` \((\d+)ms\)$`)
	listedSuffix = regexp.MustCompile(`: (\d+)ms$`)
	// Node and Jest use the same marks, with (0.52ms) and (5 ms).
	foreignSuffix = regexp.MustCompile(` \(\d+(?:\.\d+m| m|\.\d+)s\)$`)
)

// cutMark finds a result's mark, also after output that a test left unterminated.
func cutMark(text, mark string) (depth int, title string, found bool) {
	before, title, found := strings.Cut(text, mark)
	if !found {
		return 0, "", false
	}
	return (len(before) - len(strings.TrimRight(before, " "))) / 2, title, true
}

func cutPass(text string) (depth int, title string, found bool) {
	for _, mark := range passMarks {
		if depth, title, found = cutMark(text, mark); found {
			break
		}
	}
	return depth, title, found
}
