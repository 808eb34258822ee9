package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"runparity/adapters/view/progress"
	"runparity/fixtures/live"
	"runparity/harness"
	"runparity/parity/compare"
	"runparity/parity/verify"
)

// BenchmarkVerifyThousandCaptures sets verify beside starting the same parsers, as many at once, and nothing else.
func BenchmarkVerifyThousandCaptures(b *testing.B) {
	live.Need(b, "sh", "awk")
	const captures, jobs = 1000, 4
	dir, parser := b.TempDir(), "sleep 0.05; awk '"+awkParser+"'"
	console := []byte("TAP version 13\n1..100\n")
	for i := 1; i <= 100; i++ {
		console = fmt.Appendf(console, "ok %d - case %d\n", i, i)
	}
	for i := range captures {
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(i)+".log"), console, 0o644); err != nil {
			b.Fatal(err)
		}
	}
	var group errgroup.Group
	group.SetLimit(jobs)
	started := time.Now()
	for range 2 * captures {
		group.Go(func() error {
			cmd := exec.Command("sh", "-c", parser)
			cmd.Stdin = bytes.NewReader(console)
			return cmd.Run()
		})
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}
	alone := time.Since(started)
	for b.Loop() {
		session := &harness.Session{Stderr: os.Stderr, Board: progress.NewBoard(io.Discard)}
		options := verify.Options{
			BeforeParser: parser, AfterParser: parser, Paths: []string{dir}, Jobs: jobs, Allowed: &compare.AllowList{},
		}
		if comparison, err := verify.Run(b.Context(), session, options); err != nil || !comparison.Holds() {
			b.Fatal(err)
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(100*(b.Elapsed().Seconds()/float64(b.N)/alone.Seconds()-1), "%-added")
	b.ReportMetric(float64(memory.Sys>>20), "MiB")
}
