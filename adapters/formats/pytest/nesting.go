package pytest

import (
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Tests print sessions of their own, as those that use pytester do. A line that may open one
// puts a session on a stack, which reads and holds the lines from there on. It leaves in one of three ways:
//
//   - close: its summary comes. It was whole, and the session around it never sees its lines.
//   - unwind: the session around it goes on. It was cut, or no session, and its lines are handed back.
//   - abandon: the log ends.
//
// If the outer session never goes on, it was killed, and what seemed to be within it are the next runs.

const (
	maxNesting = 8       // sessions within sessions
	maxHeld    = 4 << 20 // bytes of the lines of one
)

type heldLine struct {
	lines.Line
	quoted bool // it is part of a whole session, and so nothing but text
}

func (p *consoleParser) top() *session { return p.open[len(p.open)-1] }

func (p *consoleParser) inRun(line lines.Line) {
	if before, banner, found := cutBanner(line.Text); found && !p.top().quotes(before) {
		if before != "" {
			p.give(lines.Line{Text: before, Number: line.Number})
		}
		p.atBanner(lines.Line{Text: banner, Number: line.Number})
		return
	}
	if stated, found := readSummary(line.Text); found {
		stated.span = result.At(line.Number)
		p.atSummary(stated, line)
		return
	}
	for p.outlivesTop(line.Text) {
		p.unwind()
	}
	if len(p.open) < maxNesting && p.top().showsQuietSession(line.Text, p.open[0].header) {
		p.openQuiet(line)
		return
	}
	p.give(line)
}

// outlivesTop reports whether the innermost session is over before this line, though it has no summary.
func (p *consoleParser) outlivesTop(text string) bool {
	if len(p.open) == 1 {
		return false
	}
	top, outer := p.top(), p.open[len(p.open)-2]
	diedAmongTests := top.running() && outer.sections.part != inProgress && partsReports(text)
	return diedAmongTests || top.quiet && top.heldBytes > maxHeld
}

// give has the innermost session read a line.
func (p *consoleParser) give(line lines.Line) {
	top := p.top()
	top.read(line)
	if len(p.open) > 1 && top.owns(line.Text) {
		top.held, top.heldBytes = nil, 0
		return
	}
	p.hold(heldLine{Line: line})
}

// quote adds a line of a whole session to the failure whose message it is part of.
func (p *consoleParser) quote(line lines.Line) {
	if sections := &p.top().sections; sections.open != nil {
		sections.quote(line)
		p.hold(heldLine{line, true})
	}
}

func (p *consoleParser) hold(line heldLine) {
	top := p.top()
	if len(p.open) == 1 || top.header && top.heldBytes > maxHeld {
		return
	}
	const overhead = 48
	top.held, top.heldBytes = append(top.held, line), top.heldBytes+len(line.Text)+overhead
}

func (p *consoleParser) push() *session {
	inner := &session{run: newRun(p.top().keep), printed: p.top().underRule}
	p.open = append(p.open, inner)
	return inner
}

// pop takes the innermost session off the stack, and tells whether it is certain to be a test's output.
func (p *consoleParser) pop() (inner *session, isOutput bool) {
	inner, p.open = p.top(), p.open[:len(p.open)-1]
	return inner, inner.printed || inner.temporaryName() != "" && inner.rootdir != p.top().rootdir
}

func (p *consoleParser) atBanner(banner lines.Line) {
	if len(p.open) == maxNesting && p.top().temporaryName() != "" {
		p.unwind()
	}
	if len(p.open) == maxNesting || p.mayBeOver() && p.top().running() {
		p.End()
		p.Line(banner)
		return
	}
	p.push().announce(banner.Text)
	p.hold(heldLine{Line: banner})
}

func (p *consoleParser) openQuiet(line lines.Line) {
	outer := p.top()
	inner := p.push()
	inner.quiet = true
	inner.mayBeOuter = outer.running() && !outer.sections.exposed && !outer.progress.midTest()
	if body, progress := cutMark(line.Text); progress != noMark {
		inner.before = lines.Line{Text: strings.TrimRight(body, testLetters), Number: line.Number}
	} else if onlyDots(body) {
		inner.progress.letters[passed] = len(body)
	}
	inner.line(lines.Line{Text: line.Text[len(inner.before.Text):], Number: line.Number})
	p.hold(heldLine{Line: line})
}

// atSummary gives a summary to the innermost session that it fits.
func (p *consoleParser) atSummary(stated summary, line lines.Line) {
	for stated.ruled && len(p.open) > 1 && p.top().quiet {
		p.unwind()
	}
	owner := p.ownerOf(stated)
	for owner != nil && p.top() != owner {
		p.unwind()
	}
	switch {
	case owner == nil:
		p.give(line)
	case len(p.open) > 1:
		p.hold(heldLine{Line: line})
		p.close(stated)
	default:
		p.summarise(stated)
	}
}

// ownerOf returns nil for a summary that a test printed alone.
func (p *consoleParser) ownerOf(stated summary) *session {
	top := p.top()
	top.progress.settle()
	if top.mayPrint(stated) && (len(p.open) == 1 || top.fits(stated, p.open[len(p.open)-2].running())) {
		return top
	}
	for depth := len(p.open) - 2; depth >= 0; depth-- {
		if outer := p.open[depth]; outer.mayPrint(stated) && outer.mayGoOnTo(stated.reports) {
			return outer
		}
	}
	if top.mayPrint(stated) && !top.sections.captured {
		return top
	}
	return nil
}

// close ends an inner session at its summary.
func (p *consoleParser) close(stated summary) {
	inner, isOutput := p.pop()
	outer := p.top()
	if inner.before.Text != "" {
		p.give(inner.before)
	}
	for _, line := range inner.held {
		p.quote(line.Line)
	}
	if !isOutput {
		inner.conclude(stated, inner.objection(stated))
	}
	// A run that captures output prints no session among its tests, and -qq prints no summary.
	wasLastRun := !isOutput && !outer.exposed() && (outer.running() || outer.mayBeOver())
	if wasLastRun && len(p.open) == 1 {
		p.End()
		return
	}
	outer.sections.exposed = true
	outer.progress.noisy = outer.progress.noisy || outer.running()
}

// unwind hands the lines of an inner session back to the session around it.
func (p *consoleParser) unwind() {
	inner, _ := p.pop()
	outer, held := p.top(), inner.held
	if inner.before.Text != "" && (len(held) == 0 || held[0].Number > inner.before.Number) {
		p.give(inner.before)
	}
	if inner.heldBytes > maxHeld && inner.header {
		outer.emit.Doubt(result.Damaged, held[0].Number, "a session that a test printed is too long to find its end")
	}
	// Its progress would be taken for that of the outer session, unless -v has a test under way.
	skipping := inner.header && outer.running() && !outer.progress.midTest()
	outer.sections.exposed = outer.sections.exposed || inner.header || inner.sections.exposed
	for _, line := range held {
		if skipping {
			title, _ := ruleTitle(line.Text, '=')
			stop, _ := ruleTitle(line.Text, '!')
			skipping = !isHeading(title) && !isStop(stop)
		}
		if line.quoted {
			p.quote(line.Line)
		} else if !skipping {
			p.give(line.Line)
		}
	}
	outer.later = append(outer.later, inner.later...)
}

// abandon ends an inner session at the end of the log.
func (p *consoleParser) abandon() {
	if top := p.top(); top.quiet && !top.printed {
		p.unwind()
		return
	}
	inner, isOutput := p.pop()
	if isOutput {
		p.top().later = append(p.top().later, inner.later...)
	} else {
		inner.stopShort()
	}
}

// summarise takes a summary for the outermost session.
func (p *consoleParser) summarise(stated summary) {
	outer := p.top()
	outer.progress.settle()
	objection := outer.objection(stated)
	switch {
	case outer.isPytesters():
		// Under -qs a run prints nothing before its tests do, so this was a session within it.
		unseen := &session{run: newRun(p.emit)}
		unseen.quiet, unseen.sections.exposed = true, true
		outer.emit = unseen.keep
		outer.emit.Doubt(result.CutShort, int(stated.span.First), "the test that ran this session has no result")
		outer.conclude(stated, objection)
		p.open[0] = unseen
	case objection != "" && outer.exposed():
		outer.disputed = &disputed{stated, outer.closing, objection}
		outer.closing = closing{}
	default:
		outer.conclude(stated, objection)
		*p = consoleParser{emit: p.emit}
	}
}
