package gotest

import (
	"strings"

	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// How far to look for a running test's outcome past a line that should not come before it.
const (
	maxSuspectLines = 4096
	maxSuspectBytes = 4 << 20
)

// textParser reads one package at a time, and holds its tests until the line that names it.
type textParser struct {
	run  run
	line int // that is being read, which may be a suspect one
	textPackage

	// suspect starts at a line that a running test either printed or did not live to see.
	suspect      []lines.Line
	suspectBytes int
	rereading    bool
}

type textPackage struct {
	pkg      testPackage
	finished []*result.Test
	active   int            // top-level tests that run and are not paused
	current  *runningTest   // whose output comes next
	told     []*runningTest // the last outcome and its parents, whose text may follow
	trailing bool           // all output belongs to told[0]
	verbose  bool
	benches  bool   // the benchmarks have begun
	lastWord string // PASS or FAIL

	// In what NewDisplay writes, no line starts a test, and what it logged stands above its outcome.
	logsLead bool
	logged   result.Span // since the last outcome
}

func (p *textParser) Idle() bool {
	return len(p.suspect) == 0 && (p.pkg.closed || !p.begun())
}

// ReportsExit knows go test's line about a package, which follows the exit code of its binary.
func (p *textParser) ReportsExit(line lines.Line) bool {
	_, isTrailer := readTrailer(line.Text)
	return isTrailer && p.pkg.closed
}

func (p *textParser) begun() bool { return len(p.finished)+len(p.pkg.running) > 0 }

func (p *textParser) End() {
	p.reread()
	p.endUnnamed()
	p.run.end(true)
}

func (p *textParser) Line(line lines.Line) {
	text := line.Text
	p.line = line.Number
	if printed, own, framed := strings.Cut(text, frameMark); framed {
		if printed != "" {
			p.take(printed)
		}
		text = own
	}
	p.take(text)
}

func (p *textParser) take(text string) {
	if len(p.suspect) > 0 {
		p.doubt(text)
	} else {
		p.read(text)
	}
}

func (p *textParser) read(text string) {
	if news, ok := readUpdate(text); ok && p.update(news, text) {
		return
	}
	if told, ok := readOutcome(text); ok && p.outcome(told) {
		return
	}
	if ending, ok := readTrailer(text); ok {
		if !p.suspects(text) {
			p.endPackage(ending)
		}
		return
	}
	switch word := strings.TrimRight(text, " \t"); {
	case (word == "PASS" || word == "FAIL") && p.active == 0:
		p.closeTold(0)
		p.pkg.closed, p.lastWord, p.current = true, word, nil
	case p.benches && p.active == 0 && isBenchmark(word) && !strings.ContainsAny(word, " \t"):
		// Under -v=test2json a RUN line has started it already.
		if p.pkg.running[word] == nil {
			p.start(word)
		}
	default:
		p.benches = p.benches || strings.HasPrefix(text, "goarch: ")
		p.output(text)
	}
}

func isTopLevel(name string) bool { return strings.IndexByte(name, '/') < 0 && !isBenchmark(name) }

func (p *textParser) update(news update, text string) bool {
	if strings.HasPrefix(news.before, indent) {
		return false
	}
	running := p.pkg.running[news.name]
	if news.verb == runs && isTopLevel(news.name) && p.suspects(text) {
		return true
	}
	if news.verb != runs && news.name != "" && running == nil || news.verb == runs && news.before != "" && !isTestName(news.name) {
		return false
	}
	if news.before != "" {
		p.output(news.before)
	}
	p.closeTold(0)
	if running != nil && news.verb != runs {
		running.test.Span = result.At(p.line).With(running.test.Span)
	}
	switch p.current = running; news.verb {
	case runs:
		again := running != nil && !running.waitsAlone()
		if again || isTopLevel(news.name) && p.active > 0 || p.pkg.closed {
			p.endUnnamed()
		}
		p.start(news.name)
	case pauses, continues:
		p.setPaused(running, news.verb == pauses)
	}
	return true
}

// begin forgets the text before a package's first test, which may be any part of a log.
func (p *textParser) begin() {
	if !p.begun() {
		p.pkg.output.Reset()
		p.pkg.span, p.pkg.crashed = result.Span{}, false
		p.run.builds.endBlock()
	}
}

func (p *textParser) start(name string) {
	p.closeTold(0)
	p.begin()
	p.current, p.verbose = p.pkg.start(name, p.line), true
	if isTopLevel(name) {
		p.active++
	}
	p.run.emit.Start(p.current.test)
}

func (p *textParser) setPaused(running *runningTest, paused bool) {
	if running.paused != paused && isTopLevel(running.test.Name) {
		if p.active++; paused {
			p.active -= 2
		}
	}
	running.paused = paused
}

func (p *textParser) outcome(told outcome) bool {
	depth, glued := len(told.before)/len(indent), strings.TrimLeft(told.before, " ") != ""
	running := p.pkg.find(told.name)
	if glued {
		depth = 0
	}
	orphan := depth > 0 && (depth > len(p.told) || !strings.HasPrefix(told.name, p.told[depth-1].test.Name+"/"))
	switch {
	case glued && strings.HasPrefix(told.before, indent), orphan && (running == nil || depth > 1):
		return false // quoted in what a test logged
	case running != nil:
		p.setPaused(running, true)
	case depth == 0 && (p.active > 0 || !isTestName(told.name)):
		return false
	case p.pkg.closed:
		p.endUnnamed()
	}
	if glued {
		p.output(told.before)
	}
	p.closeTold(depth)
	first := !p.begun()
	p.begin()
	stopped := p.pkg.stop(told.name, told.status)
	stopped.test.Span = result.At(p.line).With(stopped.test.Span)
	p.logsLead = p.logsLead || first && int(p.logged.Last) == p.line-1 && p.logged.Last > 0
	if p.logsLead {
		stopped.test.Span, p.logged = stopped.test.Span.With(p.logged), result.Span{}
	}
	if told.timed {
		stopped.test.Took(told.took)
	}
	if p.current == stopped {
		p.current = nil
	}
	p.told, p.finished = append(p.told, stopped), append(p.finished, stopped.test)
	p.run.emit.Preview(stopped.test)
	return true
}

// closeTold describes the tests of an outcome's depth and deeper, whose text has ended.
func (p *textParser) closeTold(depth int) {
	p.trailing = false
	for len(p.told) > depth {
		p.told[len(p.told)-1].describe()
		p.told = p.told[:len(p.told)-1]
	}
}

// output gives a line to its test. Without -v, what a test logged follows its
// outcome, one level deeper. A panic and an example's text follow it unindented.
func (p *textParser) output(text string) {
	depth := min(len(p.told), (len(text)-len(strings.TrimLeft(text, " ")))/len(indent))
	if !p.verbose && (p.logsLead || !p.begun()) {
		p.noteLogged(text)
	}
	switch {
	case p.trailing || p.beginsToTrail(text):
		p.trailing = true
		p.write(p.told[0], text)
	case depth > 0 && (p.current == nil || !p.verbose):
		p.write(p.told[depth-1], text[(depth-1)*len(indent):])
	case p.current != nil:
		p.write(p.current, text)
	default:
		p.run.builds.line(text, p.line)
		p.pkg.write(text+"\n", p.line)
	}
}

func (p *textParser) write(to *runningTest, text string) {
	if p.logsLead && !p.trailing {
		to.write(text+"\n", result.Span{})
	} else {
		to.write(text+"\n", result.At(p.line).With(to.test.Span))
	}
}

func (p *textParser) noteLogged(text string) {
	goesOn := int(p.logged.Last) == p.line-1 && p.logged.Last > 0
	if at, _, _ := logStart(text); goesOn || at == len(indent) {
		p.logged = result.At(p.line).With(p.logged)
	}
}

// beginsToTrail reports whether text opens what a failed test prints after its outcome.
// Without -v a panic may be a later test's, unless package testing has recovered it.
func (p *textParser) beginsToTrail(text string) bool {
	if len(p.told) == 0 || p.told[0].test.Status != result.Failed {
		return false
	}
	return text == "got:" && strings.HasPrefix(p.told[0].test.Name, "Example") ||
		isCrash(text) && (p.verbose || strings.Contains(text, " [recovered"))
}

// suspects starts to hold lines if a test is running.
func (p *textParser) suspects(text string) bool {
	if p.active == 0 || p.rereading {
		return false
	}
	p.doubt(text)
	return true
}

// doubt holds a line. If a running test goes on to finish, the held lines were its output.
func (p *textParser) doubt(text string) {
	if told, ok := readOutcome(text); ok && p.pkg.running[told.name] != nil && !strings.HasPrefix(told.before, indent) {
		p.replay(p.suspect, p.output)
		p.suspect, p.suspectBytes = nil, 0
		p.read(text)
		return
	}
	p.suspect, p.suspectBytes = append(p.suspect, lines.Line{Text: text, Number: p.line}), p.suspectBytes+len(text)
	news, ok := readUpdate(text)
	if ok && news.verb == runs && p.pkg.running[news.name] != nil || len(p.suspect) > maxSuspectLines || p.suspectBytes > maxSuspectBytes {
		p.reread()
	}
}

// reread takes the held lines for what they seem. None is held a second time.
func (p *textParser) reread() {
	suspect := p.suspect
	p.suspect, p.suspectBytes, p.rereading = nil, 0, true
	p.replay(suspect, p.read)
	p.rereading = false
}

func (p *textParser) replay(held []lines.Line, read func(text string)) {
	latest := p.line
	for _, line := range held {
		p.line = line.Number
		read(line.Text)
	}
	p.line = latest
}

func (p *textParser) endPackage(ending trailer) {
	if p.run.packages[ending.pkg] {
		p.run.end(true)
	}
	p.pkg.setName(ending.pkg)
	p.pkg.trailer = ending
	p.run.quiet = p.run.quiet || !p.verbose && !ending.empty
	p.handOver()
	p.run.endPackage(&p.pkg, ending.failed, "", p.line)
	p.run.builds.endBlock()
	p.textPackage = textPackage{}
}

// endUnnamed ends what no line named a package for: a test binary run by hand,
// output that was cut, or the FAIL with which go test itself ends.
func (p *textParser) endUnnamed() {
	switch {
	case p.begun():
		byHand := p.pkg.closed && !p.run.open
		p.run.quiet = p.run.quiet || !p.verbose
		p.handOver()
		p.run.endPackage(&p.pkg, p.lastWord == "FAIL", "", p.line)
		p.run.end(byHand)
	case p.lastWord == "FAIL" && p.run.open:
		p.run.endPackage(&p.pkg, !p.run.failed, "", p.line)
		p.run.end(true)
	}
	p.textPackage = textPackage{}
}

func (p *textParser) handOver() {
	p.closeTold(0)
	for _, test := range append(p.finished, p.pkg.leftOver()...) {
		test.Suite = p.pkg.suite
		p.run.emit.Test(test)
	}
}
