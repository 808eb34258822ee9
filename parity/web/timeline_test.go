package web

import (
	"net/http"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/view"
	"runparity/history"
)

func TestATestHasOneMarkForEachCellAndNightAndItsFailuresGrouped(t *testing.T) {
	s := newSite(t)
	pipe, pty := capture.CellOf("", capture.Pipe), capture.CellOf("", capture.PTY)
	const passes = "1..1\nok - rounds\n  ---\n  duration_ms: 1500\n  ...\n"
	fails := func(message string) string {
		return "1..1\nnot ok - rounds\n  ---\n  message: " + message + "\n  ...\n"
	}
	for _, night := range []struct {
		commit string
		onPTY  []string
	}{
		{"aaaa", []string{passes}},
		{"bbbb", []string{fails("no room at 0xc000012340"), fails("no room at 0xc000056780")}},
		{"cccc", []string{fails("off by a cent"), passes}},
	} {
		meta := history.Meta{Commit: night.commit, Sources: night.commit, Group: night.commit}
		s.store(t, meta, pipe, passes)
		for _, console := range night.onPTY {
			s.store(t, meta, pty, console)
		}
	}
	page := s.get(t, view.TestAddress("", "rounds")).is(http.StatusOK).has("It failed in 3 of 8 runs",
		`<td class="bad" title="failed, `, `<td class="warn" title="failed in 1 of 2 runs, `, "<code>bbbb</code>",
		">2 times</b>", ">1 time</b>", "pipe 1.5s", "flaky --tty pty rounds", "bisect rounds",
		`href="logs?left=2&amp;right=5&amp;suite=&amp;name=rounds"`)
	if marks := strings.Count(page.body(), `<td class="`); marks != 6 {
		t.Errorf("three nights of two cells have %d marks", marks)
	}
}

func TestTheRunsOfOneCallShareARowAndHaveNoVerdictTogether(t *testing.T) {
	s := newSite(t)
	s.get(t, view.RunsAddress).is(http.StatusOK).has("runparity run")
	meta := history.Meta{Group: "call", Label: "nightly"}
	s.store(t, meta, capture.CellOf("", capture.Pipe), "1..1\nok - adds\n")
	s.store(t, meta, capture.CellOf("", capture.PTY), "1..1\nok - rounds\n")
	s.get(t, view.RunsAddress).is(http.StatusOK).has(`<a href="runs?group=call">1-2</a>`)
	s.get(t, view.RunsAddress.With("label", "weekly")).is(http.StatusOK).lacks("1-2")
	s.get(t, view.GroupAddress("call")).is(http.StatusOK).
		has(`<header class="">`, `href="compare?before=1&amp;after=2"`, "matrix --from 1")
}
