package adapters

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"runparity/adapters/format"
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
			emit.Doubt(p.number, fmt.Sprintf("the %s document stops here, before its end", chosen.Name))
		} else {
			emit.Doubt(p.number, fmt.Sprintf("damaged %s document: %v", chosen.Name, err))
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

func (p *documentParser) rest() string { return p.text }

// fill waits for unread text, and reports whether any came.
func (p *documentParser) fill() bool {
	for p.text == "" {
		if p.ending != "" {
			p.text, p.ending = p.ending, ""
		} else if !p.yield(struct{}{}) {
			return false
		}
	}
	return true
}

func (p *documentParser) Read(buffer []byte) (int, error) {
	if !p.fill() {
		return 0, io.EOF
	}
	n := copy(buffer, p.text)
	p.text = p.text[n:]
	if p.text == "" {
		ended := copy(buffer[n:], p.ending)
		n, p.ending = n+ended, p.ending[ended:]
	}
	return n, nil
}

func (p *documentParser) ReadByte() (byte, error) {
	if !p.fill() {
		return 0, io.EOF
	}
	next := p.text[0]
	p.text = p.text[1:]
	return next, nil
}

func (p *documentParser) Unread(rest []byte) {
	if n := len(rest); n > 0 && rest[n-1] == '\n' {
		rest = rest[:n-1]
	}
	p.text = string(rest) + p.text
}
