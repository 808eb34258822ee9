package progress

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"runparity/adapters/result"
)

func namesAndMessages(board *Board) (told []string) {
	for _, failure := range board.Snapshot().Failures {
		told = append(told, failure.Name+": "+failure.Message)
	}
	return told
}

func TestAPreviewedFailureGetsItsTextLaterOrIsTakenBack(t *testing.T) {
	board := NewBoard(io.Discard)
	bar := board.Add("test")
	defer bar.Done()
	emit := result.Emit(bar.Event)
	rounds, flaky := failure("round").Test, failure("flaky").Test
	emit.Preview(rounds)
	emit.Preview(flaky)
	if got := namesAndMessages(board); !slices.Equal(got, []string{"round: ", "flaky: "}) {
		t.Errorf("previewed: %q", got)
	}
	rounds.Name, rounds.Edit().Message, flaky.Status = "rounds", "2 is not 3", result.Passed
	emit.Test(flaky)
	emit.Test(rounds)
	if got := namesAndMessages(board); !slices.Equal(got, []string{"rounds: 2 is not 3"}) {
		t.Errorf("finished: %q", got)
	}
}

func TestTheReportIsTheLastWord(t *testing.T) {
	board := NewBoard(io.Discard)
	bar := board.Add("test")
	bar.Keep()
	bar.Event(failure("passes on a retry"))
	bar.Done()
	if rows := board.Snapshot().Rows; len(rows) != 1 || rows[0].Verdict != "" {
		t.Fatalf("before its End: %+v", rows)
	}
	bar.End(OutcomeOf(&result.Report{Counts: result.Counts{Passed: 1}}))
	if now := board.Snapshot(); len(now.Failures) > 0 || now.Rows[0].Counts != (result.Counts{Passed: 1}) {
		t.Errorf("after it: %+v", now)
	}
}

func TestWhatWaitsAndWhatIsGuessedStayOffTheTerminal(t *testing.T) {
	board, _, screen := boardOnFile(t, true)
	board.Await("lint", "test", "build")
	bar := board.Add("test")
	defer bar.Done()
	bar.NameFailures()
	observe, forget := bar.Guess()
	observe(failure("adds"))
	board.mu.Lock()
	board.draw(80)
	board.mu.Unlock()
	if got := screen(); strings.Count(got, "\n") != 1 || strings.Contains(got, "failed") {
		t.Errorf("the terminal shows %q", got)
	}
	rows := board.Snapshot().Rows
	if len(rows) != 3 || !rows[0].Waits() || rows[1].Counts.Failed != 1 || !rows[2].Waits() {
		t.Errorf("the rows are %+v", rows)
	}
	forget()
	if now := board.Snapshot(); len(now.Failures) > 0 || now.Rows[1].Counts.Failed > 0 {
		t.Errorf("a guess is left in %+v", now)
	}
}

func TestHundredsOfRunsAndHugeFailuresMakeASmallSnapshot(t *testing.T) {
	const runs = 300
	board := NewBoard(io.Discard)
	always := failure("always").Test
	always.Edit().Message = strings.Repeat("a long line of a message\n", 10_000)
	for run := range runs {
		tests := []*result.Test{always, failure(fmt.Sprint(run, strings.Repeat("n", 10_000))).Test}
		bar := board.Add("pipe")
		bar.End(OutcomeOf(&result.Report{Tests: tests, Counts: result.Tally(tests)}))
		bar.Done()
	}
	now := board.Snapshot()
	if len(now.Rows) != maxEndedRows || now.Earlier.Bad != runs-maxEndedRows || !now.MoreFailures {
		t.Errorf("%d rows, after %+v; more failures: %t", len(now.Rows), now.Earlier, now.MoreFailures)
	}
	if first := now.Failures[0]; first.Times != runs || len(first.In) != 1 {
		t.Errorf("%s failed %d times, in %q", first.Name, first.Times, first.In)
	}
	if size := len(fmt.Sprint(now)); size > 50_000 {
		t.Errorf("it has %d bytes", size)
	}
}
