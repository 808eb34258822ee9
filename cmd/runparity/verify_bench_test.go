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
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"runparity/adapters/view/progress"
	"runparity/fixtures/live"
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
		a := &app{stdout: io.Discard, stderr: os.Stderr, board: progress.NewBoard(io.Discard), notes: new(sync.Map)}
		if code := a.main([]string{"runparity", "verify", "-j", strconv.Itoa(jobs), "--before-parser", parser, "--after-parser", parser, dir}); code != 0 {
			b.Fatalf("exit %d", code)
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(100*(b.Elapsed().Seconds()/float64(b.N)/alone.Seconds()-1), "%-added")
	b.ReportMetric(float64(memory.Sys>>20), "MiB")
}
