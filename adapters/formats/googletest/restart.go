package googletest

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// How far to look for the open test's result past a header.
const (
	maxHeldLines = 4096
	maxHeldBytes = 4 << 20
)

// withRestarts tells a test that runs another binary from one that died before the next binary began.
// Both show a header inside a test, and only the first goes on to that test's result.
func withRestarts(plain format.Format) format.Format {
	wrapped := plain
	wrapped.New = func(emit result.Emit) format.Parser {
		p := &restarts{}
		p.Parser = plain.New(func(event result.Event) {
			if event.Kind == result.TestStarted {
				p.open = event.Test
			}
			emit(event)
		})
		return p
	}
	return wrapped
}

type restarts struct {
	format.Parser
	open  *result.Test // the last to start, until its run ends
	held  []lines.Line // from the header on
	bytes int
}

func (p *restarts) MidRun() bool {
	parser, is := p.Parser.(format.Interruptible)
	return is && parser.MidRun()
}

func (p *restarts) opensInTest(text string) bool {
	return p.open != nil && p.open.Status == result.Other && header.Matches(text)
}

func (p *restarts) Line(line lines.Line) {
	if p.held == nil && !p.opensInTest(line.Text) {
		p.Parser.Line(line)
		return
	}
	p.held, p.bytes = append(p.held, line), p.bytes+len(line.Text)
	started, ended := run.Find(line.Text), outcome.Find(line.Text)
	startsAgain := started != nil && started[1]+"."+started[2] == p.open.ID
	switch {
	case ended != nil && ended[2]+"."+ended[3] == p.open.ID:
		p.release(false)
	case startsAgain, len(p.held) > maxHeldLines, p.bytes > maxHeldBytes:
		p.release(true)
	}
}

// release reads the held lines. None is held a second time.
func (p *restarts) release(died bool) {
	for _, line := range p.held {
		if died && p.opensInTest(line.Text) {
			p.open = nil
			p.Parser.End()
		}
		p.Parser.Line(line)
	}
	p.held, p.bytes = nil, 0
}

func (p *restarts) End() {
	p.release(true)
	p.open = nil
	p.Parser.End()
}
