package history

import (
	"cmp"
	"maps"
	"slices"
	"time"
	"unique"

	"runparity/adapters/capture"
)

// Flake is a test that both passed and failed under the same conditions, or passed on a retry.
type Flake struct {
	TestName
	// Failures of Runs. A pass on a retry is a failure. Conditions under which
	// the test never passed count for neither: there it may have been broken.
	Failures, Runs int
	Retried        int            // the failures that passed on a retry
	Cells          []capture.Cell // where it flaked
	LastFailure    *Run
}

// circumstances are all that may rightly decide a test's outcome.
type circumstances struct {
	job
	sources, runnerVersion string
}

// conditions stand for circumstances, and are quick to compare.
type conditions = unique.Handle[circumstances]

// Of unknown sources, only the runs of one invocation are known to share them. Logs may come from anywhere.
func (r *Run) conditions() conditions {
	switch {
	case r.known != nil:
		return r.known.conditions
	case r.IsLog() && r.Sources == "":
		return unique.Make(circumstances{sources: "log " + r.UID})
	default:
		return unique.Make(circumstances{r.job(), cmp.Or(r.Sources, "invocation "+r.Group), r.RunnerVersion})
	}
}

// AnyAlike reports whether two of the runs had the same conditions, so that they could show a flake.
func AnyAlike(runs []*Run) bool {
	seen := map[conditions]bool{}
	for _, run := range runs {
		seen[run.conditions()] = true
	}
	return len(seen) < len(runs)
}

// tally is one test's outcomes under one set of conditions.
type tally struct {
	passes, failures, retried int32
	lastFailure               *Run
}

// Flaky ranks the flaky tests of the runs that pass the filter, the highest rate of failure first.
func (h *History) Flaky(filter Filter) ([]Flake, error) {
	runs, err := h.executions(filter)
	if err != nil {
		return nil, err
	}
	return h.ledgerOf(runs, time.Time{}).Flaky()
}

// Flaky is History.Flaky for the runs since the ledger's moment.
func (l *Ledger) Flaky() ([]Flake, error) {
	if err := l.readRecent(); err != nil {
		return nil, err
	}
	runs, alike := l.sinceThen(), map[conditions][]int{}
	for _, run := range runs {
		alike[run.conditions()] = append(alike[run.conditions()], l.place[run.ID])
	}
	groups, byTrack := slices.Collect(maps.Values(alike)), map[Track]Flake{}
	var flakes []Flake
	ids := l.having(runs, anyFailure)
	names, err := l.names(ids)
	for _, id := range ids {
		track := l.trackOf(id)
		if _, known := byTrack[track]; !known {
			byTrack[track] = l.flakeOf(track, groups)
		}
		if flake := byTrack[track]; flake.Failures > 0 {
			flake.TestName, flake.Cells = names[id], slices.Clone(flake.Cells)
			flakes = append(flakes, flake)
		}
	}
	slices.SortFunc(flakes, func(a, b Flake) int {
		byRate := cmp.Compare(b.Failures*a.Runs, a.Failures*b.Runs)
		return cmp.Or(byRate, cmp.Compare(b.Failures, a.Failures), a.compare(b.TestName))
	})
	return flakes, err
}

// flakeOf takes the places of the runs of each set of conditions.
func (l *Ledger) flakeOf(track Track, groups [][]int) (flake Flake) {
	for _, group := range groups {
		var t tally
		for _, at := range group {
			t.count(track[at], l.Runs[at])
		}
		flake.add(t)
	}
	return flake
}

// executions is List, oldest first, without the runs whose shards a later import merged again.
func (h *History) executions(filter Filter) ([]*Run, error) {
	runs, err := h.List(filter)
	if err != nil {
		return nil, err
	}
	merged, err := mergedRuns(h.db)
	runs = slices.DeleteFunc(runs, func(run *Run) bool { return merged[run.UID] })
	slices.SortFunc(runs, ByAge)
	for _, run := range runs {
		run.known = &identities{run.conditions(), run.Job(), run.command()}
	}
	return runs, h.explain(err)
}

// ByAge orders runs, the oldest first.
func ByAge(a, b *Run) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) }

func (t *tally) count(letter byte, run *Run) {
	switch letter {
	case passed:
		t.passes++
	case failed:
		t.failures, t.lastFailure = t.failures+1, run
	case passedOnRetry:
		t.retried, t.lastFailure = t.retried+1, run
	}
}

func (f *Flake) add(t tally) {
	if t.passes+t.retried == 0 {
		return
	}
	f.Runs += int(t.passes + t.failures + t.retried)
	if t.lastFailure == nil {
		return
	}
	f.Failures, f.Retried = f.Failures+int(t.failures+t.retried), f.Retried+int(t.retried)
	if cell := t.lastFailure.Cell; !slices.Contains(f.Cells, cell) {
		f.Cells = append(f.Cells, cell)
		slices.SortFunc(f.Cells, compareCells)
	}
	if f.LastFailure == nil || ByAge(t.lastFailure, f.LastFailure) > 0 {
		f.LastFailure = t.lastFailure
	}
}

func compareCells(a, b capture.Cell) int { return cmp.Compare(a.String(), b.String()) }
