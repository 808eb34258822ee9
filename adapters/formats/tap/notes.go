package tap

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/formats/nodetest"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// notes is a block of comments that explains a failure.
type notes struct {
	open   bool
	indent int
	text   lines.Text
	span   result.Span
	perl   bool // it opens with Test::More's "Failed test"
	stray  bool // it is not about the last point
}

// Some producers make a comment of only the first line of a message.
func (n *notes) takesRawText() bool { return n.open && !n.perl }

// note reports whether a comment explains a failure.
func (p *parser) note(indent int, comment string) bool {
	name, perl := parsePerlFailure(comment)
	failing := p.state == afterPoint && !p.last.ok && !p.last.explained
	switch {
	case p.node:
		return false
	case perl:
		p.closeNotes()
		mine := failing && !p.last.explained && indent == p.last.indent && name == firstLine(p.last.test.Name)
		p.notes = notes{open: true, indent: indent, perl: true, stray: !mine}
	case strings.HasPrefix(comment, "Looks like you"), strings.HasPrefix(comment, "Tests were run but no plan"):
		p.closeNotes()
		return true
	case p.notes.open && indent >= p.notes.indent && (p.notes.perl || !isSummary(comment)):
	case failing && !p.notes.open && indent >= p.last.indent && !isSummary(comment):
		p.notes = notes{open: true, indent: indent}
	default:
		p.closeNotes()
		return false
	}
	p.notes.text.AddString(comment)
	p.notes.span.Add(lines.Line{Text: comment, Number: p.line})
	return true
}

// rawNote takes text that is no TAP, if it explains a failure. Mocha indents it, with no # and no YAML.
func (p *parser) rawNote(indent int, line lines.Line) {
	below := p.state == afterPoint && !p.last.ok && !p.last.explained && indent > p.last.indent && !p.node
	if below && !p.notes.open {
		p.notes = notes{open: true, indent: indent}
	}
	if p.notes.takesRawText() && (below || !p.finished()) {
		p.notes.text.Add(line)
		p.notes.span.Add(line)
	}
}

func isSummary(comment string) bool {
	_, _, ok := nodetest.ParseCounter(comment)
	return ok
}

func (p *parser) closeNotes() {
	if !p.notes.open {
		return
	}
	block := p.notes
	p.notes = notes{}
	rows := strings.Split(block.text.String(), "\n")
	switch {
	case block.stray:
		p.strays.add(rows, block.span, block.indent == 0)
	case block.perl:
		p.last.explained = true
		if p.last.test.Status == result.Failed {
			readPerlFailure(p.last.test, rows, block.span.Near(p.last.test.Span))
		}
	default:
		p.readComments(rows, block.span)
	}
}

func (p *parser) readComments(rows []string, block result.Span) {
	test := p.last.test
	p.readBatsLocation(rows)
	if test.Status == result.Failed {
		detail := test.Edit()
		detail.Message = strings.TrimSpace(detail.Message + "\n" + dedent(rows))
		test.Span = block.Near(test.Span)
	}
}

func firstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}

// Test::More 1.302:
//
//	#   Failed test 'labels the town'
//	#   at t/atlas.t line 6.
//	#          got: 'Ashby'
//	#     expected: 'Ashbury'
//
//	#   Failed (TODO) test at t/mail.t line 11.
func parsePerlFailure(comment string) (name string, ok bool) {
	text := strings.TrimLeft(comment, " ")
	rest, ok := strings.CutPrefix(text, "Failed test ")
	if !ok {
		if rest, ok = strings.CutPrefix(text, "Failed (TODO) test "); !ok {
			return "", false
		}
	}
	if name, named := strings.CutPrefix(rest, "'"); named {
		return strings.TrimRight(strings.TrimSuffix(name, "'"), " "), true
	}
	return "", strings.HasPrefix(rest, "at ")
}

var (
	perlLocation = regexp.MustCompile(`^ *(?:Failed test )?(at (.+) line (\d+)\.)$`)
	perlValues   = [...]*regexp.Regexp{
		regexp.MustCompile(`(?ms)^ *got: (.*?)\n *expected: ('.*?'|[^\n]*)$`),
		regexp.MustCompile(`(?ms)^ *\$got\S*(?: [^=\n]*)? = (.*?)\n *\$expected\S*(?: [^=\n]*)? = ('.*?'|[^\n]*)$`),
	}
)

func readPerlFailure(test *result.Test, rows []string, block result.Span) {
	test.Span = block.With(test.Span)
	detail := test.Edit()
	detail.Message = "Failed test"
	body := rows[1:]
	for at, row := range rows {
		if match := perlLocation.FindStringSubmatch(row); match != nil {
			line, _ := strconv.ParseInt(match[3], 10, 32)
			locate(test, match[2], int32(line))
			detail.Trace, body = match[1], rows[at+1:]
			break
		}
	}
	detail.Message = cmp.Or(strings.Trim(dedent(body), "\n"), detail.Message)
	for _, pattern := range perlValues {
		if match := pattern.FindStringSubmatch(strings.Join(body, "\n")); match != nil {
			detail.Actual, detail.Expected = unquotePerl(match[1]), unquotePerl(match[2])
			return
		}
	}
}

func unquotePerl(value string) string {
	if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return value[1 : len(value)-1]
	}
	return value
}
