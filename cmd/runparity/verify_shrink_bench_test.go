package main

import (
	"fmt"
	"io"
	"path/filepath"
	"testing"

	"runparity/adapters/view/progress"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/parity/compare"
	"runparity/parity/verify"
)

const shrinkParsers = `
def old(log):
    rows = [line.split(" - ") for line in log.splitlines() if " - " in line]
    return {name: "failed" if mark.startswith("not") else "passed" for mark, name in rows}

def new(log):
    return {name: status for name, status in old(log).items() if " " not in name}
`

// BenchmarkShrinkHundredLines shrinks 25 lost tests of one capture, with loaded parsers.
func BenchmarkShrinkHundredLines(b *testing.B) {
	live.Need(b, "python3")
	dir, console := b.TempDir(), "TAP version 13\n1..100\n"
	for i := 1; i <= 100; i++ {
		console += fmt.Sprintf("ok %d - case%c%d\n", i, " ---"[i%4], i)
	}
	live.WriteAll(b, dir, map[string]string{"logs.py": shrinkParsers, "run.log": console})
	for b.Loop() {
		session := &harness.Session{Stderr: io.Discard, Board: progress.NewBoard(io.Discard)}
		comparison, err := verify.Run(b.Context(), session, verify.Options{
			BeforeParser: "python:logs.py:old", AfterParser: "python:logs.py:new", Dir: dir,
			Paths: []string{filepath.Join(dir, "run.log")}, Shrink: b.TempDir(), Jobs: 2, Allowed: &compare.AllowList{},
		})
		if err != nil || len(comparison.Changes) != 25 || comparison.Changes[24].Shrunk == "" {
			b.Fatal(comparison, err)
		}
	}
}
