package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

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
	announced map[string]*result.Test // failures that are counted, and whose test_finished is still to come

	// What its streams have said of themselves.
	verdict result.Verdict
	reason  string
	counts  result.Counts
	output  lines.Text
}

func (p *Phases) of(phase string) *phaseBar {
	if p.byPhase[phase] == nil {
		p.byPhase[phase] = &phaseBar{
			Bar: p.board.Add(phase), running: map[string]bool{}, totals: map[string]int{},
			announced: map[string]*result.Test{}, verdict: Skipped,
		}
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
	unstamped, _ := lines.CutStamp(text.Text)
	line, err := checkevents.Decode(unstamped)
	if err != nil {
		return
	}
	if !p.isEvents {
		p.Close()
		p.isEvents = true
	}
	if line.Event == checkevents.Skipped || line.Event == checkevents.Output && !line.AnnouncesFailure() {
		p.remark(line)
		return
	}
	bar := p.of(line.Phase)
	if line.Event != checkevents.RunFinished {
		bar.running[line.Stream] = true
		bar.advance(line)
		return
	}
	delete(bar.running, line.Stream)
	bar.endStream(line)
	if len(bar.running) == 0 {
		bar.finish()
		delete(p.byPhase, line.Phase)
	}
	p.board.Verdict(strings.TrimSuffix(line.Producer(), "/"+line.Phase), result.Verdict(line.Status))
}

// remark takes an event that starts no bar.
func (p *Phases) remark(line *checkevents.Line) {
	switch bar := p.byPhase[line.Phase]; {
	case bar == nil && line.Event == checkevents.Skipped:
		p.board.PassOver(line.Phase, Skipped, line.Reason)
	case bar != nil && line.Event == checkevents.Output:
		bar.output.AddString(ansi.Strip(strings.TrimRight(line.Text, "\r\n")))
	}
}

var bestFirst = []result.Verdict{Skipped, result.VerdictPassed, result.VerdictUntrusted, result.VerdictFailed}

// endStream takes the run_finished of one stream. The worst speaks for the phase.
func (bar *phaseBar) endStream(line *checkevents.Line) {
	verdict := cmp.Or(result.Verdict(line.Status), result.VerdictUntrusted)
	if !slices.Contains(bestFirst, verdict) {
		verdict, bar.reason = result.VerdictFailed, "ended as "+line.Status
	}
	if slices.Index(bestFirst, verdict) > slices.Index(bestFirst, bar.verdict) {
		bar.verdict = verdict
	}
	if line.ExitCode != nil && *line.ExitCode != 0 {
		bar.reason = fmt.Sprint("exited with code ", *line.ExitCode)
	}
	if line.Counts != nil {
		bar.counts = bar.counts.Plus(line.Counts.Result())
	}
}

func (bar *phaseBar) finish() {
	outcome := Outcome{Verdict: bar.verdict, Claimed: bar.verdict == result.VerdictPassed, Reason: bar.reason}
	if !outcome.Claimed {
		outcome.Output = bar.output.String()
	}
	bar.board.mu.Lock()
	defer bar.board.mu.Unlock()
	// Some producers give totals, and name few tests or none.
	if bar.counts.Total() >= bar.row.Counts.Total() && bar.counts.Failed >= bar.row.Counts.Failed {
		bar.row.Counts = bar.counts
	}
	bar.end(outcome)
	bar.board.remove(bar.Bar)
}

// Conclude takes the report of all that was read.
func (p *Phases) Conclude(report *result.Report) {
	if !p.isEvents {
		p.of("test").End(OutcomeOf(report))
	}
	p.board.Conclude(report)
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
		test.Status, bar.announced[key] = result.Failed, test
		bar.Event(result.Event{Kind: result.TestPreviewed, Test: test})
	case checkevents.TestFinished:
		previewed := bar.announced[key]
		if previewed != nil {
			*previewed, test = *test, previewed // a bar knows a preview by its pointer
		}
		bar.Event(result.Event{Kind: result.TestFinished, Test: test, Previewed: previewed != nil})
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
