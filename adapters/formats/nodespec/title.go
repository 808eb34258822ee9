package nodespec

import (
	"strconv"
	"strings"
	"time"

	"runparity/adapters/result"
)

const (
	passMark    = "✔ "
	failMark    = "✖ "
	skipMark    = "﹣ "
	warningMark = "⚠ " // a failing todo, from Node 25
	groupMark   = "▶ "
	infoMark    = "ℹ "

	indentWidth = 2
)

var marks = [...]string{passMark, failMark, skipMark, warningMark, groupMark, infoMark}

// marked is a line that opens with one of the reporter's marks.
type marked struct {
	depth  int
	mark   string
	text   string
	number int // of its line, or of the first of a name that spans lines
}

func parseMarked(text string) (marked, bool) {
	rest := strings.TrimLeft(text, " ")
	if rest == "" || rest[0] < 0xe2 {
		return marked{}, false
	}
	for _, mark := range marks {
		if after, ok := strings.CutPrefix(rest, mark); ok {
			if mark != groupMark {
				after = strings.TrimRight(after, " ")
			}
			return marked{depth: (len(text) - len(rest)) / indentWidth, mark: mark, text: after}, true
		}
	}
	return marked{}, false
}

// parseGlued finds a line of the reporter after output that has no line ending.
//
//	loading...  ✔ starts empty (1.022684ms)
func parseGlued(text string) (marked, bool) {
	at := strings.IndexAny(text, "✔✖﹣⚠▶ℹ")
	if at < 0 {
		return marked{}, false
	}
	found, ok := parseMarked(text[len(strings.TrimRight(text[:at], " ")):])
	return found, ok && (found.mark == groupMark || found.mark == infoMark || strings.Contains(parseTitle(found).millis, "."))
}

// title is a result line. Nothing in it is escaped, and a reason replaces the word SKIP or TODO.
//
//	✔ starts empty (1.022684ms)
//	﹣ converts currency (0.13339ms) # no rate table
//	✖ refunds in full
type title struct {
	name      string
	millis    string // empty for a test that never started
	directive string
}

func parseTitle(line marked) title {
	text := line.text
	var found title
	for end := len(text); ; {
		at := strings.LastIndex(text[:end], " (")
		if at < 0 {
			break
		}
		end = at
		rest := strings.TrimLeft(text[at+2:], "0123456789.e-")
		millis := text[at+2 : len(text)-len(rest)]
		directive, directed := strings.CutPrefix(rest, "ms) # ")
		if millis == "" || !directed && rest != "ms)" {
			continue
		}
		if !directed {
			directive = ""
		}
		// A reason may end like a duration, but hardly with a fraction.
		if strings.Contains(millis, ".") {
			return title{text[:at], millis, directive}
		}
		if found.millis == "" {
			found = title{text[:at], millis, directive}
		}
	}
	if found.millis != "" {
		return found
	}
	name, directive, _ := strings.Cut(text, " # ")
	if line.mark == skipMark || line.mark == warningMark || directive == "TODO" {
		return title{name: name, directive: directive}
	}
	return title{name: text}
}

const expectedFailure = "EXPECTED FAILURE"

func (t title) test(mark string) *result.Test {
	test := &result.Test{Name: t.name, Status: result.Passed}
	if millis, err := strconv.ParseFloat(t.millis, 64); err == nil && 0 <= millis && millis < 1e12 {
		test.Took(time.Duration(millis * float64(time.Millisecond)))
	}
	switch {
	case mark == skipMark:
		test.Status = result.Skipped
	case mark == failMark && (t.directive == "" || t.directive == expectedFailure):
		test.Status = result.Failed
	case mark == warningMark || t.directive != "":
		test.Status = result.Pending
	}
	if reason := t.directive; reason != "" && reason != "SKIP" && reason != "TODO" && reason != expectedFailure {
		test.Edit().Message = reason
	}
	return test
}
