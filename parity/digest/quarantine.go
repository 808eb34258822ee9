package digest

import (
	"math"
	"slices"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/history"
	"runparity/parity/compare"
)

// Quarantined is a test whose failure an entry covered tonight, or an entry that covered none.
// The name of such an entry is its pattern, unless that fits only one test.
type Quarantined struct {
	Test
	State       State  `json:"state"`
	Pattern     string `json:"pattern"`
	Reason      string `json:"reason"`
	Expires     string `json:"expires,omitempty"` // the last day on which it holds
	ExpiresSoon bool   `json:"expiresSoon,omitzero"`
	Passes      int    `json:"passes,omitzero"` // in a row, up to tonight
	Group       int    `json:"group"`           // equal for the tests of one entry; 0 for a parent
}

// State is what has become of a quarantine.
type State string

// The states, with those that need attention first.
const (
	Expired  State = "expired"  // it covers nothing any more
	Crashed  State = "crashed"  // which it does not cover
	Unneeded State = "unneeded" // its tests have passed for longer than luck explains
	Unused   State = "unused"   // it names no test of a complete night
	Failing  State = "failing"
	Passing  State = "passing" // but it may well fail again
	NotRun   State = "not run"
)

var statesInOrder = []State{Expired, Crashed, Unneeded, Unused, Failing, Passing, NotRun}

// isIdle reports whether the entry is of no use as things stand.
func (q Quarantined) isIdle() bool {
	return slices.Contains([]State{Expired, Crashed, Unneeded, Unused}, q.State)
}

const (
	soon = 7 * 24 * time.Hour
	// A flake is taken to be cured once its run of passes is less likely than this.
	luck = 0.05
)

// held is a test that an entry names, in one of tonight's runs.
type held struct {
	sighting
	series *series
}

func (r *reader) reviewQuarantine(judged []*series) {
	entries := r.Quarantine.Quarantines()
	if len(entries) == 0 {
		return
	}
	covered, named := map[*compare.Allowance][]held{}, map[*compare.Allowance][]held{}
	for _, s := range judged {
		for _, run := range s.tonight().counted {
			for _, one := range s.gate(run).Quarantined {
				covered[one.By] = append(covered[one.By], held{sighting{one.Test, run}, s})
			}
		}
		for _, run := range s.tonight().firstRuns() {
			for _, entry := range entries {
				for _, test := range r.open(run).named[entry.Allowance] {
					named[entry.Allowance] = append(named[entry.Allowance], held{sighting{test, run}, s})
				}
			}
		}
	}
	for _, entry := range entries {
		r.lastGroup++
		item := Quarantined{Pattern: entry.Test, Reason: entry.Reason, Group: r.lastGroup}
		if !entry.Expires.IsZero() {
			item.Expires = entry.Expires.Format(time.DateOnly)
			item.ExpiresSoon = !entry.Expired && item.Expires <= r.Now.Add(soon).Format(time.DateOnly)
		}
		if failures := covered[entry.Allowance]; len(failures) > 0 {
			r.addCovered(item, failures)
		} else {
			r.addIdle(item, entry.Expired, named[entry.Allowance], judged[0])
		}
	}
}

// byTest gathers the cells of each test, in the order in which the tests first come.
func byTest(all []held) (firsts []held, cells [][]capture.Cell) {
	type key struct {
		history.TestName
		*series
	}
	places := map[key]int{}
	for _, one := range all {
		name := key{history.NameOf(one.test), one.series}
		if _, met := places[name]; !met {
			places[name], firsts, cells = len(firsts), append(firsts, one), append(cells, nil)
		}
		cells[places[name]] = append(cells[places[name]], one.run.Place())
	}
	return firsts, cells
}

func (r *reader) addCovered(item Quarantined, failures []held) {
	firsts, cells := byTest(failures)
	var parents []Quarantined
	for i, one := range firsts {
		failure := one.series.failureOf(history.NameOf(one.test), []sighting{one.sighting}, failing)
		item.Test, item.State = one.series.testOf(failure.name(), cells[i], one.run), Failing
		item.Next = failure.Next
		if failure.isParent {
			parent := item
			parent.Group = 0
			parents = append(parents, parent)
		} else {
			r.digest.Quarantined = append(r.digest.Quarantined, item)
		}
	}
	r.digest.Quarantined = append(r.digest.Quarantined, parents...)
}

// addIdle is for an entry that covered no failure tonight.
func (r *reader) addIdle(item Quarantined, expired bool, named []held, newest *series) {
	firsts, cells := byTest(named)
	item.Test = Test{Name: item.Pattern, Next: r.show(newest.tonight().newest())}
	if len(firsts) > 0 {
		name := history.NameOf(firsts[0].test)
		if len(firsts) == 1 {
			item.Test = firsts[0].series.testOf(name, cells[0], firsts[0].run)
		}
		item.Next = firsts[0].series.follow(name)
	}
	has := func(status result.Status) bool {
		return slices.ContainsFunc(named, func(one held) bool { return one.test.Status == status })
	}
	complete := len(r.digest.Incomplete) == 0
	switch {
	case expired:
		item.State = Expired
	case len(named) == 0 && complete:
		item.State = Unused
	case slices.ContainsFunc(named, func(one held) bool { return compare.Crashed(one.test) }):
		item.State = Crashed
	case has(result.Failed): // an earlier entry covers it
		item.State = Failing
	case !has(result.Passed):
		item.State = NotRun
	default:
		item.State, item.Passes = Unneeded, math.MaxInt
		for i, one := range firsts {
			passes, cured := one.series.recovery(one.series.track(history.NameOf(one.test)), cells[i])
			item.Passes = min(item.Passes, passes)
			if !cured || !complete {
				item.State = Passing
			}
		}
	}
	r.digest.Quarantined = append(r.digest.Quarantined, item)
}

// recovery counts a test's latest passes, and says whether they show it to be well.
// One pass does after a break. A flake needs more of them than luck gives, or a whole period.
func (s *series) recovery(track history.Track, cells []capture.Cell) (passes int, cured bool) {
	timeline := slices.DeleteFunc(s.timeline(track, cells), func(outcome history.Outcome) bool {
		return outcome.Status != result.Passed && outcome.Status != result.Failed
	})
	for passes < len(timeline) && !timeline[len(timeline)-1-passes].Failed() {
		passes++
	}
	if passes == 0 || s.nightOf[timeline[len(timeline)-1].Run] != s.last() {
		return passes, false
	}
	troubled := timeline[:len(timeline)-passes]
	if len(troubled) == 0 {
		troubled = s.flakesOf(track) // elsewhere
	} else if from := s.originOf(track, cells); !from.Flaky && from.earlier == 0 {
		return passes, true
	}
	if len(troubled) == 0 || troubled[len(troubled)-1].Run.Started.Before(s.Since) {
		return passes, true
	}
	troubled = troubled[slices.IndexFunc(troubled, history.Outcome.Failed):]
	// The first and the last are failures because they were chosen to be, so only what lies between tells the rate.
	rate := float64(max(1, troubled.Failures()-1)) / float64(len(troubled)+1)
	return passes, math.Pow(1-rate, float64(passes)) < luck
}
