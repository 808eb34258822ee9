// Package teamcity reads and writes TeamCity's service messages.
package teamcity

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/carry"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is a log with service messages in it.
var Format = format.Format{
	Name:       "teamcity",
	About:      "TeamCity service messages, from PHPUnit --teamcity and the reporters of most runners",
	Confidence: result.Exact,
	Cues:       cue.List(marker),
	Sniff:      sniff,
	New:        func(emit result.Emit) format.Parser { return &parser{emit: emit} },
}

func sniff(line lines.Line) format.Strength {
	before, text, found := strings.Cut(line.Text, marker)
	// A message can be glued to a test's output, but prose that quotes one goes on after it.
	if found && tellsResults(text) && (before == "" || strings.HasSuffix(text, "']")) {
		return format.Strong
	}
	return format.None
}

func tellsResults(kind string) bool {
	return strings.HasPrefix(kind, "test") || strings.HasPrefix(kind, "buildProblem")
}

// The protocol has no closing message. A run is whole when all that it opened
// is closed and any count that it announced is met.
type parser struct {
	emit    result.Emit
	message message
	run     *run // nil between runs
	retries bool
}

func (p *parser) Idle() bool { return p.run == nil || p.run.balanced() }

func (p *parser) End() {
	if p.run != nil {
		p.run.end()
		p.run = nil
	}
}

func (p *parser) Line(line lines.Line) {
	if p.run == nil && sniff(line) == format.None && !strings.HasPrefix(line.Text, marker) {
		return
	}
	for rest := line.Text; ; {
		_, text, found := strings.Cut(rest, marker)
		if !found {
			return
		}
		var whole bool
		if rest, whole = p.message.read(text); whole {
			p.message.at = result.At(line.Number)
			p.apply(&p.message, line.Number)
		} else if tellsResults(p.message.kind) || !strings.Contains(text, " ") {
			p.current().doubt(result.Damaged, line.Number, "a service message is cut short or malformed")
		}
	}
}

func (p *parser) current() *run {
	if p.run == nil {
		p.run = newRun(p.emit)
	}
	return p.run
}

func (p *parser) apply(m *message, line int) {
	switch m.kind {
	case "testCount":
		if p.run != nil && p.run.balanced() && p.run.finished > 0 && p.run.finished >= p.run.announced {
			p.End()
		}
		count, _ := strconv.Atoi(m.get("count")) // no count announces nothing
		p.current().announced += count
		p.run.announcedAt = m.at
	case "testRetrySupport":
		p.retries = m.get("enabled") == "true"
	case "flowStarted":
		p.current().branch(m.get("flowId"), m.get("parent"))
	case "flowFinished":
		p.current().prune(m.get("flowId"))
	case "testSuiteStarted":
		p.current().openSuite(m, line)
	case "testSuiteFinished":
		if !p.current().closeSuite(m) {
			p.run.doubt(result.Damaged, line, fmt.Sprintf("the suite %q finishes but never started", m.get("name")))
		}
	case "testStarted":
		p.current().start(m)
	case "testMetadata":
		if m.get("name") == carry.Key {
			p.current().attachRider(m)
		}
	case "testFailed":
		p.current().fail(m)
	case "testIgnored":
		p.current().ignore(m)
	case "testFinished":
		p.current().finish(m, line, p.retries)
	case "buildProblem":
		if strings.HasPrefix(m.get("identity"), carry.DoubtMark) {
			stated := result.ParseDoubt(strings.TrimPrefix(m.get("description"), "not trusted: "))
			p.current().doubt(stated.Kind, 0, stated.Text)
		} else {
			p.problem(m.get("description"))
		}
	case "buildStatus":
		if m.get("status") == "FAILURE" {
			p.problem(m.get("text"))
		}
	}
}

func (p *parser) problem(text string) {
	summary, trace, _ := strings.Cut(text, "\n")
	p.current().fault(result.RunError{Message: cmp.Or(summary, "the build has a problem"), Trace: trace})
}
