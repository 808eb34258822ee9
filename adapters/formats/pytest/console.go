package pytest

import (
	"regexp"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const (
	sessionTitle   = "test session starts"
	listingTitle   = "short test summary info"
	internalPrefix = "INTERNALERROR>"
	conftestPrefix = "ImportError while loading conftest '"

	// maxNesting is how many sessions deep tests that run pytest are followed.
	maxNesting = 8
)

func sniffConsole(line lines.Line) format.Strength {
	if opensRun(line.Text) {
		return format.Strong
	}
	return format.None
}

// opensRun knows the lines that a run can begin with. Under -q it has no header, and a log may have lost its top.
func opensRun(text string) bool {
	if _, isSummary := readSummary(text); isSummary {
		return true
	}
	if title, found := ruleTitle(text, '='); found {
		return title == sessionTitle || title == listingTitle || title == "FAILURES"
	}
	if title, found := ruleTitle(text, '_'); found {
		_, isError := readErrorTitle(title)
		return isError
	}
	if title, found := ruleTitle(text, '!'); found {
		return isStop(title)
	}
	if strings.HasPrefix(text, internalPrefix) || strings.HasPrefix(text, conftestPrefix) || failsCoverage(text) {
		return true
	}
	if strings.HasPrefix(text, "[gw") {
		_, _, _, found := readWorkerLine(text)
		return found
	}
	if !strings.HasSuffix(text, "]") && !strings.Contains(text, ".py::") {
		return false
	}
	body, _ := cutMark(text)
	if _, rest, named := cutID(body); named {
		_, whole := readVerdict(rest)
		return whole
	}
	return opensLetters(text)
}

func opensLetters(text string) bool {
	body, progress := cutMark(text)
	_, _, isLetters := readLetters(body)
	return isLetters && progress >= partWay
}

// consoleParser finds where each run begins and ends. That is the hard part,
// since tests print summaries and whole sessions of their own.
type consoleParser struct {
	emit  result.Emit
	depth int
	run   *run // nil between runs

	orphans    closing    // lines of a short summary whose heading the log has lost
	conftest   lines.Text // the error of a conftest.py, after which pytest prints nothing
	conftestAt result.Span
	atCause    bool // its latest line was the exception
	disputed   *disputed

	// A session within a session is a test's output if the outer one goes
	// on. If not, the outer one was killed and the inner one counts.
	inner       *consoleParser
	innerEvents []result.Event
}

// disputed is a summary that disagrees with its run. It is the run's end only if no better one comes.
type disputed struct {
	stated    summary
	closing   closing
	line      int
	objection string
}

func (p *consoleParser) Idle() bool {
	return p.conftest.Empty() && (p.run == nil || p.inner == nil && p.run.mayBeOver() && p.run.progress.letters.failures() == 0)
}

func (p *consoleParser) Line(line lines.Line) {
	switch {
	case p.inner != nil:
		if p.inner.Line(line); p.inner.run == nil && p.inner.Idle() {
			p.inner = nil
		}
	case !p.conftest.Empty():
		p.inConftestError(line)
	case p.run == nil:
		p.betweenRuns(line)
	case p.run.mayBeOver() && opensLetters(line.Text):
		p.End()
		p.betweenRuns(line)
	default:
		p.inRun(line)
	}
}

func (p *consoleParser) betweenRuns(line lines.Line) {
	if strings.HasPrefix(line.Text, conftestPrefix) {
		p.conftest.Add(line)
		p.conftestAt.Add(line)
		return
	}
	if !opensRun(line.Text) {
		if !strings.Contains(line.Text, ".py") || !p.orphans.list(line.Text, result.At(line.Number)) {
			p.orphans = closing{}
		}
		return
	}
	p.run = newRun(p.emit)
	title, _ := ruleTitle(line.Text, '=')
	if _, isSummary := readSummary(line.Text); isSummary {
		p.run.closing, p.run.bare = p.orphans, true
	} else if strings.HasPrefix(line.Text, "_") {
		p.run.sections.heading(inErrors)
	}
	p.orphans = closing{}
	if p.run.header = title == sessionTitle; !p.run.header {
		p.inRun(line)
	}
}

func (p *consoleParser) inConftestError(line lines.Line) {
	if opensRun(line.Text) || !strings.HasPrefix(line.Text, "E ") && p.atCause {
		p.End()
		p.Line(line)
		return
	}
	p.conftest.Add(line)
	p.conftestAt.Add(line)
	p.atCause = strings.HasPrefix(line.Text, "E ")
}

func (p *consoleParser) inRun(line lines.Line) {
	run, text := p.run, line.Text
	run.at = result.Lines(line.Number, max(line.Number, run.wrappedTo))
	// A killed run leaves its last line open, and so does -v before a test's output.
	if at := strings.Index(text, "= "+sessionTitle+" ="); at >= 0 {
		glued := strings.TrimRight(text[:at], "=")
		if glued != "" && run.sections.part == inProgress {
			run.progress.line(glued, run.at)
		}
		line.Text = text[len(glued):]
		if _, isRule := ruleTitle(line.Text, '='); isRule {
			p.nextSession(line)
			return
		}
	}
	if stated, found := readSummary(text); found && (stated.ruled || !run.header) {
		p.summarise(stated, line.Number)
		return
	}
	if title, found := ruleTitle(text, '='); found && p.heading(title) {
		return
	}
	if title, found := ruleTitle(text, '!'); found && (isStop(title) || !run.exposed()) {
		run.sections.close()
		run.closing.stop(title, line.Number)
		return
	}
	if !run.sections.captured {
		run.closing.complain(text, run.at)
	}
	switch internal, isInternal := strings.CutPrefix(text, internalPrefix); {
	case isInternal && !run.sections.captured:
		run.internal.AddString(strings.TrimPrefix(internal, " "))
		run.internalAt = run.internalAt.Near(run.at)
	case run.closing.listing && run.closing.list(text, run.at):
	case run.sections.part != inProgress:
		run.sections.line(line)
	case !run.closing.listing && !run.closing.stopped:
		p.inProgress(line)
	}
}

func (p *consoleParser) heading(title string) bool {
	run := p.run
	next, isPart := partOf(title)
	if !isPart && title != listingTitle {
		return false
	}
	run.progress.settle()
	p.innerEvents = nil
	if isPart {
		run.sections.heading(next)
	} else {
		run.sections.close()
		run.closing.listed, run.closing.counts = nil, tally{}
	}
	run.closing.listing = !isPart
	return true
}

// platform linux -- Python 3.12.15, pytest-9.1.1, pluggy-1.7.0
var platformLine = regexp.MustCompile(`^platform \S+ -- Python (.*?), pytest-([^,]+),`)

func (p *consoleParser) inProgress(line lines.Line) {
	run, text := p.run, line.Text
	if run.header && !run.progress.collected.stated && len(run.tests) == 0 {
		if collected, found := readCollection(text); found {
			run.progress.collected = collected
			return
		}
		if rootdir, found := strings.CutPrefix(text, "rootdir: "); found {
			run.rootdir, _, _ = strings.Cut(rootdir, ", ")
		} else if match := platformLine.FindStringSubmatch(text); match != nil {
			run.python, run.version = match[1], match[2]
		}
	}
	run.progress.line(text, run.at)
}

func (p *consoleParser) summarise(stated summary, line int) {
	run := p.run
	run.progress.settle()
	stated.span = result.At(line)
	objection := run.objection(stated)
	if objection != "" && run.exposed() {
		p.disputed = &disputed{stated, run.closing, line, objection}
		run.closing = closing{}
		return
	}
	if objection != "" {
		p.emit.Doubt(result.TotalsDisagree, line, objection)
	}
	run.finish(&stated)
	*p = consoleParser{emit: p.emit, depth: p.depth}
}

func (p *consoleParser) nextSession(line lines.Line) {
	if !p.run.exposed() || p.run.mayBeOver() || p.depth == maxNesting {
		p.End()
		p.Line(line)
		return
	}
	p.inner = &consoleParser{depth: p.depth + 1, emit: func(event result.Event) {
		if event.Kind != result.TestStarted && event.Kind != result.TestPreviewed {
			event.Previewed = false
			p.innerEvents = append(p.innerEvents, event)
		}
	}}
	p.inner.Line(line)
}

func (p *consoleParser) End() {
	if p.inner != nil {
		p.inner.End()
	}
	switch {
	case !p.conftest.Empty():
		trace := plain(p.conftest.String())
		file, _, _ := strings.Cut(strings.TrimPrefix(trace, conftestPrefix), "'.")
		p.emit.At(p.conftestAt).Error(collectionError(file, causeOf(trace), trace))
		p.emit.End(result.Ending{Complete: true})
	case p.run == nil:
	case p.disputed != nil && len(p.run.closing.listed) == 0:
		p.emit.Doubt(result.TotalsDisagree, p.disputed.line, p.disputed.objection)
		p.run.closing = p.disputed.closing
		p.run.finish(&p.disputed.stated)
	default:
		if !p.run.header && p.run.progress.mark == allDone {
			p.emit.Doubt(result.CutShort, 0, "the run has no summary: it was cut short, or pytest ran with -qq, which prints none")
		}
		p.run.finish(nil)
	}
	for _, event := range p.innerEvents {
		p.emit(event)
	}
	*p = consoleParser{emit: p.emit, depth: p.depth}
}
