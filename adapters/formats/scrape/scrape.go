// Package scrape is the last resort: it takes the totals from the summary
// lines of runners that have no reader, and an exit code that a log states.
package scrape

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is any log with a summary line in it.
var Format = format.Format{
	Name:       "scrape",
	About:      "only the totals of unittest, minitest, test-unit, PHPUnit, Maven, dotnet test, ExUnit, CTest, googletest and others",
	Confidence: result.Scraped,
	Cues:       cues,
	Sniff: func(line lines.Line) format.Strength {
		if p, _ := match(line.Text); p != nil {
			return format.Weak
		}
		return format.None
	},
	New: func(emit result.Emit) format.Parser { return &parser{emit: emit} },
}

type stage uint8

const (
	between stage = iota
	running       // a header or a failure was seen
	summing       // the summary lacks its verdict
	summed        // trailers may follow
)

type run struct {
	stage    stage
	tool     string
	line     int
	summary  result.Span
	failure  result.Span // the first
	headed   bool        // it is more than counters, so no later summary replaces it
	opened   bool        // its tool announced it, so what other tools print is its tests' output
	listed   bool        // a test had its turn
	failing  bool
	skipping bool
	counters counters
}

type parser struct {
	emit result.Emit
	run  run
	red  bool // a failure was reported that explains a broken build
}

// Idle is always true: any format that can be read properly comes first.
func (p *parser) Idle() bool { return true }

func (p *parser) MidRun() bool { return p.run.stage == running || p.run.stage == summing }

func (p *parser) Line(line lines.Line) {
	found, text := match(line.Text)
	if found == nil {
		return
	}
	switch found.role {
	case exit:
		p.End()
		p.emit.Exit(line.Number, exitCode(text))
	case stopped:
		p.End()
		p.emit.Doubt(result.Interrupted, line.Number, "the job was stopped: "+strings.TrimPrefix(text, "##[error]"))
		p.emit.End(result.Ending{Complete: true, Part: true})
	case broken:
		p.breakage(found, text)
	case skip:
		p.run.skipping = p.run.skipping || p.run.stage == running && p.run.tool == found.tool
	case verdict:
		if p.run.stage == summing && p.run.tool == found.tool {
			p.run.counters.add(found, text)
			p.run.stage = summed
			p.run.summary = p.run.summary.Near(result.At(line.Number))
		}
	case trailer:
		if p.run.stage == summed && p.run.tool == found.tool {
			p.run.counters.add(found, text)
			p.run.summary = p.run.summary.Near(result.At(line.Number))
		}
	default:
		p.runLine(found, text, line.Number)
	}
}

func exitCode(text string) int {
	text = strings.TrimRight(text, ".'")
	stated := text[len(strings.TrimRight(text, "-0123456789")):]
	code, _ := strconv.Atoi(cmp.Or(stated, "1")) // out of range gives the nearest limit
	return code
}

func (p *parser) runLine(found *pattern, text string, number int) {
	r := &p.run
	if r.stage == running && r.opened && r.tool != found.tool {
		var inner counters
		if found.role == summary || found.role == moduleSum {
			inner.add(found, text)
		}
		r.failing = r.failing || found.role == failure || inner.counts.Failed > 0
		r.noteFailure(number)
		return
	}
	// A run that owes its summary goes on; any other is over.
	if r.stage != running || r.tool != found.tool || found.role == opening && r.opened {
		p.End()
	}
	r.tool, r.line, r.summary = found.tool, number, result.At(number)
	switch found.role {
	case opening, banner, failure:
		r.stage, r.headed = running, true
		r.opened, r.failing = r.opened || found.role == opening, r.failing || found.role == failure
		r.noteFailure(number)
	case progress:
		r.stage, r.listed = running, true
	case total:
		r.stage = summing
		r.counters.add(found, text)
	default:
		r.stage, r.headed = summed, r.headed || found.role == moduleSum
		r.counters.add(found, text)
	}
}

func (r *run) noteFailure(line int) {
	if r.failing {
		r.failure = cmp.Or(r.failure, result.At(line))
	}
}

func (p *parser) breakage(found *pattern, text string) {
	if p.End(); !p.red {
		p.emit.Error(result.RunError{Message: fmt.Sprintf("%s failed outside its tests: %s", found.tool, text)})
		p.emit.End(result.Ending{Complete: true, Part: true})
	}
	p.red = false
}

func (p *parser) End() {
	r := p.run
	p.run = run{}
	switch r.stage {
	case between:
	case summed:
		claim, consistent := r.counters.claim()
		if !consistent {
			p.emit.Doubt(result.TotalsDisagree, r.line, fmt.Sprintf("the summary of %s counts %d tests, but %d outcomes", r.tool, r.counters.total, claim.Total()))
		}
		// After a skip in its global set-up, googletest runs no test, and counts all as passed.
		if r.skipping && claim.Skipped == 0 {
			p.emit.Doubt(result.NotAllRan, r.line, r.tool+" skipped something that its summary does not count, so its tests may not have run")
		}
		// Other tools retry, so only with googletest does a failure always stand.
		if r.failing && claim.Failed == 0 && r.tool == "googletest" {
			p.red = true
			p.emit.Error(result.RunError{Message: "googletest shows a failure outside its tests", Span: r.failure})
		}
		p.red = p.red || claim.Failed > 0 && r.headed
		p.emit.At(r.summary).End(result.Ending{
			Complete: true, Claim: claim, Stated: result.AllStatuses, Quiet: result.AllStatuses, Bare: !r.headed, Announced: r.opened,
		})
	default:
		if r.failing {
			p.red = true
			p.emit.Error(result.RunError{Message: "a test failed under " + r.tool + ", and no summary follows", Span: r.failure})
		}
		p.emit.Doubt(result.CutShort, r.line, "the run of "+r.tool+" stops before its summary")
		p.emit.End(result.Ending{Part: true, Confidence: result.Scraped, Announced: r.opened || r.listed})
	}
}
