package nextest

import (
	"regexp"

	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// nextest gives the time of a status line in no other unit: "PASS [   0.028s] (1/5) orchard tests::picks"
var inSeconds = regexp.MustCompile(`\ds\] `)

func sniffConsole(line lines.Line) format.Strength {
	if _, sums := readSummary(line.Text); sums || isRunID(line.Text) || isStarting(line.Text) {
		return format.Strong
	}
	// These may follow the summary. Where no console came first, JSON is earlier on the ladder.
	if isEvent(line.Text) && line.Text[1] != ' ' {
		return format.Strong
	}
	if status, found := readStatusLine(line.Text); found && status.timed && inSeconds.MatchString(line.Text) {
		return format.Weak
	}
	return format.None
}

type consoleParser struct {
	emit result.Emit
	run  *consoleRun // stays after its summary, which a recap of the tests follows
}

func (p *consoleParser) Idle() bool { return p.run == nil || p.run.idle() }

func (p *consoleParser) End() {
	if p.run != nil {
		p.run.end()
		p.run = nil
	}
}

func (p *consoleParser) Line(line lines.Line) {
	text := line.Text
	_, sums := readSummary(text)
	switch {
	case isRunID(text):
		p.begin(identified)
	case isStarting(text) && p.run != nil && p.run.stage == identified:
		p.run.stage = running
	case isStarting(text):
		p.begin(running)
	case p.run == nil && !isEvent(text) && sniffConsole(line) != format.None, sums && p.run.stage >= inRecap:
		p.begin(headless)
		fallthrough
	case p.run != nil:
		p.run.line(line)
	}
}

func (p *consoleParser) begin(at stage) {
	p.End()
	p.run = newConsoleRun(p.emit, at)
}
