// Package vitest reads Vitest's console. Its JSON report is Jest's.
package vitest

import (
	"fmt"
	"strconv"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/jserror"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Console is the default reporter and those built on it.
var Console = format.Format{
	Name:       "vitest",
	About:      "vitest's console: the default, verbose, tree and dot reporters",
	Confidence: result.Parsed,
	Quirks:     quirks,
	Carries:    result.Message,
	Cues:       cues,
	Sniff:      sniff,
	New:        func(emit result.Emit) format.Parser { return newParser(emit) },
}

func cues() []string {
	all := cue.Starts("RUN ", "DEV ", "MERGE ", "RERUN ", "⎯", filesLabel)
	for _, mark := range marks {
		all = append(all, cue.Start+mark.prefix)
	}
	return all
}

const (
	noFiles      = "No test files found, exiting with code "
	startupError = "Startup Error"
)

func sniff(line lines.Line) format.Strength {
	_, opens := cutBanner(line.Text)
	_, summarises := cutTotals(line.Text, filesLabel)
	title, _ := cutRule(line.Text)
	if opens || summarises || sectionOf(title) != noSection || title == startupError {
		return format.Strong
	}
	if first, found := parseEntry(line.Text); found && isOpening(first) {
		return format.Weak
	}
	return format.None
}

// isOpening reports whether an entry is surely Vitest's, in a log that lacks the banner.
func isOpening(first entry) bool {
	if first.depth > 0 {
		return false
	}
	file, _, flat := strings.Cut(first.text, separator)
	return fileSuffix.MatchString(first.text) || flat && (strings.Contains(file, ".test.") || strings.Contains(file, ".spec."))
}

type state uint8

const (
	betweenRuns state = iota
	inListing
	inOutput    // what a test logged, up to a blank line
	inNestedRun // a run that a test started and logged
	inErrors
	inSummary
	failedToStart
)

type parser struct {
	emit      result.Emit
	state     state
	bannered  bool
	version   string
	logged    bool // no result has come since a test's output
	listing   listing
	errors    errorList
	resume    state // where a summary that turns out to be a test's output was met
	files     totals
	tests     *totals
	summaryAt result.Span
	unhandled bool
}

func newParser(emit result.Emit) *parser {
	p := &parser{emit: emit}
	p.reset()
	return p
}

func (p *parser) reset() {
	*p = parser{emit: p.emit, listing: listing{emit: p.emit, paths: true}}
	p.errors.listing = &p.listing
}

func (p *parser) Line(line lines.Line) {
	switch p.state {
	case inOutput:
		if _, nested := cutBanner(line.Text); nested {
			p.state = inNestedRun
		} else if line.Text == "" {
			p.state = inListing
		}
	case inNestedRun:
		if _, over := cutLabel(line.Text, startLabel); over {
			p.state = inOutput
		}
	case inSummary:
		p.summary(line)
	case failedToStart:
		p.failStart(line.Text)
	default:
		p.report(line)
	}
}

func (p *parser) report(line lines.Line) {
	text := line.Text
	if p.state == inListing {
		text = unglued(text)
	}
	if version, opens := cutBanner(text); opens {
		p.open(version)
	} else if files, found := cutTotals(text, filesLabel); found {
		p.files, p.tests, p.resume, p.state = files, nil, p.state, inSummary
		p.summaryAt = result.At(line.Number)
	} else if title, found := cutRule(text); found {
		p.rule(title, line.Number)
	} else if p.state == inErrors {
		p.errors.line(line)
	} else if next, found := parseEntry(text); found && (p.state == inListing || isOpening(next)) {
		// The progress that a terminal shows has a pointer too, and is no result.
		if next.status != result.Other || fileSuffix.MatchString(next.text) {
			p.logged = false
		}
		p.state, next.line = inListing, line.Number
		p.listing.add(next)
	} else {
		p.listing.spill.line(text)
		p.notice(text)
	}
}

func (p *parser) open(version string) {
	if p.logged {
		p.state = inNestedRun
		return
	}
	p.End()
	major, _, _ := strings.Cut(version, ".")
	number, _ := strconv.Atoi(major)
	p.state, p.bannered, p.version, p.listing.paths = inListing, true, version, number < 4
}

func (p *parser) rule(title string, line int) {
	switch {
	case title == startupError:
		p.state = failedToStart
	case p.state == inErrors || sectionOf(title) != noSection:
		p.listing.decide(0)
		p.state, p.logged = inErrors, false
		p.errors.rule(title, line)
	}
}

func (p *parser) notice(text string) {
	switch {
	case p.state == betweenRuns:
		if jserror.IsCoverageFailure(text) {
			jserror.FailRun(p.emit, result.RunError{Message: strings.Clone(text)})
		}
	case strings.HasPrefix(text, "stdout | ") || strings.HasPrefix(text, "stderr | "):
		p.state, p.logged = inOutput, true
	case strings.HasPrefix(text, noFiles) && !p.logged:
		if text != noFiles+"0" {
			p.emit.Error(result.RunError{Message: "no test files found"})
		}
		p.close(result.Ending{Complete: true})
	}
}

func (p *parser) failStart(text string) {
	if text != "" {
		p.emit.Error(result.RunError{Message: strings.Clone(text)})
		p.close(result.Ending{Complete: true})
	}
}

// summary believes the totals once the time follows them, or in an excerpt that has no banner.
func (p *parser) summary(line lines.Line) {
	text := line.Text
	_, timed := cutLabel(text, startLabel)
	if tests, found := cutTotals(text, testsLabel); found {
		p.tests = &tests
		p.summaryAt.Add(line)
	} else if _, found := cutLabel(text, errorsLabel); found {
		p.unhandled = true
		p.summaryAt.Add(line)
	} else if timed && p.tests != nil {
		p.conclude()
	} else if !isSummaryRow(text) {
		p.leaveSummary()
		p.Line(line)
	}
}

// isSummaryRow reports a row with any other label. Labels are padded to one width.
func isSummaryRow(text string) bool {
	const width = len("Type Errors")
	return len(text) > width && strings.HasPrefix(text[width:], "  ")
}

func (p *parser) leaveSummary() {
	if p.tests != nil && !p.bannered && !p.logged {
		p.conclude()
	} else {
		p.state, p.unhandled = p.resume, false
	}
}

func (p *parser) conclude() {
	p.errors.finishBlock()
	emit := p.emit.At(p.summaryAt)
	switch {
	case p.errors.erred:
	case p.unhandled:
		emit.Error(result.RunError{Message: "Vitest caught unhandled errors"})
	case p.files.Failed > 0 && p.tests.Failed == 0:
		emit.Error(result.RunError{Message: fmt.Sprintf("%d of the test files failed outside any test", p.files.Failed)})
	}
	bailed := p.tests.Failed > 0 && !p.unhandled
	if !bailed && (p.tests.Total() != p.tests.stated || p.files.Total() != p.files.stated) {
		emit.Doubt(result.TotalsDisagree, 0, fmt.Sprintf("the summary gives an outcome for %d of %d tests in %d of %d files",
			p.tests.Total(), p.tests.stated, p.files.Total(), p.files.stated))
	}
	quiet := result.SetOf(result.Skipped, result.Pending)
	if !p.listing.verbose || !p.bannered {
		quiet |= result.SetOf(result.Passed)
	}
	if p.errors.merged || !p.bannered {
		quiet |= result.SetOf(result.Failed)
	}
	p.close(result.Ending{
		Complete: true, Claim: p.tests.claim(p.listing.passes), Stated: result.AllStatuses, Quiet: quiet,
		Bare: p.resume == betweenRuns && !p.unhandled, Span: p.summaryAt,
	})
}

func (p *parser) close(ending result.Ending) {
	p.errors.finishBlock()
	p.listing.release(ending.Claim)
	ending.Version = p.version
	p.emit.End(ending)
	p.reset()
}

func (p *parser) Idle() bool { return p.state == betweenRuns }

func (p *parser) End() {
	if p.state == inSummary {
		p.leaveSummary()
	}
	if p.state != betweenRuns {
		p.close(result.Ending{})
	}
}
