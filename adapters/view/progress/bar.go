package progress

import (
	"fmt"
	"strings"
	"time"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

const (
	barWidth = 20
	// The report lists every failure; progress only says that they have begun.
	maxNamedFailures = 20
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// Bar is the progress of one run or phase. Its methods may be called from any goroutine.
type Bar struct {
	board        *Board
	row          Row
	failures     []Failure
	guesses      []*Bar
	kept         bool // in snapshots, after its Done
	namesFailure bool
}

// NameFailures makes the bar print each failing test as it happens.
func (bar *Bar) NameFailures() {
	bar.board.mu.Lock()
	defer bar.board.mu.Unlock()
	bar.namesFailure = true
}

// Expect says how many tests or steps there will be.
func (bar *Bar) Expect(total int) {
	bar.board.mu.Lock()
	defer bar.board.mu.Unlock()
	bar.row.Expected = total
}

// Event counts what a reader learned.
func (bar *Bar) Event(event result.Event) {
	board := bar.board
	board.mu.Lock()
	defer board.mu.Unlock()
	bar.noteFailure(event)
	if event.Kind == result.TestStarted {
		bar.row.Current = event.Test.Name
	}
	if !event.IsOutcome() {
		return
	}
	bar.row.Current = ""
	bar.row.Counts.Add(event.Test.Status, 1)
	if event.Test.Status == result.Failed && bar.namesFailure && bar.row.Counts.Failed <= maxNamedFailures {
		board.print(bar.row.Label + ": " + board.paint.Bad("failed") + " " + terminal.Line(event.Test.FullName()))
	}
}

// Doing shows a step of work that is not a test.
func (bar *Bar) Doing(step string) {
	bar.board.mu.Lock()
	defer bar.board.mu.Unlock()
	bar.row.Current = step
}

// Done takes the bar away.
func (bar *Bar) Done() {
	bar.board.mu.Lock()
	defer bar.board.mu.Unlock()
	bar.board.remove(bar)
}

func (bar *Bar) plainLine() string {
	line := fmt.Sprintf("%s: running for %s", bar.row.Label, time.Since(bar.row.Started).Round(time.Second))
	if bar.row.Counts.Total() > 0 {
		line += ", " + bar.row.Counts.String()
	}
	if bar.row.Current != "" {
		line += ", now " + terminal.Line(bar.row.Current)
	}
	return line
}

func (bar *Bar) liveLine() string {
	paint, elapsed := bar.board.paint, time.Since(bar.row.Started)
	parts := []string{string(spinner[int(elapsed/redrawEvery)%len(spinner)]), paint.Bold(bar.row.Label)}
	if done := bar.row.Counts.Total(); done > 0 {
		parts = append(parts, bar.gauge(max(done, bar.row.Expected)), bar.row.Counts.String())
	}
	parts = append(parts, paint.Faint(fmt.Sprintf("%.1fs %s", elapsed.Seconds(), terminal.Line(bar.row.Current))))
	return strings.Join(parts, " ")
}

// gauge shows the share of failures and, where the total is known, what is left.
func (bar *Bar) gauge(total int) string {
	paint := bar.board.paint
	red := (bar.row.Counts.Failed*barWidth + total - 1) / total
	filled := max(red, bar.row.Counts.Total()*barWidth/total)
	return paint.Good(strings.Repeat("█", filled-red)) + paint.Bad(strings.Repeat("▓", red)) +
		paint.Faint(strings.Repeat("░", barWidth-filled))
}
