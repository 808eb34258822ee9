package web

import (
	"fmt"
	"net/http"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/history"
)

func twoCells(t *testing.T, left, right string) *site {
	s, meta := newSite(t), history.Meta{Group: history.NewGroup()}
	s.store(t, meta, capture.CellOf(capture.Single, capture.Pipe), left)
	s.store(t, meta, capture.CellOf(capture.Multi, capture.Pipe), right)
	return s
}

func TestLogsAreAlignedAtTheFirstTestThatDiffers(t *testing.T) {
	s := twoCells(t, "1..3\nnot ok - pays\nok - adds\nok - rounds\n",
		"1..4\nok - ships\nnot ok - pays\nok - adds\n# price 2.5\nnot ok - rounds\n")
	first := s.get(t, view.LogsAddress(1, 2)).has("Aligned at rounds", "price 2.5", "test 1 of 3").chooses("4 6")
	s.click(first, "Swap sides").chooses("6 4")
	s.click(first, "whole log").has("Log of run 1").chooses("4")
	lacking := s.click(first, "↓ Next test").has("Aligned at ships", "This run does not name the test").chooses("2")
	s.click(lacking, "↓ Next test").has("Aligned at pays").lacks("↓").chooses("2 3")
	s.click(s.get(t, lineAddress(1, 1, 3)), "Beside multi/pipe").has("Aligned at adds").chooses("4 3")
	s.get(t, view.LogsAddress(1, 2).Of("cart", "adds")).has("Neither run has the test cart &gt; adds")
	s.get(t, view.LogsAddress(1, 3)).is(http.StatusNotFound)
}

func TestLogsThatAgreeOpenAtAFailureOrTheirStart(t *testing.T) {
	for console, chosen := range map[string]string{
		"1..2\nok - adds\nnot ok - pays\n":     "3 3",
		"1..2\nok - adds\nBail out! no disk\n": "3 3",
		"1..1\nok - adds\n":                    "",
	} {
		twoCells(t, console, console).get(t, view.LogsAddress(1, 2)).has("ok - adds").chooses(chosen)
	}
}

func TestASideWithNoLinesSaysSo(t *testing.T) {
	s := newSite(t)
	report := &result.Report{Tests: []*result.Test{{Name: "adds", Status: result.Passed}}}
	left, right := s.storeAs(t, report, capture.Capture{Console: capture.Bytes(".")}), s.storeAs(t, report)
	s.get(t, view.LogsAddress(left, right).Of("", "adds")).chooses("").
		has("No line of this log names the test", "This run has no log.")
}

// BenchmarkLogsOfManyTests has 20,000 tests in 2,000 captures on each side.
func BenchmarkLogsOfManyTests(b *testing.B) {
	s, consoles := newSite(b), make([]string, 2000)
	for at := range consoles {
		consoles[at] = fmt.Sprintf("1..10\nnot ok - rounds %d\n", at)
		for n := range 9 {
			consoles[at] += fmt.Sprintf("ok - adds %d to %d\n", n, at)
		}
	}
	for range 2 {
		s.store(b, history.Meta{}, capture.Cell{}, consoles...)
	}
	for name, address := range map[string]view.Address{"one": lineAddress(2, 1000, 2), "two": view.LogsAddress(1, 2)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.get(b, address).is(http.StatusOK)
			}
		})
	}
}
