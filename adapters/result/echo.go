package result

import (
	"cmp"
	"slices"
)

// withoutEchoes drops a run that only says again what its neighbour says: a
// scraped summary beside a report of the same run, or a console report before
// the machine-readable one. Their totals agree, so no failure is lost, and
// the echo's errors and exit code pass to the run that stays.
func withoutEchoes(runs []*run) []*run {
	previous, dropped := map[string]*run{}, map[*run]bool{}
	for _, later := range runs {
		stream := later.source.Stream
		earlier := previous[stream]
		previous[stream] = later
		if earlier == nil || earlier.source.Format == later.source.Format {
			continue
		}
		echo, kept := earlier, later
		if later.scrapedTotals() {
			echo, kept = later, earlier
		}
		restates := (later.ending.Restates || echo.isQuietBeside(kept)) && namesFirstTest(kept, echo)
		if (echo.scrapedTotals() || restates) && sameTotals(echo, kept) {
			dropped[echo], previous[stream] = true, nil
			kept.inherit(echo)
		}
	}
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return dropped[r] })
}

func (r *run) scrapedTotals() bool {
	return len(r.tests) == 0 && cmp.Or(r.ending.Confidence, r.source.Confidence) == Scraped
}

// isQuietBeside reports a console that names no pass, beside a report that names all.
func (r *run) isQuietBeside(report *run) bool {
	return r.source.Confidence == Parsed && r.ending.Quiet.Has(Passed) && report.source.Confidence == Exact
}

// namesFirstTest tells a second report of a run from another run with the same totals.
func namesFirstTest(report, console *run) bool {
	return len(console.tests) == 0 || slices.ContainsFunc(report.tests, console.tests[0].mayRestate)
}

func sameTotals(a, b *run) bool {
	if !a.ending.Complete || !b.ending.Complete {
		return false
	}
	first, second := a.report(false).Counts, b.report(false).Counts
	// PHPUnit reports a risky test as failed, and its summary does not count it so.
	sameFailures := first.Failed == second.Failed || a.scrapedTotals() && first.Failed < second.Failed
	return first.Total() == second.Total() && sameFailures
}

func (r *run) inherit(echo *run) {
	if len(r.errors) == 0 {
		r.errors = echo.errors
	}
	r.troubles = append(r.troubles, echo.troubles...)
	if echo.exitCode != nil {
		r.stateExit(*echo.exitCode)
	}
}
