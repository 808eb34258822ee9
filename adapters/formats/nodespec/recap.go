package nodespec

import (
	"cmp"
	"strings"

	"runparity/adapters/formats/nodetest"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// recap is the list after the summary, which repeats each failure with its error.
//
//	✖ failing tests:
//
//	test at test/payment.test.mjs:3:1
//	✖ waits for the bank (42.073924ms)
//	  'test timed out after 40ms'
type recap struct {
	expected  map[title][]int // the entries that it may repeat
	crashes   map[*result.Test]nodetest.Failure
	location  string // of the entry that comes next
	locatedAt result.Span
	entries   int
}

func (r *recap) expect(failed title, entry int) {
	if r.expected == nil {
		r.expected = map[title][]int{}
	}
	r.expected[failed] = append(r.expected[failed], entry)
}

func (r *recap) crashed(file *result.Test, crash nodetest.Failure) {
	if r.crashes == nil {
		r.crashes = map[*result.Test]nodetest.Failure{}
	}
	r.crashes[file] = crash
}

func (r *recap) locate(text string, line int) bool {
	location, found := strings.CutPrefix(text, "test at ")
	if found {
		r.location, r.locatedAt = strings.TrimRight(location, " "), result.At(line)
	}
	return found
}

// recapEntry reports whether a line belongs to the recap, and not to the next run.
func (p *parser) recapEntry(line marked) bool {
	title := parseTitle(line)
	repeated := p.recap.expected[title]
	located := p.recap.location != ""
	at := len(p.entries)
	heading := result.Lines(line.number, p.line).With(p.recap.locatedAt)
	switch {
	case line.depth > 0 || line.mark == groupMark || line.mark == passMark:
		return false
	case len(repeated) > 0:
		at = repeated[0]
		if p.recap.expected[title] = repeated[1:]; len(repeated) == 1 {
			delete(p.recap.expected, title)
		}
		if p.entries[at].dropped {
			p.broken = brokenTitle{line, 1}
			return true
		}
	case !located && p.recap.entries > 0:
		return false
	case line.mark == skipMark:
		// It called skip and then threw, and is counted as skipped.
		p.recap.location = ""
		p.body.open(nowhere, 1, heading)
		return true
	case title.millis == "" && p.opened:
		p.broken = brokenTitle{line, 1}
		return true
	default:
		// The start of the log is missing.
		p.entries, p.opened = append(p.entries, entry{test: title.test(line.mark), timed: true}), true
	}
	entry := &p.entries[at]
	entry.test.Span = cmp.Or(entry.test.Span, heading)
	entry.recapped = true
	entry.test.File, entry.test.Line = nodetest.Location(p.recap.location)
	p.recap.location = ""
	p.recap.entries++
	p.body.open(at, 1, heading)
	p.body.unused = entry.test.Status != result.Failed
	return true
}

const nowhere = -1

// body is the error below a result: in the recap, and on Node 20 also among the results.
type body struct {
	active   bool
	entry    int
	margin   int
	text     lines.Text
	span     result.Span // from the result's line on
	last     string      // its last line that is not blank
	blanks   int         // since that line
	returned bool
	unused   bool // the error of a todo, which no report shows
}

func (b *body) open(entry, depth int, heading result.Span) {
	b.active, b.entry, b.margin, b.last, b.returned = true, entry, depth*indentWidth, "", false
	b.unused, b.span = entry == nowhere, heading
	b.text.Reset()
}

func (b *body) takes(line lines.Line) bool {
	if !b.active {
		return false
	}
	indent := len(line.Text) - len(strings.TrimLeft(line.Text, " "))
	blank := indent == len(line.Text)
	if !b.returned {
		// What is indented well below the frames is another program's, such as Mocha's results.
		// A run can be green after a todo's error, so that one gives way sooner.
		apart := b.blanks >= 2 || b.unused && indent == b.margin && line.Text[indent:] != "}"
		if !blank && (indent < b.margin || apart && strings.HasPrefix(b.last, "    at ")) {
			return false
		}
		// No error opens with a mark, so the line above was a test's output.
		if _, isMarked := parseMarked(line.Text); isMarked && b.last == "" {
			return false
		}
		line.Text = line.Text[min(b.margin, indent):]
	}
	if b.blanks++; !blank {
		b.last, b.blanks = line.Text, 0
	}
	if b.returned = line.Return; b.last != "" {
		b.text.Add(line)
		b.span.Add(line)
	}
	return true
}

func (b *body) inMessage() bool {
	if !b.active {
		return false
	}
	if b.last == "" {
		return true
	}
	closes := strings.HasPrefix(b.last, "    at ") || strings.IndexByte("}]'\"`", b.last[len(b.last)-1]) >= 0 && b.last[0] != ' '
	return !closes
}

func (p *parser) closeBody() {
	if !p.body.active {
		return
	}
	p.body.active = false
	if p.body.last == "" || p.body.entry == nowhere {
		return
	}
	entry := &p.entries[p.body.entry]
	failure := nodetest.ParseError(strings.Split(p.body.text.String(), "\n"))
	entry.weigh(failure.Frames)
	if crash, ok := p.recap.crashes[entry.test]; ok && failure.Message == nodetest.FileFailed {
		failure = crash
	}
	if entry.test.Status == result.Failed {
		shape := failure.Shape()
		shape.Message, shape.Expected, shape.Actual = strings.Clone(shape.Message), strings.Clone(shape.Expected), strings.Clone(shape.Actual)
		entry.test.Edit().Shape = shape
		entry.test.Span = cmp.Or(failure.Span, p.body.span).With(entry.test.Span)
	}
}
