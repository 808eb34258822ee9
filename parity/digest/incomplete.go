package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/terminal"
	"runparity/history"
	"runparity/parity/compare"
)

// Gap is a reason why a night's failed tests are not all that is wrong with it.
type Gap struct {
	Why   string   `json:"why"`
	Label string   `json:"label,omitempty"`
	Where []string `json:"where"` // cells, and commands where a night has several
	Run   int64    `json:"run"`   // that shows it, or the last run of a job that is missing
	Next  string   `json:"next"`
}

// A job that is missing fails so many nights. After that it is taken to be retired.
const graceNights = 2

// gate is a run as the quarantine judges it.
type gate struct {
	compare.Gate
	parents map[*result.Test]bool // that failed only through their subtests
	covered map[*result.Test]bool
	failed  map[string]bool // the keys of its failed tests
}

// tableOf returns the key of the outermost failed test around a test, or its own without parameters: test_add[eur].
func (g *gate) tableOf(test *result.Test) string {
	for key := range adapters.Enclosing(test) {
		if g.failed[key] {
			return key
		}
	}
	if at := strings.IndexByte(test.Name, '['); at > 0 && strings.HasSuffix(test.Name, "]") {
		return strings.TrimSuffix(test.Key(), test.Name[at:])
	}
	return ""
}

func isRed(run *history.Run) bool { return run.Verdict != result.VerdictPassed }

func (r *reader) gate(run *history.Run) *gate {
	if !isRed(run) {
		return &gate{}
	}
	r.open(run)
	return r.gates[run]
}

func (r *reader) judge(run *history.Run, report *result.Report) *gate {
	judged, err := r.Quarantine.GateReport(r.past, run, report)
	r.keep(err)
	g := &gate{judged, adapters.FailedParents(report), map[*result.Test]bool{}, map[string]bool{}}
	for _, test := range report.Failures() {
		g.failed[test.Key()] = true
	}
	for _, one := range judged.Quarantined {
		g.covered[one.Test] = true
	}
	return g
}

// gap is a reason that a night is incomplete, and the run that shows it.
type gap struct {
	run *history.Run
	why string
}

func (s *series) findGaps() {
	gaps, retired := s.gapsOf(s.last())
	for _, one := range gaps {
		s.addGap(one.run, one.why)
	}
	var names []string
	for _, run := range retired {
		names = append(names, cmp.Or(s.placeOf(run), fmt.Sprint("the job of run ", run.ID)))
	}
	if len(names) > 0 {
		s.note("Taken to be retired, after %d nights without results: %s.", graceNights+1, terminal.List(names, mostNamed))
	}
	if s.scheduled() {
		s.noteFewerTests()
	}
}

// gapsOf returns those of a night, and the last run of each job that it is the first to do without.
func (s *series) gapsOf(at int) (gaps []gap, retired []*history.Run) {
	add := func(run *history.Run, why string) {
		if why != "" {
			gaps = append(gaps, gap{run, why})
		}
	}
	one, byJob := s.nights[at], map[history.Job][]*history.Run{}
	for _, run := range one.counted {
		byJob[run.Job()] = append(byJob[run.Job()], run)
	}
	// A check of phases alone is green, and shows nothing of the tests.
	explained := false
	for _, run := range one.counted {
		trouble, fails := s.troubleOf(run)
		add(run, trouble)
		explained = explained || trouble != "" || fails || run.Counts.Passed > 0
		if runs := byJob[run.Job()]; run == runs[0] {
			add(run, coverageGap(runs))
		}
	}
	if !explained {
		add(one.newest(), "no test passed")
	}
	if !s.scheduled() {
		return gaps, nil
	}
	lost, retired := s.lostJobs(at)
	return append(gaps, lost...), retired
}

// troubleOf says what is amiss in a run beyond failed tests, and whether some of those count.
// The report of an older run is not opened for that, so its failed tests may hide other trouble.
func (s *series) troubleOf(run *history.Run) (trouble string, fails bool) {
	switch {
	case s.nightOf[run] >= s.firstSighted():
		return s.gate(run).Trouble, len(s.gate(run).Failing) > 0
	case run.Verdict == result.VerdictUntrusted:
		return fmt.Sprintf("run %d is untrusted", run.ID), false
	case isRed(run) && run.Counts.Failed == 0:
		return fmt.Sprintf("run %d failed outside its tests", run.ID), false
	default:
		return "", isRed(run)
	}
}

// noteFewerTests is for a complete night that ran under half of the tests of the one before, as after a wrong filter.
func (s *series) noteFewerTests() {
	hasGap := slices.ContainsFunc(s.digest.Incomplete, func(gap Gap) bool { return gap.Label == s.label() })
	if hasGap || s.last() == 0 {
		return
	}
	before, now := s.nights[s.last()-1].testsRun(), s.tonight().testsRun()
	if 2*now < before {
		s.note("Only %d tests%s ran, after %d the night before.", now, s.ofLabel(), before)
	}
}

// testsRun counts those of the fullest cell.
func (n night) testsRun() (most int) {
	byPlace := map[capture.Cell]int{}
	for _, run := range n.firstRuns() {
		byPlace[run.Place()] += run.Counts.Passed + run.Counts.Failed
		most = max(most, byPlace[run.Place()])
	}
	return most
}

// addGap gives one reason one entry, in however many cells it holds.
func (s *series) addGap(run *history.Run, why string) {
	gaps := s.digest.Incomplete
	at := slices.IndexFunc(gaps, func(gap Gap) bool { return gap.Why == why && gap.Label == s.label() })
	if at < 0 {
		at, gaps = len(gaps), append(gaps, Gap{Why: why, Label: s.label(), Where: []string{}, Run: run.ID, Next: s.show(run)})
	}
	if place := s.placeOf(run); place != "" && !slices.Contains(gaps[at].Where, place) {
		gaps[at].Where = append(gaps[at].Where, place)
	}
	s.digest.Incomplete = gaps
}

// placeOf tells a run from the others of tonight.
func (s *series) placeOf(run *history.Run) string {
	sharesCell := func(other *history.Run) bool { return other.Place() == run.Place() && other.Job() != run.Job() }
	if !slices.ContainsFunc(s.tonight().counted, sharesCell) {
		return run.Place().String()
	}
	job := cmp.Or(shell.Join(run.Command), fmt.Sprint("the log of run ", run.ID))
	return strings.TrimSpace(run.Place().String() + " " + job)
}

// coverageGap says why the runs of one job do not add up to its whole suite.
func coverageGap(runs []*history.Run) string {
	whole := slices.DeleteFunc(slices.Clone(runs), func(run *history.Run) bool { return run.Partial })
	if len(whole) == 0 {
		return "only some of the tests ran"
	}
	if slices.ContainsFunc(whole, func(run *history.Run) bool { return run.Shard.Count == 0 }) {
		return ""
	}
	newest, present := whole[len(whole)-1], map[history.Shard]bool{}
	for _, run := range whole {
		if run.Commit == newest.Commit && run.Edits == newest.Edits {
			present[run.Shard] = true
		}
	}
	var missing []string
	for index := range newest.Shard.Count {
		shard := newest.Shard
		shard.Index = index + 1
		if !present[shard] {
			missing = append(missing, shard.String())
		}
	}
	switch len(missing) {
	case 0:
		return ""
	case 1:
		return "shard " + missing[0] + " is missing, or ran on other files"
	default:
		return "shards " + terminal.List(missing, mostNamed) + " are missing, or ran on other files"
	}
}

// lostJobs looks in a night for the jobs of the few before it.
func (s *series) lostJobs(at int) (lost []gap, retired []*history.Run) {
	met := map[history.Job]bool{}
	for back := 1; back <= min(graceNights+1, at); back++ {
		for _, run := range s.nights[at-back].whole() {
			expected := !met[run.Job()] && (run.Label != "" || run.Import != "")
			met[run.Job()] = true
			switch {
			case !expected || !s.lacksUntil(at, run): // a job that another took over is looked for as that one
			case back > graceNights:
				retired = append(retired, run)
			default:
				lost = append(lost, gap{run, fmt.Sprintf("no results for %s (after %d, a job counts as retired)",
					terminal.Count(back, "night"), graceNights)})
			}
		}
	}
	return lost, retired
}

// lacksUntil reports whether every night after a run's lacks its job, up to some night.
func (s *series) lacksUntil(last int, run *history.Run) bool {
	for at := s.nightOf[run] + 1; at <= last; at++ {
		if !s.lacks(at, run) {
			return false
		}
	}
	return true
}

type absence struct {
	night int
	of    *history.Run
}

// lacks reports whether a night has neither the job of an earlier run, nor new jobs that took over its tests.
// A job is new once its command is edited, and a log's once a test is added to it.
func (s *series) lacks(at int, earlier *history.Run) bool {
	key := absence{at, earlier}
	if _, known := s.lacking[key]; !known {
		s.lacking[key] = !s.nights[at].has(earlier.Job()) && !s.tookOver(s.nights[at], earlier)
	}
	return s.lacking[key]
}

func (s *series) tookOver(later night, earlier *history.Run) bool {
	before := s.nights[s.nightOf[earlier]]
	ran, newJobs, goneJobs := map[history.TestID]bool{}, 0, 0
	for _, run := range later.whole() {
		if run.Place() == earlier.Place() && !before.has(run.Job()) {
			newJobs++
			for _, timing := range s.timingsOf(run) {
				ran[timing.Test] = true
			}
		}
	}
	for _, run := range before.whole() {
		if run.Place() == earlier.Place() && !later.has(run.Job()) {
			goneJobs++
		}
	}
	tests, covered := s.timingsOf(earlier), 0
	for _, timing := range tests {
		if ran[timing.Test] {
			covered++
		}
	}
	if newJobs < goneJobs { // they were joined, or one is lost
		return newJobs > 0 && covered > 0 && covered == len(tests)
	}
	// A run that names no test, as after a failed build, cannot be told from any other.
	return newJobs > 0 && (covered > 0 || len(tests) == 0 || len(ran) == 0)
}
