package history

import (
	"math"
	"slices"
	"unique"

	"runparity/adapters/result"
)

// Onset is where a test's latest failures, or its flaking, began.
type Onset struct {
	Good *Outcome // the last pass before Bad, and for a flake the last on other sources; nil if none is stored
	Bad  *Outcome // the first failure; nil for a test that never failed
	// Flaky says that the latest failure is no news: the test has both passed and failed under
	// the same conditions. Good and Bad then bound the first flake, which may have been possible earlier.
	Flaky bool
	// Failures of Runs, from Bad on. A pass on a retry is a failure.
	Failures, Runs int
}

// SpansCommits reports whether Good and Bad are of two known commits, so that one after Good may be to blame.
func (o Onset) SpansCommits() bool {
	if o.Good == nil {
		return false
	}
	good, bad := o.Good.Run.Commit, o.Bad.Run.Commit
	return good != "" && bad != "" && good != bad
}

// Under new seeds a test must fail so often in a row before a commit is blamed.
const failuresBeyondSeeds = 3

// MayFollowSeed reports whether the last pass had other seeds than the few failures since.
func (o Onset) MayFollowSeed() bool {
	if o.Good == nil {
		return false
	}
	good, bad := o.Good.Run, o.Bad.Run
	return good.Cell != bad.Cell && good.Place() == bad.Place() && o.Failures < failuresBeyondSeeds
}

// A series that a flake gives less often than this is taken for a change in the test.
const beyondChance = 0.01

// Onset finds where the latest failures began, in the timeline of one place. The test may have passed since.
//
// An unbroken series of failures began with its first. Those of a known flake began
// with its flaking, unless they are too many in a row for the rate at which it flakes.
func (t Timeline) Onset() Onset {
	t = t.comparable()
	last := len(t) - 1
	for last >= 0 && !t[last].Failed() {
		last--
	}
	if last < 0 {
		return Onset{}
	}
	flaked := t.flakyConditions()
	isFlake := func(outcome Outcome) bool { return outcome.Failed() && flaked[outcome.Run.conditions()] }
	series := last + 1
	for series > 0 && t[series-1].Failed() && !isFlake(t[series-1]) {
		series--
	}
	firstFlake := slices.IndexFunc(t, isFlake)
	if firstFlake < 0 || math.Pow(t[firstFlake:series].rate(), float64(last+1-series)) < beyondChance {
		return t.onsetAt(series, false)
	}
	return t.onsetAt(t.startOfFlaking(firstFlake, last), true)
}

// Failed reports whether the test failed, if only before a retry.
func (o Outcome) Failed() bool { return o.Status == result.Failed || o.PassedOnRetry }

// rate is the chance of a failure, kept off 0 and 1 where the runs are few.
func (t Timeline) rate() float64 { return float64(t.Failures()+1) / float64(len(t)+2) }

// comparable keeps the passes and failures. A pass of another command says nothing of sources on which the test fails.
func (t Timeline) comparable() Timeline {
	failing := map[string][]unique.Handle[job]{} // the commands, by their sources
	for _, outcome := range t {
		run := outcome.Run
		if outcome.Failed() && run.Sources != "" && !slices.Contains(failing[run.Sources], run.command()) {
			failing[run.Sources] = append(failing[run.Sources], run.command())
		}
	}
	return slices.DeleteFunc(slices.Clone(t), func(outcome Outcome) bool {
		commands := failing[outcome.Run.Sources]
		failsElsewhere := len(commands) > 0 && !slices.Contains(commands, outcome.Run.command())
		return !outcome.Failed() && (outcome.Status != result.Passed || failsElsewhere)
	})
}

// flakyConditions returns those under which the test both passed and failed.
func (t Timeline) flakyConditions() map[conditions]bool {
	seen, flaky := map[conditions]result.StatusSet{}, map[conditions]bool{}
	for _, outcome := range t {
		key := outcome.Run.conditions()
		seen[key] |= result.SetOf(outcome.Status)
		if outcome.PassedOnRetry || seen[key].Has(result.Passed) && seen[key].Has(result.Failed) {
			flaky[key] = true
		}
	}
	return flaky
}

// Flakes keeps the outcomes under the conditions in which the test both passed and failed.
func (t Timeline) Flakes() Timeline {
	flaked := t.flakyConditions()
	return slices.DeleteFunc(slices.Clone(t), func(outcome Outcome) bool { return !flaked[outcome.Run.conditions()] })
}

// Merged returns the outcomes of two timelines, oldest first, with one for each run.
func (t Timeline) Merged(other Timeline) Timeline {
	both := slices.Concat(t, other)
	slices.SortFunc(both, func(a, b Outcome) int { return ByAge(a.Run, b.Run) })
	return slices.CompactFunc(both, func(a, b Outcome) bool { return a.Run.ID == b.Run.ID })
}

// startOfFlaking walks back from the last failure, until the test was sound for longer than luck explains.
// Before its first proven flake a lone failure counts as one, and several in a row as a break that was mended.
func (t Timeline) startOfFlaking(firstFlake, last int) int {
	passRate := 1 - t[firstFlake:last+1].rate()
	start := last
	for at := last - 1; at >= 0; at-- {
		if !t[at].Failed() {
			continue
		}
		wasSound := math.Pow(passRate, float64(start-at-1)) < beyondChance
		wasBroken := at < firstFlake && at < start-1 && at > 0 && t[at-1].Failed()
		if wasSound || wasBroken {
			break
		}
		start = at
	}
	return start
}

func (t Timeline) onsetAt(bad int, flaky bool) Onset {
	onset := Onset{Bad: &t[bad], Flaky: flaky, Failures: t[bad:].Failures(), Runs: len(t) - bad}
	for at := bad - 1; at >= 0 && onset.Good == nil; at-- {
		onlyLucky := flaky && t[at].Run.sameSources(onset.Bad.Run)
		if t[at].Status == result.Passed && !onlyLucky {
			onset.Good = &t[at]
		}
	}
	return onset
}

func (r *Run) sameSources(other *Run) bool {
	return r.Sources != "" && r.Sources == other.Sources || r.conditions() == other.conditions()
}
