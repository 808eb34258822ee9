package history_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/fixtures/large"
	"runparity/history"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func BenchmarkLargeHistory(b *testing.B) {
	path := large.History(b)
	bytesEach := float64(must(os.Stat(path)).Size()) / (large.Runs * large.Tests)
	// Each round opens the history, as a command does.
	measure := func(name string, want int, query func(*history.History) int) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				reader := must(history.OpenToRead(path, nil))
				if got := query(reader); got != want {
					b.Fatalf("found %d, want %d", got, want)
				}
				reader.Close()
			}
			b.ReportMetric(bytesEach, "bytes/result")
		})
	}
	measure("test", large.Runs, func(h *history.History) int {
		return len(must(h.Timeline(must(h.FindTest("_9800")), history.Filter{})))
	})
	measure("flaky", large.Flakes, func(h *history.History) int { return len(must(h.Flaky(history.Filter{}))) })
}

func BenchmarkAdd(b *testing.B) {
	report := large.Report(200_000, rand.New(rand.NewPCG(1, 2)), false)
	var console bytes.Buffer
	for _, test := range report.Tests {
		for _, action := range []string{"run", "output", "output", "pass"} {
			fmt.Fprintf(&console, `{"Time":"2026-01-01T00:00:00.%09dZ","Action":%q,"Test":%q}`+"\n",
				test.Duration+time.Duration(console.Len()), action, test.ID)
		}
	}
	recording := &capture.Recording{
		Command: []string{"go", "test"}, Dir: "/shop", Started: time.Now(),
		Captures: []capture.Capture{{Console: capture.Bytes(console.Bytes())}},
	}
	fresh := func(b *testing.B) *history.History {
		h := must(history.Open(filepath.Join(b.TempDir(), "history.db"), nil))
		b.Cleanup(h.Close)
		return h
	}
	known := fresh(b)
	must(known.Add(history.Meta{}, recording, report))
	for name, open := range map[string]func(*testing.B) *history.History{
		"new tests": fresh, "known tests": func(*testing.B) *history.History { return known },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(console.Len()))
			for b.Loop() {
				must(open(b).Add(history.Meta{}, recording, report))
			}
		})
	}
}
