package checkevents

import (
	"maps"
	"slices"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Format is a stream of check-events, of version 2 or 1.
var Format = format.Format{
	Name:       "events",
	About:      "check-events v2 and v1, as runparity check and -r events write them",
	Confidence: result.Exact,
	Cues:       cue.List(`"phase"`),
	Sniff:      sniff,
	New:        func(emit result.Emit) format.Parser { return &parser{emit: emit, open: map[string]*producer{}} },
}

// {"v":2,"phase":"test","event":"run_started","framework":"pytest"}
// {"phase":"lint","status":"passed","exitCode":0,"durationMs":12}
func sniff(line lines.Line) format.Strength {
	text := strings.TrimLeft(line.Text, " \t")
	if !strings.HasPrefix(text, "{") || !strings.Contains(text, `"phase"`) {
		return format.None
	}
	if strings.HasPrefix(text, `{"v":`) && strings.Contains(text, `,"phase":"`) && strings.Contains(text, `"event":"`) {
		return format.Strong
	}
	// Programs log phases and statuses of their own, so a line with no version must say more.
	event, err := Decode(text)
	if err == nil && (event.V == version || slices.Contains(Phases, event.Phase) &&
		(event.ExitCode != nil || event.Status == "passed" || event.Status == "failed")) {
		return format.Strong
	}
	return format.None
}

// parser makes a run of each producer. Producers interleave, so a test is
// previewed when it comes and handed over when its producer finishes.
type parser struct {
	emit result.Emit
	open map[string]*producer
	// damaged is set within a stretch of lines that are no events, which is one doubt.
	damaged bool
}

func (p *parser) Line(line lines.Line) {
	if strings.TrimSpace(line.Text) == "" || len(p.open) == 0 && sniff(line) == format.None && !strings.HasPrefix(line.Text, `{"v":`) {
		return
	}
	event, err := Decode(line.Text)
	if err != nil {
		p.doubt(line.Number, err)
		return
	}
	p.damaged = false
	if event.Event == Output && !event.AnnouncesFailure() || event.Event == Skipped && p.open[event.Producer()] != nil {
		return
	}
	source := p.producerOf(event, line.Number)
	switch event.Event {
	case TestStarted:
		source.start(event.Test.Result())
	case Output:
		// If the stream is cut before its text, the test still fails.
		if test := event.Test.Result(); len(source.running[test.Key()]) == 0 {
			source.start(test)
		}
	case TestFinished:
		source.finish(event.Test.Result())
	case RunFinished, Skipped:
		delete(p.open, source.name)
		source.close(event)
	}
}

func (p *parser) doubt(number int, err error) {
	if p.damaged {
		return
	}
	p.damaged = true
	p.emit.Doubt(result.Damaged, number, err.Error())
	if len(p.open) == 0 {
		p.emit.End(result.Ending{Part: true})
	}
}

func (p *parser) producerOf(event *Line, number int) *producer {
	name := event.Producer()
	source := p.open[name]
	if source != nil && event.Event == RunStarted {
		source.abandon()
		source = nil
	}
	if source == nil {
		source = &producer{emit: p.emit, name: name, firstLine: number}
		p.open[name] = source
	}
	source.lastLine = number
	return source
}

// Idle always holds: no event spans lines, and a producer that died must not swallow the output after it.
func (p *parser) Idle() bool { return true }

func (p *parser) End() {
	for _, source := range slices.SortedFunc(maps.Values(p.open), func(a, b *producer) int { return a.firstLine - b.firstLine }) {
		source.abandon()
	}
	clear(p.open)
}
