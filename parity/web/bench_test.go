package web

import (
	"net/http"
	"testing"
	"time"

	"runparity/adapters/sys/memory"
	"runparity/adapters/view"
	"runparity/fixtures/large"
	"runparity/parity/compare"
)

// BenchmarkLargeHistory asks for each page as a browser does. No request keeps anything of the history for the next.
func BenchmarkLargeHistory(b *testing.B) {
	memory.MakeRoom(roomForPages)
	memory.Pace()
	s := newSite(b)
	s.session.Database = large.History(b)
	var allowed []compare.Allowance
	for _, pattern := range large.Patterns() {
		allowed = append(allowed, compare.Allowance{Test: pattern})
	}
	s.Quarantine = func() (*compare.AllowList, error) { return compare.NewAllowList(allowed, time.Now()), nil }
	const last = large.Runs
	broken, flake := large.Name(large.Tests-49), large.Name(large.Tests-200)
	for _, page := range []struct {
		name    string
		address view.Address
		has     string
	}{
		{"overview", view.OverviewAddress.With("since", "520w"), "KeyError"},
		{"overview of a day", view.OverviewAddress.With("since", "1d"), "KeyError"},
		{"runs", view.RunsAddress, "nightly"},
		{"run", view.RunAddress(last), broken.Name},
		{"test", view.TestAddress(flake.Suite, flake.Name), "assert 4"},
		{"compare", view.ComparisonAddress(last-20, last), "KeyError"},
		{"log", view.ConsoleAddress(last), "test_module_0.py"},
		{"logs", view.LogsAddress(last-1, last).Of(broken.Suite, broken.Name), broken.Name},
		{"live", view.LiveAddress, "runparity"},
	} {
		b.Run(page.name, func(b *testing.B) {
			var got answer
			for b.Loop() {
				got = s.get(b, page.address)
			}
			got.is(http.StatusOK).has(page.has)
			b.ReportMetric(float64(got.Body.Len())/1e3, "kB")
		})
	}
}
