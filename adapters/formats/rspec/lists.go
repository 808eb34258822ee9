package rspec

import (
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// entry is an example in the list of pending or of failed ones.
type entry struct {
	full   string
	detail *result.Detail
	rerun  string // the argument that runs it again
	span   result.Span

	outlined bool // the outline has it too
}

// list reads one numbered list.
//
//	Failures:
//
//	  1) Library with an overdue book charges a fine
//	     Failure/Error: expect(2 * 3).to eq(5)
type list struct {
	entries []entry
	indent  int // of the open entry's text, or 0
	text    lines.Text
	pending bool
	title   []string // the open entry's lines, until its text starts
}

// A description can have line breaks, but one that goes on for longer is something else.
const maxTitleLines = 10

// line reports whether the line belongs to the list.
func (l *list) line(line lines.Line) bool {
	text := line.Text
	if strings.HasPrefix(text, "  ") && len(text) > 2 && text[2] != ' ' {
		number := "  " + strconv.Itoa(len(l.entries)+1) + ") "
		if full, found := strings.CutPrefix(text+" ", number); found {
			l.close()
			l.entries, l.indent = append(l.entries, entry{full: strings.TrimSpace(full), span: result.At(line.Number)}), len(number)
			l.title = []string{strings.Clone(text[min(len(number), len(text)):])}
			return true
		}
	}
	spaces := len(text) - len(strings.TrimLeft(text, " "))
	if l.extendsTitle(text, spaces) && spaces < l.indent {
		return true
	}
	if l.indent == 0 || text != "" && spaces < l.indent {
		return text == ""
	}
	l.text.AddString(text[min(spaces, l.indent):])
	l.entries[len(l.entries)-1].span.Add(line)
	return true
}

// extendsTitle reports whether a line may be more of a description, which RSpec does not indent.
// The first line of the text proves it, by standing right under the title.
func (l *list) extendsTitle(text string, spaces int) bool {
	title := l.title
	l.title = nil
	switch {
	case title == nil || text == "" || opensRun(text):
	case spaces == l.indent:
		l.entries[len(l.entries)-1].full = strings.TrimSpace(strings.Join(title, "\n"))
		l.text.Reset()
	case len(title) < maxTitleLines:
		title = append(title, strings.Clone(text))
		l.title = title
	}
	return l.title != nil
}

func (l *list) close() {
	if l.indent == 0 {
		return
	}
	last, body := &l.entries[len(l.entries)-1], strings.TrimSpace(l.text.String())
	if l.pending {
		reason, _, _ := strings.Cut(body, "\n")
		last.detail = pendingReason(strings.TrimPrefix(reason, "# "))
	} else {
		last.detail = readBody(body)
		if strings.HasPrefix(body, "Expected pending '") {
			last.full = strings.TrimSuffix(last.full, " FIXED")
		}
	}
	l.indent, l.title = 0, nil
	l.text.Reset()
}

// rspec-core 3.12, which gives an id where a line holds several examples:
//
//	rspec ./spec/library_spec.rb:4 # Library charges a fine
//	rspec './spec/library_spec.rb[1:2:1]' # Library charges a fine
var rerunLine = regexp.MustCompile(`^rspec '?(.+?(?::\d+|\[[\d:]+\]))'? #(?: |$)`)

func (e *entry) apply(test *result.Test) {
	test.Detail = e.detail
	if test.Status == result.Failed || test.Span == (result.Span{}) {
		test.Span = e.span
	}
	if at := strings.LastIndexByte(e.rerun, '['); strings.HasSuffix(e.rerun, "]") {
		test.ID, test.File = e.rerun, e.rerun[:at]
	} else if at := strings.LastIndexByte(e.rerun, ':'); at > 0 {
		line, _ := strconv.ParseInt(e.rerun[at+1:], 10, 32)
		test.ID, test.File, test.Line = e.rerun, e.rerun[:at], int32(line)
	}
	test.File = strings.TrimPrefix(test.File, "./")
}
