package jest

import (
	"fmt"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Console is the default and the verbose reporter.
var Console = format.Format{
	Name:       "jest",
	About:      "jest's console, with or without --verbose",
	Confidence: result.Parsed,
	Quirks:     quirks,
	Carries:    result.Message,
	Cues:       cue.List(append(cue.Starts("RUNS ", testsLabel, noTests), "PASS ", "FAIL ", filesLabel)...),
	Sniff:      sniffConsole,
	New:        func(emit result.Emit) format.Parser { return &consoleParser{emit: emit} },
}

func sniffConsole(line lines.Line) format.Strength {
	_, _, isHeader := cutHeader(lines.Unpadded(line.Text))
	_, isFiles := cutTotals(line.Text, filesLabel)
	if isHeader || isFiles || strings.HasPrefix(line.Text, noTests) {
		return format.Strong
	}
	_, isTests := cutTotals(line.Text, testsLabel)
	if _, isGlued := cutGlued(line.Text); isTests || isGlued {
		return format.Weak
	}
	return format.None
}

type consoleState uint8

const (
	betweenRuns consoleState = iota
	inFiles
	inRecap    // "Summary of all failing tests" prints each failed file again
	summarised // a summary stands, unless the terminal takes it back
)

type consoleParser struct {
	emit  result.Emit
	state consoleState
	drawn bool // a status is being drawn on a terminal, and it may hold a summary
	gap   int  // rows since the last text that stays: blank lines and the status

	file         *file
	headers      int
	redFiles     int
	quiet        result.StatusSet
	erred        bool
	obsolete     result.Span
	files, tests totals
	filesLine    int
	summary      result.Span
}

func (p *consoleParser) Line(line lines.Line) {
	if own, isGlued := cutGlued(line.Text); isGlued {
		line.Text = own
	}
	text := line.Text
	if p.gap = max(0, p.gap-line.Up); line.Up > 0 && p.state == summarised {
		p.state = inFiles
	}
	if p.status(line) {
		p.gap++
		return
	}
	word, path, isHeader := cutHeader(lines.Unpadded(text))
	last := strings.HasPrefix(text, "Ran all test suites")
	if p.state == summarised && (last || p.fits() && text != "") {
		p.close()
	}
	switch {
	case p.state == betweenRuns && isTeardownFailure(text):
		jserror.FailRun(p.emit, result.RunError{Message: strings.Clone(text)})
	case isHeader:
		p.header(word, path)
	case strings.HasPrefix(text, noTests) && p.headers == 0:
		p.nothingFound(text)
	case isCoverageFailure(text):
		p.erred, p.state = true, inFiles
		p.emit.Error(result.RunError{Message: strings.Clone(text)})
	case p.state != betweenRuns && isObsoleteNotice(text):
		p.obsolete = result.At(line.Number)
	case text == "Summary of all failing tests" && p.headers > 0:
		p.closeFile()
		p.state = inRecap
	case p.file != nil:
		p.file.line(line, p.gap > 0)
	}
	if p.gap++; strings.TrimSpace(text) != "" {
		p.gap = 0
	}
}

// status takes the lines that a terminal shows below the results, and the summary that looks like them.
func (p *consoleParser) status(line lines.Line) bool {
	if strings.HasPrefix(line.Text, " RUNS  ") {
		if p.state == summarised && p.fits() && !p.drawn {
			p.close()
		}
		if p.drawn = true; p.state != inRecap {
			p.state = inFiles
		}
		return true
	}
	if files, found := cutTotals(line.Text, filesLabel); found {
		p.files, p.filesLine = files, line.Number
		return true
	}
	tests, found := cutTotals(line.Text, testsLabel)
	if !found {
		return isSummaryTail(line.Text)
	}
	if p.filesLine == 0 {
		if p.state != betweenRuns {
			return false
		}
		p.files = totals{}
	}
	p.summary = result.At(line.Number).With(result.At(p.filesLine))
	if p.tests, p.state = tests, summarised; !p.drawn && p.fits() {
		p.close()
	}
	return true
}

// fits reports whether the summary covers every file, and no fewer than were shown.
func (p *consoleParser) fits() bool {
	ran := p.files.Passed + p.files.Failed
	bailed := p.files.Failed > 0 && !p.drawn
	return ran >= p.headers && p.files.Failed >= p.redFiles && (p.files.Total() >= p.files.stated || bailed) &&
		// The reporter for agents shows no file that passes.
		(ran == p.headers || p.headers == p.redFiles)
}

func (p *consoleParser) header(word, path string) {
	if p.state == inRecap {
		return
	}
	p.closeFile()
	p.state, p.file = inFiles, &file{emit: p.emit, path: strings.Clone(path), failed: word == "FAIL"}
	if p.headers++; p.file.failed {
		p.redFiles++
	}
}

func (p *consoleParser) nothingFound(text string) {
	if text == noTests+"0" {
		p.emit.End(result.Ending{Complete: true, Part: true})
	} else {
		jserror.FailRun(p.emit, result.RunError{Message: "no tests found"})
	}
}

func (p *consoleParser) closeFile() {
	if p.file == nil {
		return
	}
	p.file.close()
	if !p.file.listed {
		p.quiet |= result.SetOf(result.Passed)
	}
	if p.file.merged {
		p.quiet |= result.SetOf(result.Failed)
	}
	p.erred = p.erred || p.file.erred
	p.file = nil
}

func (p *consoleParser) close() {
	p.closeFile()
	var ending result.Ending
	if p.state == summarised {
		ending = p.ending()
		ending.Span = p.summary
	}
	switch failed := max(p.files.Failed, p.redFiles); {
	case !ending.Complete || p.tests.Failed > 0 || p.erred:
	case failed > 0:
		p.emit.At(p.summary).Error(result.RunError{Message: fmt.Sprintf("%d of the test files failed outside any test", failed)})
	case p.obsolete != result.Span{}:
		p.emit.At(p.obsolete).Error(result.RunError{Message: obsoleteSnapshots})
	}
	p.emit.End(ending)
	*p = consoleParser{emit: p.emit}
}

func (p *consoleParser) ending() result.Ending {
	// A file whose tests are all skipped has no header.
	quiet := p.quiet | result.SetOf(result.Skipped, result.Pending)
	if p.headers < p.files.Passed+p.files.Failed {
		quiet |= result.SetOf(result.Passed)
	}
	if p.headers == 0 {
		quiet = result.AllStatuses
	}
	stoppedEarly := p.files.Failed > 0 && p.files.Passed+p.files.Failed == p.headers
	if !p.fits() && !stoppedEarly {
		p.emit.Doubt(result.TotalsDisagree, p.filesLine, fmt.Sprintf("the summary counts %d of %d files, and the output shows %d", p.files.Total(), p.files.stated, p.headers))
	} else if p.tests.Total() != p.tests.stated {
		p.emit.Doubt(result.TotalsDisagree, p.filesLine, fmt.Sprintf("the summary gives an outcome for %d of %d tests", p.tests.Total(), p.tests.stated))
	}
	return result.Ending{Complete: true, Claim: p.tests.Counts, Stated: result.AllStatuses, Quiet: quiet, Bare: p.headers == 0 && !p.erred}
}

func (p *consoleParser) Idle() bool {
	return p.state == betweenRuns || p.state == summarised && p.fits()
}

func (p *consoleParser) End() {
	if p.state != betweenRuns {
		p.close()
	}
}
