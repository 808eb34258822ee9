package digest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/history"
	"runparity/parity/causes"
)

// Failure is a test that fails, or did until tonight.
type Failure struct {
	Test
	New bool `json:"new"` // it did not fail the night before
	// Good and Bad are the commits of its last pass and its first failure. A flake has neither.
	Good  string `json:"good"`
	Bad   string `json:"bad"`
	Cause string `json:"cause"`
	// Group is equal for the tests of one cause. It is 0 for a parent that only fails through its subtests.
	Group  int       `json:"group"`
	Run    int64     `json:"run"`    // of its last failure
	Since  time.Time `json:"since"`  // when it began to fail; for a flake, when it last did
	Nights int       `json:"nights"` // in which it has failed since
	Flaky  bool      `json:"flaky,omitzero"`
	// Earlier counts the times that it failed and passed again before, in the period.
	Earlier int `json:"earlier,omitzero"`
	// Tonight is "not run", "skipped" or "gone" for a test that neither passed nor failed.
	Tonight string `json:"tonight,omitempty"`

	failed       *result.Test
	isParent     bool
	table        string // the test that it is a subtest or a set of parameters of, if any
	someCells    bool   // it does not fail in every cell
	hasPassed    bool
	bySeed       bool
	needsCommand bool // for bisect
}

// sighting is a test's failure in a run.
type sighting struct {
	test *result.Test
	run  *history.Run
}

// fate is what became of a failure. Of one test's fates in several cells, the last of these decides.
type fate int

const (
	settled fate = iota // before tonight, or by its quarantine
	fixed
	gone
	skipped
	notRun
	failing
)

var fateWords = map[fate]string{gone: "gone", skipped: "skipped", notRun: "not run"}

// findFailures follows every test that failed in the last few nights.
func (s *series) findFailures() {
	var stillFailing, mended, silenced []Failure
	for _, name := range s.sighted {
		worst, deciding := settled, []sighting(nil)
		for _, seen := range s.latest[name] {
			if one := s.fateOf(seen); one > worst {
				worst, deciding = one, []sighting{seen}
			} else if one == worst {
				deciding = append(deciding, seen)
			}
		}
		if worst == settled {
			continue
		}
		failure := s.failureOf(name, deciding, worst)
		switch {
		case worst >= notRun:
			stillFailing = append(stillFailing, failure)
		case worst > fixed:
			silenced = append(silenced, failure)
		case !failure.Flaky && !s.failsInQuarantine(name):
			mended = append(mended, failure)
		}
	}
	s.digest.Failing = append(s.digest.Failing, s.grouped(stillFailing)...)
	s.digest.Fixed = append(s.digest.Fixed, byRange(s.grouped(mended))...)
	s.digest.Silenced = append(s.digest.Silenced, s.grouped(silenced)...)
}

// firstSighted is the oldest night whose reports are read.
func (s *series) firstSighted() int { return max(0, s.last()-graceNights-1) }

func (s *series) findSightings() {
	latest := map[history.TestName][]sighting{}
	add := func(test *result.Test, run *history.Run) {
		name := history.NameOf(test)
		if latest[name] == nil {
			s.sighted = append(s.sighted, name)
		}
		if !slices.ContainsFunc(latest[name], func(seen sighting) bool { return seen.run.Place() == run.Place() }) {
			latest[name] = append(latest[name], sighting{test, run})
		}
	}
	for at := s.last(); at >= s.firstSighted(); at-- {
		// A whole run tells more than its rerun.
		for _, run := range slices.Concat(s.nights[at].whole(), s.nights[at].counted) {
			for _, test := range s.gate(run).Failing {
				add(test, run)
			}
		}
		for _, run := range s.nights[at].counted {
			for _, covered := range s.gate(run).Quarantined {
				add(covered.Test, run)
			}
		}
	}
	s.latest = latest
}

func (s *series) fateOf(seen sighting) fate {
	track, from := s.track(history.NameOf(seen.test)), s.nightOf[seen.run]
	quarantined := s.gate(seen.run).covered[seen.test]
	if from == s.last() && !quarantined {
		return failing
	}
	found := notRun
	for at := from + 1; at <= s.last(); at++ {
		switch statuses := s.statusesIn(at, track, seen.run); {
		case statuses.Has(result.Passed) && at == s.last():
			return fixed
		case statuses.Has(result.Passed):
			return settled
		case !s.ranWhole(at, seen.run):
		case statuses != 0:
			found = skipped
		default:
			found = gone
		}
	}
	switch {
	case quarantined:
		return settled
	case found == notRun && s.last()-from > graceNights && s.lacksUntil(s.last(), seen.run):
		return gone
	}
	return found
}

// statusesIn returns what a test did in those runs of a night that can answer for its failure in an earlier run.
func (s *series) statusesIn(at int, track history.Track, failed *history.Run) (statuses result.StatusSet) {
	for _, outcome := range s.ledger.Timeline(track, s.nights[at].counted) {
		run := outcome.Run
		tookOver := run.Place() == failed.Place() && !s.nights[at].has(failed.Job()) && !s.lacks(at, failed)
		// A person who has changed the sources need not run the same command again.
		tried := !s.scheduled() && (run.Sources == "" || run.Sources != failed.Sources)
		if run.Job() == failed.Job() || tookOver || tried {
			statuses |= result.SetOf(outcome.Status)
		}
	}
	return statuses
}

// ranWhole reports whether a test that a night lacks is really no longer in the job of an earlier run.
func (s *series) ranWhole(at int, earlier *history.Run) bool {
	key := absence{at, earlier}
	if whole, known := s.complete[key]; known {
		return whole
	}
	byJob, hasOwn := map[history.Job][]*history.Run{}, s.nights[at].has(earlier.Job())
	whole := hasOwn || s.scheduled() && !s.lacks(at, earlier)
	for _, run := range s.nights[at].counted {
		if run.Job() == earlier.Job() || !hasOwn && run.Place() == earlier.Place() {
			byJob[run.Job()] = append(byJob[run.Job()], run)
			whole = whole && s.gate(run).Trouble == ""
		}
	}
	for _, runs := range byJob {
		whole = whole && coverageGap(runs) == ""
	}
	s.complete[key] = whole
	return whole
}

// failsInQuarantine is for a test that passes in one cell, and may be excused in another.
func (s *series) failsInQuarantine(name history.TestName) bool {
	outcomes := s.ledger.Timeline(s.track(name), s.tonight().counted)
	return slices.ContainsFunc(outcomes, func(outcome history.Outcome) bool { return outcome.Status == result.Failed })
}

func (s *series) failureOf(name history.TestName, sightings []sighting, its fate) Failure {
	seen := sightings[0]
	var cells []capture.Cell
	for _, one := range sightings {
		cells = append(cells, one.run.Place())
	}
	from := s.originOf(s.track(name), cells)
	failure := Failure{
		Test: s.testOf(name, cells, seen.run), Run: seen.run.ID, Since: seen.run.Started.UTC(), Nights: 1,
		Flaky: from.Flaky, Earlier: from.earlier, Tonight: fateWords[its], bySeed: from.MayFollowSeed(),
		failed: seen.test, isParent: s.gate(seen.run).parents[seen.test], hasPassed: from.Good != nil,
		table: s.gate(seen.run).tableOf(seen.test),
		someCells: slices.ContainsFunc(s.tonight().counted, func(run *history.Run) bool {
			return !run.Partial && !slices.Contains(cells, run.Place())
		}),
	}
	if from.Bad != nil { // an interrupted test is no failure to the index
		failure.Since, failure.Nights = from.since.UTC(), from.nights
	}
	failure.New = its == failing && failure.Nights == 1
	if from.Bad != nil && !from.Flaky {
		failure.Bad = from.Bad.Run.Commit
	}
	if from.Good != nil && !from.Flaky {
		failure.Good = from.Good.Run.Commit
	}
	switch {
	case its < notRun:
		failure.Next = s.follow(name)
	case from.Flaky:
		failure.Next = s.investigate(name, seen.run)
	case from.SpansCommits() && (canRepeat(seen.run) || s.HasSuite):
		failure.Next = s.bisect(name)
	case from.SpansCommits():
		failure.Next, failure.needsCommand = s.show(seen.run), true
	default:
		failure.Next = s.show(seen.run)
	}
	return failure
}

func (s *series) testOf(name history.TestName, cells []capture.Cell, run *history.Run) Test {
	test := Test{Name: name.Name, Suite: name.Suite, Label: s.label(), run: run.ID}
	for _, cell := range cells {
		if named := cell.String(); named != "" {
			test.Cells = append(test.Cells, named)
		}
	}
	slices.Sort(test.Cells)
	test.Cells = slices.Compact(test.Cells)
	return test
}

// grouped gives each failure its cause. Failures that began at different commits have different causes.
func (s *series) grouped(failures []Failure) (all []Failure) {
	type kind struct {
		good, bad, tonight string
		isNew, flaky       bool
	}
	var kinds []kind
	alike := map[kind][]Failure{}
	var parents []Failure
	for _, f := range failures {
		key := kind{f.Good, f.Bad, f.Tonight, f.New, f.Flaky}
		if f.isParent {
			f.Cause = "a subtest failed"
			parents = append(parents, f)
			continue
		} else if alike[key] == nil {
			kinds = append(kinds, key)
		}
		alike[key] = append(alike[key], f)
	}
	for _, key := range kinds {
		var together []Failure
		for _, cause := range causes.OfTests(alike[key], func(f Failure) *result.Test { return f.failed }) {
			s.lastGroup++
			for _, member := range cause.Members {
				member.Group, member.Cause = s.lastGroup, oneLine(cmp.Or(cause.Text, member.failed.Failure().Description))
				together = append(together, member)
			}
		}
		if !key.flaky {
			joinTables(together)
		}
		all = append(all, together...)
	}
	return append(all, parents...)
}

// Two rows of a table may have two faults. From so many messages on, each row just shows its own data.
const manyMessages = 3

// joinTables makes one group of the rows of a table, among failures that began together.
// A cause that other tests share stays apart.
func joinTables(failures []Failure) {
	tableOf := map[int]string{}
	for _, f := range failures {
		if table, met := tableOf[f.Group]; met && table != f.table {
			f.table = ""
		}
		tableOf[f.Group] = f.table
	}
	groups := map[string][]int{}
	for _, group := range slices.Sorted(maps.Keys(tableOf)) {
		groups[tableOf[group]] = append(groups[tableOf[group]], group)
	}
	for i, f := range failures {
		if table := tableOf[f.Group]; table != "" && len(groups[table]) >= manyMessages {
			failures[i].Group = groups[table][0]
		}
	}
}

// byRange makes one group of the tests that broke at the same commits. They were also fixed together.
func byRange(mended []Failure) []Failure {
	groups := map[[2]string]int{}
	for i, f := range mended {
		if commits := [2]string{f.Good, f.Bad}; f.Bad != "" && f.Group != 0 {
			groups[commits] = cmp.Or(groups[commits], f.Group)
			mended[i].Group = groups[commits]
		}
	}
	return mended
}

// oneLine joins the lines of a message, but for those in which pytest takes an assertion apart.
func oneLine(message string) string {
	message, _, _ = strings.Cut(message, "\n +  where ")
	return strings.Join(strings.Fields(message), " ")
}

// trail is all that the origin of a failure depends on, so that the many tests of one break share the work.
type trail struct {
	track history.Track
	cells string
}

// origin is where a test's latest failures began.
type origin struct {
	history.Onset
	since   time.Time // the first of the nights in a row in which it failed
	nights  int
	earlier int // series of failures before them, in the period
}

func (s *series) originOf(track history.Track, cells []capture.Cell) origin {
	key := trail{track, fmt.Sprint(cells)}
	if known, found := s.origins[key]; found {
		return known
	}
	own := s.timeline(track, cells)
	found := origin{Onset: own.Onset()}
	// Other labels, cells and calls of flaky may know it for a flake. Its commits stay this series' own.
	if found.Bad != nil && !found.Flaky && len(s.flakesOf(track)) > 0 {
		found.Flaky = own.Merged(s.flakesOf(track)).Onset().Flaky
	}
	found.Flaky = found.Flaky || found.MayFollowSeed()
	s.countNights(&found, own)
	s.origins[key] = found
	return found
}

// timeline returns a test's outcomes in some cells, night by night. In a
// night in which it failed, its passes in other jobs are left out: they are no sign that it was well.
func (s *series) timeline(track history.Track, cells []capture.Cell) (timeline history.Timeline) {
	timeline = make(history.Timeline, 0, len(s.nightOf))
	failedIn := map[history.Job]bool{}
	for _, runs := range s.runsIn(cells) {
		outcomes := s.ledger.Timeline(track, runs)
		if len(outcomes) > 1 && outcomes.Failures() > 0 {
			clear(failedIn)
			for _, outcome := range outcomes {
				failedIn[outcome.Run.Job()] = failedIn[outcome.Run.Job()] || outcome.Failed()
			}
			outcomes = slices.DeleteFunc(outcomes, func(o history.Outcome) bool { return !failedIn[o.Run.Job()] })
		}
		timeline = append(timeline, outcomes...)
	}
	return timeline
}

// runsIn returns the runs of each night in some cells.
func (s *series) runsIn(cells []capture.Cell) [][]*history.Run {
	key := fmt.Sprintf("%q", cells)
	if s.inCells[key] == nil {
		elsewhere := func(run *history.Run) bool { return !slices.Contains(cells, run.Place()) }
		for _, one := range s.nights {
			s.inCells[key] = append(s.inCells[key], slices.DeleteFunc(one.all(), elsewhere))
		}
	}
	return s.inCells[key]
}

// flakesOf returns the outcomes that show a test to be flaky, from all runs but those on somebody's edits.
// Two labels may stand for two machines, so one's failure and the other's pass show nothing.
func (s *series) flakesOf(track history.Track) history.Timeline {
	if flakes, known := s.flakes[track]; known {
		return flakes
	}
	byLabel := map[string]history.Timeline{}
	for _, outcome := range s.ledger.Timeline(track, s.ledger.Runs) {
		if label := cmp.Or(outcome.Run.Label, s.label()); outcome.Run.Edits == "" {
			byLabel[label] = append(byLabel[label], outcome)
		}
	}
	var flakes history.Timeline
	for _, timeline := range byLabel {
		flakes = flakes.Merged(timeline.Flakes())
	}
	s.flakes[track] = flakes
	return flakes
}

// countNights walks back through the nights in which the test passed or failed.
func (s *series) countNights(found *origin, timeline history.Timeline) {
	var failures []*history.Run // the first of each such night, or nil
	current := -1
	for _, outcome := range timeline {
		failed := outcome.Status == result.Failed
		if at := s.nightOf[outcome.Run]; at != current && (failed || outcome.Status == result.Passed) {
			current, failures = at, append(failures, nil)
		}
		if failed && failures[len(failures)-1] == nil {
			failures[len(failures)-1] = outcome.Run
		}
	}
	inLatest := true
	for at, run := range slices.Backward(failures) {
		switch {
		case run == nil:
			inLatest = found.nights == 0
		case inLatest:
			found.nights, found.since = found.nights+1, run.Started
		case failures[at+1] == nil && !run.Started.Before(s.Since):
			found.earlier++
		}
	}
}
