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

func (s *series) findGaps() {
	tonight := s.tonight()
	byJob := map[history.Job][]*history.Run{}
	for _, run := range tonight.counted {
		byJob[run.Job()] = append(byJob[run.Job()], run)
	}
	for _, run := range tonight.counted {
		s.addGap(run, s.gate(run).Trouble)
		if runs := byJob[run.Job()]; run == runs[0] {
			s.addGap(run, coverageGap(runs))
		}
	}
	if !slices.ContainsFunc(tonight.counted, func(run *history.Run) bool { return run.Counts.Passed > 0 }) {
		s.addGapIfGreen()
	}
	if s.scheduled() {
		s.findLostJobs()
		s.noteFewerTests()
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

// addGapIfGreen is for a night without a pass. A check of phases alone is green, and shows nothing of the tests.
func (s *series) addGapIfGreen() {
	explained := func(run *history.Run) bool { return s.gate(run).Trouble != "" || len(s.gate(run).Failing) > 0 }
	if !slices.ContainsFunc(s.tonight().counted, explained) {
		s.addGap(s.tonight().newest(), "no test passed")
	}
}

// addGap gives one reason one entry, in however many cells it holds.
func (s *series) addGap(run *history.Run, why string) {
	if why == "" {
		return
	}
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

// findLostJobs looks for the jobs of the last few nights in tonight.
func (s *series) findLostJobs() {
	met := map[history.Job]bool{}
	var retired []string
	for back := 1; back <= min(graceNights+1, s.last()); back++ {
		for _, run := range s.nights[s.last()-back].whole() {
			expected := !met[run.Job()] && (run.Label != "" || run.Import != "")
			met[run.Job()] = true
			// A job that another took over is looked for as that one.
			if !expected || !s.lacksSince(run) {
				continue
			}
			if back > graceNights {
				retired = append(retired, cmp.Or(s.placeOf(run), fmt.Sprint("the job of run ", run.ID)))
			} else {
				s.addGap(run, fmt.Sprintf("no results for %s (after %d, a job counts as retired)",
					terminal.Count(back, "night"), graceNights))
			}
		}
	}
	if len(retired) > 0 {
		s.note("Taken to be retired, after %d nights without results: %s.", graceNights+1, terminal.List(retired, mostNamed))
	}
}

// lacksSince reports whether every night after a run's lacks its job.
func (s *series) lacksSince(run *history.Run) bool {
	for at := s.nightOf[run] + 1; at <= s.last(); at++ {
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
