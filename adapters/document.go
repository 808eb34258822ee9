package adapters

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/xmlscan"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// documentParser lets a format that pulls from a reader be pushed lines, by
// running it as a coroutine. No document is ever held whole.
type documentParser struct {
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	text   string // of the current line, not yet read
	ending string
	number int
	done   bool
}

func newDocumentParser(chosen format.Format, emit result.Emit) *documentParser {
	p := &documentParser{}
	p.resume, p.stop = iter.Pull(func(yield func(struct{}) bool) {
		p.yield = yield
		err := chosen.Decode(p, emit)
		p.done = true
		if err == nil {
			return
		}
		// The rest of a damaged line is part of the damage.
		p.text = ""
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			emit.Doubt(result.CutShort, p.number, fmt.Sprintf("the %s document stops here, before its end", chosen.Name))
		} else {
			emit.Doubt(result.Damaged, p.number, fmt.Sprintf("damaged %s document: %v", chosen.Name, err))
		}
	})
	return p
}

func (p *documentParser) Line(line lines.Line) {
	p.text, p.ending, p.number = line.Text, line.Ending(), line.Number
	p.resume()
}

func (p *documentParser) Idle() bool { return p.done }

func (p *documentParser) End() { p.stop() }

// Read gives at most the rest of one line, and waits for the next if nothing is left.
func (p *documentParser) Read(buffer []byte) (int, error) {
	for p.text == "" && p.ending == "" {
		if !p.yield(struct{}{}) {
			return 0, io.EOF
		}
	}
	n := copy(buffer, p.text)
	p.text = p.text[n:]
	if p.text == "" {
		ended := copy(buffer[n:], p.ending)
		n, p.ending = n+ended, p.ending[ended:]
	}
	return n, nil
}

// LineBefore needs no count, since a reader asks for the next line only when it has used up this one.
func (p *documentParser) LineBefore([]byte) int { return p.number }

func (p *documentParser) Unread(rest []byte) {
	p.text = strings.TrimSuffix(string(rest), "\n") + p.text
}

// gluedDocument returns where in the line a document opens after other output, or 0.
// A test that prints no line feed leaves its last words before the runner's report.
func (d *detector) gluedDocument(text string) int {
	at := documentStart(text)
	if at <= 0 || strings.TrimSpace(text[:at]) == "" {
		return 0
	}
	// After one of these, the document is a value in somebody's message.
	if before := strings.TrimRight(text[:at], " "); strings.ContainsAny(before[len(before)-1:], "\"'`:=,([") {
		return 0
	}
	// A report of many lines is told by its next line: see opensDocument.
	holds := func(tag string) bool { return strings.Contains(text[at:], tag) }
	goesOnBelow := text[at] == '<' && !slices.ContainsFunc(resultTags, holds)
	if goesOnBelow || d.sniffDocuments(lines.Line{Text: text[at:]}) == 0 {
		return 0
	}
	return at
}

var (
	documentOpenings = [...]string{
		`{"`, "<?xml ", "<testsuite", "<test-run ", "<test-results ", "<assemblies", "<TestRun ",
	}
	resultTags = []string{"<testcase", "<test-case ", "<test ", "<error ", "<Counters "}
)

// documentStart returns the first place where JSON or XML could open, or -1.
func documentStart(text string) int {
	first := -1
	for _, opening := range documentOpenings {
		if at := strings.Index(text, opening); at >= 0 {
			first, text = at, text[:at]
		}
	}
	return first
}

// gluedOpening returns the end of a line, if that may be the first line of a document.
func gluedOpening(text string) (opening string, ok bool) {
	switch {
	case strings.HasSuffix(text, "{"):
		// Within JSON, only a member's name and punctuation stand before a brace.
		before := strings.TrimRight(text, " \t{}[],")
		return "{", before != "" && !strings.HasSuffix(before, `":`)
	case strings.HasPrefix(lines.Unindented(text), "<?xml ") && xmlscan.FirstTag(text) == "":
		// Only the root tells the format, which must still learn the declared encoding.
		return text, true
	case strings.HasSuffix(text, ">") && !strings.Contains(text, "</testsuite"):
		if at := documentStart(text); at > 0 && text[at] == '<' && strings.TrimSpace(text[:at]) != "" {
			return text[at:], true
		}
	}
	return "", false
}
