package progress

import (
	"strings"
	"time"

	"runparity/adapters/result"
	"runparity/adapters/view"
)

const maxOutputLines = 80

// Outcome is how a run or a phase ended.
type Outcome struct {
	Verdict result.Verdict
	Claimed bool // as in Row
	Reason  string
	Output  string         // of a command that failed, in clean lines
	Report  *result.Report // replaces what the events told; may be nil
	Stored  bool           // the history has it, or is to get it
	Run     int64
}

// OutcomeOf is that of a run with tests.
func OutcomeOf(report *result.Report) Outcome {
	outcome := Outcome{Verdict: report.Verdict(), Report: report}
	if doubts := report.AllDoubts(); len(doubts) > 0 {
		outcome.Reason = doubts[0].String()
	}
	return outcome
}

// Keep lets the bar outlast its Done in snapshots, as one that still runs. It owes an End.
func (bar *Bar) Keep() {
	bar.board.mu.Lock()
	defer bar.board.mu.Unlock()
	bar.kept = true
}

// End keeps the bar in snapshots, with its outcome. The terminal shows nothing of it.
func (bar *Bar) End(outcome Outcome) {
	bar.board.mu.Lock()
	defer bar.board.mu.Unlock()
	bar.end(outcome)
}

func (bar *Bar) end(outcome Outcome) {
	row, board := &bar.row, bar.board
	bar.kept, row.Ended, row.Current, row.Expected = true, time.Now(), "", 0
	row.Verdict, row.Claimed, row.Run = outcome.Verdict, outcome.Claimed, outcome.Run
	bar.guesses, row.Reason = nil, shortLine(outcome.Reason)
	row.Output = strings.Clone(view.Excerpt(outcome.Output, maxOutputLines, maxLineBytes))
	if report := outcome.Report; report != nil {
		row.Counts, bar.failures = report.Counts, nil
		for i := range report.Errors {
			bar.noteFailure(result.Event{Kind: result.RunErred, Error: &report.Errors[i]})
		}
		for _, test := range report.Failures() {
			bar.noteFailure(result.Event{Kind: result.TestFinished, Test: test})
		}
	}
	if outcome.Stored {
		board.past.Stored = true
	} else if row.IsBad() {
		board.past.Unstored = true
	}
	board.sumUp()
}

// StoredAs gives the number of a run that was stored after its End.
func (bar *Bar) StoredAs(run int64) {
	bar.board.mu.Lock()
	defer bar.board.mu.Unlock()
	bar.row.Run = run
}
