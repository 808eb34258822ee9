package progress

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"runparity/adapters/result"
)

// boardOnFile returns a board, other output to the same place, and what a screen would show of both.
func boardOnFile(t *testing.T, live bool) (*Board, io.Writer, func() string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	board := &Board{out: file, live: live}
	return board, board.Above(file), func() string {
		board.mu.Lock()
		defer board.mu.Unlock()
		written, _ := os.ReadFile(file.Name())
		return afterErasures(string(written))
	}
}

var erasure = regexp.MustCompile(`\x1b\[(\d)A\r\x1b\[J`)

func afterErasures(text string) string {
	at := erasure.FindStringSubmatchIndex(text)
	if at == nil {
		return text
	}
	rows := strings.SplitAfter(text[:at[0]], "\n")
	return afterErasures(strings.Join(rows[:len(rows)-1-int(text[at[2]]-'0')], "") + text[at[1]:])
}

func failure(name string) result.Event {
	return result.Event{Kind: result.TestFinished, Test: &result.Test{Name: name, Status: result.Failed}}
}

func TestFailuresAndTheBarShowAmidARunnersDots(t *testing.T) {
	board, console, screen := boardOnFile(t, true)
	bar := board.Add("test")
	bar.NameFailures()
	fmt.Fprint(console, "collected\na.py .F")
	bar.Event(failure("adds\x1b[2J"))
	board.mu.Lock()
	board.draw(80)
	board.mu.Unlock()
	const named = "collected\ntest: failed adds\\x1b[2J\n"
	if got := screen(); !strings.HasPrefix(got, named+"a.py .F\n") || !strings.Contains(got, "1 failed") {
		t.Errorf("while it runs: %q", got)
	}
	fmt.Fprint(console, ". [100%]\nno end")
	bar.Done()
	if got := screen(); got != named+"a.py .F. [100%]\nno end" {
		t.Errorf("at the end: %q", got)
	}
}

func TestProgressNeverBreaksIntoALineOfALog(t *testing.T) {
	board, console, screen := boardOnFile(t, false)
	bar := board.Add("test")
	defer bar.Done()
	bar.NameFailures()
	fmt.Fprint(console, "a.py .F")
	bar.Event(failure("adds"))
	fmt.Fprint(console, "F\n")
	bar.Event(failure("sums"))
	if got := screen(); got != "a.py .FF\ntest: failed sums\n" {
		t.Errorf("got %q", got)
	}
}
