package result

import "slices"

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
		if (echo.scrapedTotals() || later.ending.Restates) && sameTotals(echo, kept) {
			dropped[echo], previous[stream] = true, nil
			kept.inherit(echo)
		}
	}
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return dropped[r] })
}

func (r *run) scrapedTotals() bool { return r.source.Confidence == Scraped && len(r.tests) == 0 }

func sameTotals(a, b *run) bool {
	if !a.ending.Complete || !b.ending.Complete {
		return false
	}
	first, second := a.report().Counts, b.report().Counts
	// PHPUnit reports a risky test as failed, and its summary does not count it so.
	return first.Total() == second.Total() && (first.Failed == second.Failed || a.scrapedTotals() && first.Failed < second.Failed)
}

func (r *run) inherit(echo *run) {
	if len(r.errors) == 0 {
		r.errors = echo.errors
	}
	if echo.exitCode != nil {
		r.stateExit(*echo.exitCode)
	}
}
