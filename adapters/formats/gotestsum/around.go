package gotestsum

import (
	"slices"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/formats/console"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Around returns a format of package gotest, for a log that may turn out to be gotestsum's. The standard formats
// are go test's own output up to the closing sections, and others begin like it if their first test fails.
func Around(plain format.Format) format.Format {
	both := plain
	both.New = func(emit result.Emit) format.Parser {
		p := &relay{emit: emit, exact: plain.Confidence == result.Exact}
		p.plain, p.sum = plain.New(p.fromPlain), Format.New(p.fromSum)
		return p
	}
	both.Cues = func() []string { return slices.Concat(plain.Cues(), Format.Cues()) }
	both.Sniff = func(line lines.Line) format.Strength {
		strength := plain.Sniff(line)
		if strength != format.Strong && Format.Sniff(line) == format.Strong {
			return format.Strong
		}
		return strength
	}
	return both
}

// relay gives lines to the Go reader until one is gotestsum's, and then to this one until its run ends.
type relay struct {
	emit       result.Emit
	plain, sum format.Parser
	exact      bool // the Go reader's events know their tests, and go out at once
	shared
}

// shared is what is known of the run that both may be reading.
type shared struct {
	summing  bool
	running  int            // tests of the Go reader, whose output can look like anything
	parallel bool           // some of them ran side by side
	handed   bool           // it has handed over tests of its open run
	split    bool           // DONE counts more than that run: a part before it, or reruns after it
	held     []result.Event // what it said last, which the sections may say better
	red      bool           // gotestsum's run shows a failure
	revision
}

func (p *relay) Idle() bool { return p.plain.Idle() && p.sum.Idle() }

func (p *relay) ReportsExit(line lines.Line) bool {
	reporter, is := p.plain.(format.ExitReporter)
	return is && reporter.ReportsExit(line)
}

func (p *relay) End() {
	p.sum.End()
	p.plain.End()
	p.releaseTests()
	p.release()
	p.shared = shared{}
}

var (
	progress = []console.Pattern{testLine, iconLine, dotsLine, sentenceLine, interimLine}
	closing  = []console.Pattern{sectionLine, doneLine, errorsTop}
	// A test that never ended has no line of its own before this.
	abandoned = console.Re(`^FAIL \S+ \(-1\.00s\)$`)
)

func matchesAny(patterns []console.Pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern console.Pattern) bool { return pattern.Matches(text) })
}

func (p *relay) Line(line lines.Line) {
	mayChange := !p.summing && !strings.HasPrefix(line.Text, "{") && (p.running == 0 || abandoned.Matches(line.Text))
	if mayChange {
		inProgress := matchesAny(progress, line.Text)
		if inProgress && (p.handed || p.plain.Idle()) {
			p.plain.End() // that was a run of its own
		}
		p.summing = inProgress || matchesAny(closing, line.Text)
		if p.summing {
			p.plain.End()
		}
	}
	if p.summing {
		p.sum.Line(line)
	} else {
		p.parallel = p.parallel || strings.HasPrefix(line.Text, "=== CONT ")
		p.plain.Line(line)
	}
}

// fromPlain holds errors back, since under standard-quiet each failed package seems to have no failed test.
func (p *relay) fromPlain(event result.Event) {
	if event.Kind == result.TestFinished && event.Test.Status != result.Passed {
		p.unpassed = append(p.unpassed, event.Test)
	}
	if p.summing || event.Kind == result.RunErred {
		p.held = append(p.held, event)
		return
	}
	switch event.Kind {
	case result.TestStarted:
		p.running++
	case result.TestPreviewed:
		p.running = max(0, p.running-1)
	case result.TestFinished:
		p.running, p.handed = 0, true
		if len(p.waiting) == maxWaiting {
			p.releaseTests()
		}
		if p.mustWait(event.Test) {
			p.waiting = append(p.waiting, event)
			return
		}
		p.final = len(p.unpassed)
	case result.RunEnded:
		p.running, p.handed, p.split = 0, false, true
		p.releaseTests()
	}
	p.release()
	p.emit(event)
}

func (p *relay) release() {
	for _, event := range p.held {
		p.emit(event)
	}
	p.held = nil
}

func (p *relay) fromSum(event result.Event) {
	if event.Kind == result.RunEnded {
		p.endSum(*event.Ending)
		return
	}
	p.red = p.red || event.Kind == result.RunErred || event.Test != nil && event.Test.Status == result.Failed
	if p.handed {
		p.sections = append(p.sections, event)
	} else {
		p.emit(event)
	}
}

func (p *relay) endSum(sum result.Ending) {
	p.revise()
	var text *result.Ending
	if last := len(p.held) - 1; last >= 0 {
		text = p.held[last].Ending
	}
	switch {
	case p.handed && text != nil:
		text.Complete = text.Complete && sum.Complete
		if !p.split {
			text.Claim, text.Stated, text.Span = sum.Claim, sum.Stated, sum.Span
		}
		text.Quiet |= result.SetOf(result.Passed, result.Skipped)
	case p.red || sum.Claim.Failed > 0 || len(p.held) == 1 && text != nil:
		// The held events are the same failures, or the ending of packages that named no test.
		sum.Cached = sum.Cached || text != nil && text.Cached
		p.held = nil
		fallthrough
	default:
		sum.Format = name
		p.emit.End(sum)
	}
	p.release()
	p.shared = shared{}
}
