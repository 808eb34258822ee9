package adapters

import (
	"io"
	"testing"

	"runparity/adapters/result"
	"runparity/adapters/view/progress"
)

func TestAWatcherSeesAFailureAndItsTextBeforeTheNextPoint(t *testing.T) {
	const failing = "1..3\nok 1 - adds\nnot ok 2 - rounds\n  ---\n  message: 2 is not 3\n  ...\n"
	for name, test := range map[string]struct {
		before, after string
		atEnd         result.Counts
	}{
		"with a version":     {"TAP version 13\n", "ok 3\n", result.Counts{Passed: 2, Failed: 1}},
		"with none":          {"make: Entering directory\n", "ok 3\n", result.Counts{Passed: 2, Failed: 1}},
		"believed meanwhile": {"", "ok 3\n# Looks like you failed 1 test of 3.\n", result.Counts{Passed: 2, Failed: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			board := progress.NewBoard(io.Discard)
			bar := board.Add("test")
			defer bar.Done()
			decoder, _ := NewDecoder(Options{Observe: bar.Event, Glimpses: bar})
			_, _ = io.WriteString(decoder, test.before+failing)
			now := board.Snapshot()
			if len(now.Failures) != 1 || now.Failures[0].Message != "2 is not 3" || now.Rows[0].Counts.Total() != 2 {
				t.Errorf("while it runs: %+v", now)
			}
			_, _ = io.WriteString(decoder, test.after)
			report, err := decoder.Finish()
			now = board.Snapshot()
			if err != nil || report.Counts != test.atEnd || now.Rows[0].Counts != test.atEnd || now.Failures[0].Times != 1 {
				t.Errorf("at the end: %+v, %v", now, err)
			}
		})
	}
}
