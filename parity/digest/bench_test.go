package digest

import (
	"io"
	"testing"
	"time"

	"runparity/fixtures/large"
	"runparity/harness"
	"runparity/parity/compare"
)

// BenchmarkLargeHistory has all of its runs in the period.
func BenchmarkLargeHistory(b *testing.B) {
	session := &harness.Session{Database: large.History(b), Stderr: io.Discard}
	var allowed []compare.Allowance
	for _, pattern := range large.Patterns() {
		allowed = append(allowed, compare.Allowance{Test: pattern})
	}
	for b.Loop() {
		digest := must(Read(session, Options{Now: time.Now(), Quarantine: compare.NewAllowList(allowed, time.Now())}))
		failing, flaky, quarantined := len(digest.Failing), len(digest.Flaky), len(digest.Quarantined)
		if failing < large.Broken || flaky != large.Flakes || quarantined != large.Quarantined {
			b.Fatalf("%d failing, %d flaky, %d quarantined", failing, flaky, quarantined)
		}
		b.ReportMetric(float64(len(digest.Slower)), "slower")
	}
}
