package pytest

import (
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

func onlyLetters(text string) bool { return text != "" && strings.Trim(text, testLetters) == "" }

// cutBanner finds the line that opens a session. A killed run leaves its last line open, and so does a test under way.
//
//	tests/test_plugin.py .============================= test session starts ==============================
func cutBanner(text string) (before, banner string, found bool) {
	at := strings.Index(text, "= "+sessionTitle+" =")
	if at < 0 {
		return "", "", false
	}
	before = strings.TrimRight(text[:at], "=")
	banner = text[len(before):]
	_, found = ruleTitle(banner, '=')
	return before, banner, found
}

// consoleParser finds where each run begins and ends. That is the hard part,
// since tests print summaries and whole sessions of their own: see nesting.go.
type consoleParser struct {
	emit result.Emit
	open []*session // the run, and then the sessions within it; empty between runs

	orphans      closing    // lines of a short summary whose heading the log has lost
	afterLetters bool       // the last line was progress that opened no run, as under -qs
	conftest     lines.Text // the error of a conftest.py, after which pytest prints nothing
	conftestAt   result.Span
	atCause      bool // its latest line was the exception
}

func (p *consoleParser) Idle() bool {
	if len(p.open) == 0 {
		return p.conftest.Empty() || p.atCause
	}
	return p.mayBeOver() && p.open[0].progress.letters.failures() == 0
}

func (p *consoleParser) mayBeOver() bool { return len(p.open) == 1 && p.open[0].mayBeOver() }

func (p *consoleParser) Line(line lines.Line) {
	switch {
	case !p.conftest.Empty():
		p.inConftestError(line)
	case len(p.open) == 0:
		p.betweenRuns(line)
	case p.mayBeOver() && opensLetters(line.Text):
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
	if before, banner, found := cutBanner(line.Text); found && (before == "" || onlyLetters(before)) {
		p.open = []*session{{run: newRun(p.emit), afterLetters: p.afterLetters || before != ""}}
		p.open[0].announce(banner)
		return
	}
	if !opensRun(line.Text) {
		p.afterLetters = onlyLetters(line.Text)
		if !strings.Contains(line.Text, ".py") || !p.orphans.list(line.Text, result.At(line.Number)) {
			p.orphans = closing{}
		}
		return
	}
	opened := newRun(p.emit)
	if _, isSummary := readSummary(line.Text); isSummary {
		opened.closing, opened.bare = p.orphans, true
	} else if strings.HasPrefix(line.Text, "_") {
		opened.sections.heading(inErrors)
	}
	p.open = []*session{{run: opened}}
	p.inRun(line)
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

func (p *consoleParser) End() {
	if !p.conftest.Empty() {
		trace := plain(p.conftest.String())
		file, _, _ := strings.Cut(strings.TrimPrefix(trace, conftestPrefix), "'.")
		p.emit.At(p.conftestAt).Error(collectionError(file, causeOf(trace), trace))
		p.emit.End(result.Ending{Complete: true})
	}
	for len(p.open) > 1 {
		p.abandon()
	}
	if len(p.open) == 1 {
		p.open[0].stopShort()
	}
	*p = consoleParser{emit: p.emit}
}
