package progress

import (
	"strings"

	"runparity/adapters/formats/checkevents"
	"runparity/adapters/lines"
	"runparity/adapters/result"
)

// Phases shows a bar for each phase of an event stream, or one for any other output.
type Phases struct {
	board    *Board
	byPhase  map[string]*phaseBar
	isEvents bool
}

// Phases returns bars that appear as their phases start, until Close.
func (b *Board) Phases() *Phases { return &Phases{board: b, byPhase: map[string]*phaseBar{}} }

type phaseBar struct {
	*Bar
	running   map[string]bool // its streams
	totals    map[string]int
	announced map[string]bool // failures that are counted, and whose test_finished is still to come
}

func (p *Phases) of(phase string) *phaseBar {
	if p.byPhase[phase] == nil {
		p.byPhase[phase] = &phaseBar{p.board.Add(phase), map[string]bool{}, map[string]int{}, map[string]bool{}}
		p.byPhase[phase].NameFailures()
	}
	return p.byPhase[phase]
}

// StreamsAreOpen reports whether a producer of events has yet to finish, however long it has been silent.
func (p *Phases) StreamsAreOpen() bool { return p.isEvents && len(p.byPhase) > 0 }

// Event advances the one bar of output that is no event stream.
func (p *Phases) Event(event result.Event) {
	if !p.isEvents {
		p.of("test").Event(event)
	}
}

// Line advances the bar of a phase, if the line is one of its events.
func (p *Phases) Line(text lines.Line) {
	line, err := checkevents.Decode(text.Text)
	if err != nil {
		return
	}
	if !p.isEvents {
		p.Close()
		p.isEvents = true
	}
	if line.Event == checkevents.Skipped || line.Event == checkevents.Output && !line.AnnouncesFailure() {
		return
	}
	bar := p.of(line.Phase)
	if line.Event != checkevents.RunFinished {
		bar.running[line.Stream] = true
		bar.advance(line)
		return
	}
	delete(bar.running, line.Stream)
	if len(bar.running) == 0 {
		bar.Done()
		delete(p.byPhase, line.Phase)
	}
	p.board.Verdict(strings.TrimSuffix(line.Producer(), "/"+line.Phase), result.Verdict(line.Status))
}

func (bar *phaseBar) advance(line *checkevents.Line) {
	if line.Counts != nil {
		bar.totals[line.Stream] = line.Counts.Total
		expected := 0
		for _, total := range bar.totals {
			expected += total
		}
		bar.Expect(expected)
	}
	if line.Test == nil {
		return
	}
	test := line.Test.Result()
	switch key := line.Stream + "\x00" + test.Key(); line.Event {
	case checkevents.TestStarted:
		bar.Event(result.Event{Kind: result.TestStarted, Test: test})
	case checkevents.Output:
		test.Status, bar.announced[key] = result.Failed, true
		bar.Event(result.Event{Kind: result.TestPreviewed, Test: test})
	case checkevents.TestFinished:
		bar.Event(result.Event{Kind: result.TestFinished, Test: test, Previewed: bar.announced[key]})
		delete(bar.announced, key)
	}
}

// Close takes all bars away.
func (p *Phases) Close() {
	for _, bar := range p.byPhase {
		bar.Done()
	}
	clear(p.byPhase)
}
