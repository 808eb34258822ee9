package rspec

import (
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

const (
	pendingHeading  = "Pending: (Failures listed here are expected and do not affect your suite's status)"
	failuresHeading = "Failures:"
	rerunsHeading   = "Failed examples:"
	shuttingDown    = "RSpec is shutting down and will print the summary report"
	seedPrefix      = "Randomized with seed "
	coverageFailed  = "SimpleCov failed with exit "
)

// rspec-core 3.12:
//
//	Finished in 0.01113 seconds (files took 0.07628 seconds to load)
//	9 examples, 3 failures, 4 pending, 1 error occurred outside of examples
var summaryLine = regexp.MustCompile(`^(\d{1,9}) examples?, (\d{1,9}) failures?(?:, (\d{1,9}) pending)?(?:, (\d{1,9}) errors? occurred outside of examples)? *$`)

func readSummary(text string) (totals, bool) {
	if text == "" || text[0] < '0' || text[0] > '9' || !strings.Contains(text, " example") {
		return totals{}, false
	}
	match := summaryLine.FindStringSubmatch(text)
	if match == nil {
		return totals{}, false
	}
	stated := totalsOf(match[1:])
	return stated, stated.Failures+stated.Pending <= stated.Examples
}

func totalsOf(digits []string) totals {
	var numbers [4]int
	for i, number := range digits {
		numbers[i], _ = strconv.Atoi(number) // one that is left out is 0
	}
	return totals{numbers[0], numbers[1], numbers[2], numbers[3]}
}

func isFinished(text string) bool {
	return strings.HasPrefix(text, "Finished in ") && strings.Contains(text, " (files took ")
}

// opensRun knows the lines that only RSpec prints.
func opensRun(text string) bool {
	if strings.HasPrefix(text, "  ") && strings.HasSuffix(text, ")") {
		_, status, _ := cutMark(text)
		return status != result.Passed
	}
	_, isSummary := readSummary(text)
	return isSummary || isFinished(text) || text == pendingHeading || opensError(text) || strings.HasPrefix(text, shuttingDown)
}

func followsLists(text string) bool {
	return text == "Deprecation Warnings:" || strings.HasPrefix(text, "Top ") && strings.Contains(text, " slowest example")
}

func isSnippet(text string) bool {
	return strings.HasPrefix(text, "     ") && strings.HasPrefix(strings.TrimLeft(text, " "), snippetLabel)
}

func sniffConsole(line lines.Line) format.Strength {
	// Other runners print "Failures:" too, so that list is known by its text.
	if opensRun(line.Text) || isSnippet(line.Text) || strings.HasPrefix(line.Text, seedPrefix) {
		return format.Strong
	}
	return format.None
}

type state uint8

const (
	inOutline state = iota
	inError
	inPending
	inFailures
	afterLists
	inReruns
)

// consoleParser follows the outline even while it is idle, since a run that passes shows nothing of RSpec's own before its end.
type consoleParser struct {
	emit  result.Emit
	state state
	open  bool

	outline  outline
	pending  list
	failures list
	timed    bool // "Finished in" was seen
	stated   totals
	statedAt result.Span
	reruns   int
	wrapped  int // lines that the description in the last rerun has yet to fill

	errorText lines.Text
	errorAt   result.Span
	inFrames  bool
	errors    int

	parallel parallel
}

func (p *consoleParser) Idle() bool { return !p.open }

func (p *consoleParser) Line(line lines.Line) {
	text := line.Text
	switch p.state {
	case inError:
		if p.continuesError(line) {
			return
		}
	case inPending:
		if p.pending.line(line) {
			return
		}
	case inFailures:
		if p.failures.line(line) {
			p.open = p.open || isSnippet(text)
			return
		}
		// The list was some other runner's.
		if !p.open && !opensRun(text) && !followsLists(text) {
			p.state, p.failures = inOutline, list{}
		}
	case inReruns:
		if p.continuesReruns(line) {
			return
		}
	}
	p.atMargin(line)
}

func (p *consoleParser) atMargin(line lines.Line) {
	text := line.Text
	if processes, found := readProcesses(text); found {
		p.End()
		*p = consoleParser{emit: p.emit, parallel: parallel{processes: processes, announcedAt: result.At(line.Number)}}
		return
	}
	if !p.open && p.parallel.isSum(text) {
		p.End()
		*p = consoleParser{emit: p.emit}
		return
	}
	stated, isSummary := readSummary(text)
	if isSummary {
		p.summarise(stated, line.Number)
		return
	}
	p.open = p.open || opensRun(text)
	switch {
	case text == pendingHeading:
		p.state, p.pending = inPending, list{pending: true}
	case text == failuresHeading:
		p.state, p.failures = inFailures, list{}
	case isFinished(text):
		p.state, p.timed = afterLists, true
	case opensError(text):
		p.state, p.inFrames, p.errorAt = inError, false, result.At(line.Number)
		p.errorText.AddString(text)
	case !p.open && strings.HasPrefix(text, coverageFailed):
		p.emit.Error(result.RunError{Message: strings.Clone(text)})
		p.emit.End(result.Ending{Complete: true, Part: true})
	case strings.HasPrefix(text, shuttingDown):
		p.emit.Doubt(result.Interrupted, line.Number, "RSpec was interrupted")
	case strings.HasPrefix(text, seedPrefix) && !p.open:
		p.state, p.outline, p.failures = inOutline, outline{}, list{}
	case followsLists(text):
		p.state = afterLists
	default:
		if p.parallel.processes > 0 {
			p.parallel.progress.count(text)
		}
		if p.state == inOutline {
			p.outline.line(text, line.Number)
		}
	}
}

// continuesError reads on to the end of the backtrace.
func (p *consoleParser) continuesError(line lines.Line) bool {
	text := line.Text
	isFrame := strings.HasPrefix(text, "# ")
	if isFrame || !p.inFrames && !opensRun(text) {
		p.inFrames = isFrame
		p.errorText.AddString(text)
		p.errorAt.Add(line)
		return true
	}
	p.closeError()
	return false
}

func (p *consoleParser) closeError() {
	if failure, found := readError(p.errorText.String()); found {
		p.errors++
		p.emit.At(p.errorAt).Error(failure)
	}
	p.errorText.Reset()
	p.state = inOutline
}

func (p *consoleParser) summarise(stated totals, line int) {
	// An example printed it.
	if stated.Failures < p.outline.marked.Failed && len(p.failures.entries) == 0 {
		p.state, p.timed = inOutline, false
		return
	}
	p.open, p.stated, p.statedAt, p.state = true, stated, result.At(line), inReruns
	isProgress := p.timed && !p.outline.fresh && p.outline.marked.Total() == 0
	if objection := p.outline.objection(stated.counts()); objection != "" && isProgress && p.parallel.processes == 0 {
		p.emit.Doubt(result.TotalsDisagree, line, objection)
	}
	if stated.Failures == 0 {
		p.endRun()
	}
}

func (p *consoleParser) continuesReruns(line lines.Line) bool {
	text := line.Text
	if text == "" || text == rerunsHeading {
		return true
	}
	match := rerunLine.FindStringSubmatch(text)
	if match == nil && p.wrapped > 0 {
		p.wrapped--
		return true
	}
	if match == nil {
		p.endRun()
		return false
	}
	// A log that has lost its top still names the failures here.
	if p.reruns >= len(p.failures.entries) {
		p.failures.close()
		p.failures.entries = append(p.failures.entries, entry{full: strings.TrimSpace(text[len(match[0]):]), span: result.At(line.Number)})
	}
	p.failures.entries[p.reruns].rerun = match[1]
	p.wrapped = strings.Count(p.failures.entries[p.reruns].full, "\n")
	if p.reruns++; p.reruns == p.stated.Failures {
		p.endRun()
	}
	return true
}
