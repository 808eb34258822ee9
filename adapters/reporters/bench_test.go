package reporters_test

import (
	"io"
	"runtime"
	"testing"

	"runparity/adapters/reporters"
)

// BenchmarkReporters writes 200,000 tests. MiB-held is all the memory that the
// process has taken so far, the report's own included.
func BenchmarkReporters(b *testing.B) {
	report := manyTests(200_000)
	others := []string{"detailed", "compact", "github", "markdown", "html", "exec:cat"}
	for _, name := range append(others, machineReadable...) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				set, err := reporters.Open([]string{name}, reporters.Setting{Stdout: io.Discard})
				if err == nil {
					err = report.Replay(set)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/(1<<20), "MiB-held")
		})
	}
}
