package digest

import (
	"cmp"
	"slices"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/history"
	"runparity/parity/causes"
	"runparity/parity/compare"
)

// Flake is a test that both passed and failed on the same sources.
type Flake struct {
	Test
	// Failures of Runs, in the period. Retried are the failures that passed on a retry.
	Failures int `json:"failures"`
	Runs     int `json:"runs"`
	Retried  int `json:"retried"`
	// CostMS is the time to run again what it failed: a suite for each red run, and the test for each retry.
	CostMS      int64  `json:"costMs"`
	Cause       string `json:"cause"`
	Group       int    `json:"group"` // equal for the tests of one cause; 0 for a parent
	Quarantined bool   `json:"quarantined,omitzero"`

	series   *series
	cells    []capture.Cell
	failedIn []*history.Run
	redRuns  int
	failed   *result.Test
}

func (f Flake) last() *history.Run { return f.failedIn[len(f.failedIn)-1] }

// The reports of old runs are opened for the costliest flakes, until they add up to so many tests.
// For the others the index has the first line of the failure.
const mostTestsTaken = 50_000

// findFlakes weighs those of the period.
func (s *series) findFlakes(known []history.Flake) {
	var names []history.TestName
	for _, flake := range known {
		names = append(names, flake.TestName)
	}
	s.weighed = s.weigh(names)
}

// rankFlakes lists the flakes of the period, and those that only other runs know for one but that failed in it.
func (r *reader) rankFlakes(judged []*series) {
	var flakes []Flake
	for _, s := range judged {
		met := map[history.TestName]bool{}
		for _, flake := range s.weighed {
			met[flake.name()] = true
		}
		others := only(r.digest.Failing, func(f Failure) bool { return f.Flaky && !met[f.name()] })
		flakes = slices.Concat(flakes, s.weighed, s.weigh(namesIn(s, others)))
	}
	slices.SortStableFunc(flakes, byCost)
	r.readFailures(flakes)
	for _, cause := range causes.OfTests(flakes, func(flake Flake) *result.Test { return flake.failed }) {
		r.lastGroup++
		for _, flake := range cause.Members {
			flake.Cause = oneLine(cause.Text)
			if flake.failed != nil {
				flake.Group = r.lastGroup
			}
			r.digest.Flaky = append(r.digest.Flaky, flake)
		}
	}
}

func byCost(a, b Flake) int {
	return cmp.Or(cmp.Compare(b.CostMS, a.CostMS), b.redRuns-a.redRuns, b.Failures-a.Failures)
}

// weigh counts what each test did in the series. One that never failed there is no flake of its.
func (s *series) weigh(names []history.TestName) (flakes []Flake) {
	var runs []*history.Run
	suiteTimes := map[*history.Run]time.Duration{}
	for _, one := range s.nights {
		if !one.newest().Started.Before(s.Since) {
			runs = append(runs, one.all()...)
		}
	}
	// One time for each job, so that a slow night does not decide the ranking.
	timeOfJob := map[history.Job]time.Duration{}
	for _, run := range slices.Backward(runs) {
		if _, known := timeOfJob[run.Job()]; !known && !run.Partial {
			timeOfJob[run.Job()] = s.suiteTime(run)
		}
		suiteTimes[run] = timeOfJob[run.Job()]
	}
	met, weighed := map[history.TestName]bool{}, map[history.Track]Flake{}
	for _, name := range names {
		track := s.track(name)
		if _, known := weighed[track]; !known {
			weighed[track] = s.weighTrack(track, runs, suiteTimes)
		}
		if flake := weighed[track]; flake.Failures > 0 && !met[name] {
			flake.Test, met[name] = s.testOf(name, flake.cells, flake.last()), true
			flakes = append(flakes, flake)
		}
	}
	return flakes
}

func (s *series) weighTrack(track history.Track, runs []*history.Run, times map[*history.Run]time.Duration) Flake {
	timeline := s.ledger.Timeline(track, runs)
	var cells []capture.Cell
	for _, outcome := range timeline {
		if outcome.Failed() && !slices.Contains(cells, outcome.Run.Place()) {
			cells = append(cells, outcome.Run.Place())
		}
	}
	if len(cells) == 0 {
		return Flake{}
	}
	from, flake := s.originOf(track, cells), Flake{series: s, cells: cells}
	if !from.Flaky && !timeline.IsFlaky() && len(s.flakesOf(track)) == 0 {
		return Flake{} // it differs between labels
	}
	for _, outcome := range timeline {
		decided := outcome.Failed() || outcome.Status == result.Passed
		// A break is not what the flake costs.
		broken := !from.Flaky && from.Bad != nil && outcome.Failed() && history.ByAge(outcome.Run, from.Bad.Run) >= 0
		if !decided || broken || !slices.Contains(cells, outcome.Run.Place()) {
			continue
		}
		flake.Runs++
		if outcome.Failed() {
			flake.Failures, flake.failedIn = flake.Failures+1, append(flake.failedIn, outcome.Run)
		}
		if outcome.PassedOnRetry {
			flake.Retried++
		} else if outcome.Failed() && !outcome.Run.Partial {
			flake.redRuns, flake.CostMS = flake.redRuns+1, flake.CostMS+times[outcome.Run].Milliseconds()
		}
	}
	return flake
}

// suiteTime is how long a run took. A log does not say, so its tests are added up.
func (r *reader) suiteTime(run *history.Run) (total time.Duration) {
	if run.Duration > 0 {
		return run.Duration
	}
	for _, timing := range r.timingsOf(run) {
		total += timing.Took
	}
	return total
}

// readFailures gives each flake its last failure and what follows from that, and ranks them again.
func (r *reader) readFailures(flakes []Flake) {
	taken, tests := map[*history.Run]bool{}, 0
	for i := range flakes {
		flake, run := &flakes[i], flakes[i].last()
		if !taken[run] && tests < mostTestsTaken {
			r.open(run)
			taken[run], tests = true, tests+run.Counts.Total()
		}
		var failures *compare.FirstFailures
		if r.opened[run] != nil {
			failures = r.opened[run].failures
		} else {
			headline, err := r.past.Headline(run, flake.name())
			r.keep(err)
			failures = r.Quarantine.FirstFailures(headline)
		}
		test, isParent := failures.Of(flake.name())
		if test == nil { // its report could not be read
			continue
		}
		flake.CostMS += int64(flake.Retried) * test.Duration.Milliseconds()
		flake.Next = flake.series.investigate(flake.name(), run)
		flake.Quarantined = failures.Quarantine(flake.name(), flake.cells...) != nil
		if !isParent {
			flake.failed = test
		}
	}
	slices.SortStableFunc(flakes, byCost)
}
