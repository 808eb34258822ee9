package progress

import (
	"slices"

	"runparity/adapters/result"
)

// Guess returns an observer of results that are not believed yet. Only snapshots show them, until forget.
func (bar *Bar) Guess() (observe func(result.Event), forget func()) {
	board, guess := bar.board, &Bar{}
	board.mu.Lock()
	defer board.mu.Unlock()
	bar.guesses = append(bar.guesses, guess)
	observe = func(event result.Event) {
		board.mu.Lock()
		defer board.mu.Unlock()
		guess.noteFailure(event)
		if event.IsOutcome() {
			guess.row.Counts.Add(event.Test.Status, 1)
		}
	}
	return observe, func() {
		board.mu.Lock()
		defer board.mu.Unlock()
		bar.guesses = without(bar.guesses, guess)
	}
}

// Amend takes the text that a previewed failure has by now.
func (bar *Bar) Amend(test *result.Test) {
	bar.board.mu.Lock()
	defer bar.board.mu.Unlock()
	for _, holder := range append(slices.Clip(bar.guesses), bar) {
		if holder.previewOf(test) >= 0 {
			holder.noteFailure(result.Event{Kind: result.TestPreviewed, Test: test})
		}
	}
}

// withGuesses is the bar as a snapshot shows it.
func (bar *Bar) withGuesses() *Bar {
	sum := *bar
	for _, guess := range bar.guesses {
		sum.row.Counts, sum.failures = sum.row.Counts.Plus(guess.row.Counts), slices.Concat(sum.failures, guess.failures)
	}
	return &sum
}
