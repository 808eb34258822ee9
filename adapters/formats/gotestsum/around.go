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
		p := &relay{emit: emit}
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
	shared
}

// shared is what is known of the run that both may be reading.
type shared struct {
	summing  bool
	running  int             // tests of the Go reader, whose output can look like anything
	handed   bool            // it has handed over tests of its open run
	failures []*result.Test  // among those, until hasFailed is asked
	failed   map[string]bool // their names
	split    bool            // DONE counts more than that run: a part before it, or reruns after it
	held     []result.Event  // what it said last, which the sections may say better
	red      bool            // gotestsum's run shows a failure
}

func (p *relay) Idle() bool { return p.plain.Idle() && p.sum.Idle() }

func (p *relay) ReportsExit(line lines.Line) bool {
	reporter, is := p.plain.(format.ExitReporter)
	return is && reporter.ReportsExit(line)
}

func (p *relay) End() {
	p.sum.End()
	p.plain.End()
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
		p.plain.Line(line)
	}
}

// fromPlain holds errors back, since under standard-quiet each failed package seems to have no failed test.
func (p *relay) fromPlain(event result.Event) {
	if event.Kind == result.TestFinished && event.Test.Status == result.Failed {
		p.failures = append(p.failures, event.Test)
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
	case result.RunEnded:
		p.running, p.handed, p.split = 0, false, true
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
	p.split = p.split || event.Test != nil && event.Test.Retries > 0
	// Packages run side by side, and in text the Go reader loses tests where their lines mix.
	lost := event.Kind == result.TestFinished && event.Test.Status == result.Failed && !p.hasFailed(event.Test.Name)
	if !p.handed || lost {
		p.emit(event)
	}
}

// hasFailed indexes the failures only now, since most logs are not gotestsum's.
func (p *relay) hasFailed(name string) bool {
	if p.failed == nil {
		p.failed = map[string]bool{}
	}
	for _, test := range p.failures {
		p.failed[test.Name] = true
	}
	p.failures = nil
	return p.failed[name]
}

func (p *relay) endSum(sum result.Ending) {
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
