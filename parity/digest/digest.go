// Package digest says each morning what to fix.
//
// The stored runs are divided into series of nights, one for each label (series.go). The newest night of each
// is judged: its failures less the quarantined ones, and the jobs that it lacks (incomplete.go). Each failure
// is followed back to where it began, and each failure of the nights before is followed forward to what became
// of it (failures.go). Flakes, slower tests and the quarantine's entries are then weighed over the whole period.
// The result is plain data, which view.go fits to one screen. A page also has pictures (overview.go, grid.go).
package digest

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"runparity/adapters/result"
	"runparity/harness"
	"runparity/history"
	"runparity/parity/compare"
)

// Options say which nights to judge.
type Options struct {
	Label      string    // empty for every label
	Since      time.Time // where the period starts; a failure is followed further back than that
	Now        time.Time
	Quarantine *compare.AllowList // may be nil
	HasSuite   bool               // the project names its test command, so that bisect and flaky need no other
	Overview   bool               // a page will be drawn, which also has plots and a grid
}

// UsualPeriod is the age at which the period starts, unless one is chosen.
const UsualPeriod = "14d"

// Digest is the state of the newest nights. docs/digest.md explains its JSON.
type Digest struct {
	// Green says that tests ran, that no job is missing, and that nothing failed but what is quarantined.
	Green       bool          `json:"green"`
	Nights      []Night       `json:"nights"`
	Incomplete  []Gap         `json:"incomplete"`
	Failing     []Failure     `json:"failing"`
	Fixed       []Failure     `json:"fixed"`
	Silenced    []Failure     `json:"silenced"` // failed when they last ran, and are now skipped or gone
	Flaky       []Flake       `json:"flaky"`
	Slower      []Slowdown    `json:"slower"`
	Quarantined []Quarantined `json:"quarantined"`
	Notes       []string      `json:"notes"`
	now         time.Time
	overview    overview
}

// Night is one that was judged.
type Night struct {
	Label   string        `json:"label"`
	Started time.Time     `json:"started"` // its last run
	Commit  string        `json:"commit"`
	Runs    []int64       `json:"runs"`
	Counts  result.Counts `json:"counts"` // of its whole runs
	Earlier int           `json:"earlierNights"`
}

// Test is what each list says of a test.
type Test struct {
	Name  string   `json:"name"`
	Suite string   `json:"suite,omitempty"`
	Label string   `json:"label,omitempty"`
	Cells []string `json:"cells,omitempty"`
	Next  string   `json:"next"` // the command to go on with
	run   int64    // that shows what is said of it; 0 for a pattern that stands for no one test
}

func (t Test) name() history.TestName { return history.TestName{Suite: t.Suite, Name: t.Name} }

// ErrNoRuns is in the error for a period without a run.
var ErrNoRuns = errors.New("no runs")

// OldError is ErrNoRuns where there are runs before the period.
type OldError struct {
	error
	Newest time.Time
}

func (e OldError) Unwrap() error { return e.error }

// reader holds what all series share. It keeps its first error, and then reads nothing that matters.
type reader struct {
	Options
	session *harness.Session
	past    *history.History
	ledger  *history.Ledger
	digest  *Digest
	err     error
	keeping sync.Mutex

	opened    map[*history.Run]*opened
	ofTonight map[*history.Run]bool
	gates     map[*history.Run]*gate
	tracks    map[history.TestName]history.Track
	timings   map[*history.Run][]history.Timing
	lastGroup int
}

// Read judges the newest nights of the session's history.
func Read(session *harness.Session, options Options) (*Digest, error) {
	past, err := session.ReadHistory()
	if err != nil {
		return nil, err
	}
	defer past.Close()
	return Of(session, past, options)
}

// Of is Read for a history that is open.
func Of(session *harness.Session, past *history.History, options Options) (*Digest, error) {
	ledger, err := past.Ledger(options.Since)
	if err != nil {
		return nil, err
	}
	r := &reader{
		Options: options, session: session, past: past, ledger: ledger, digest: newDigest(options.Now),
		gates: map[*history.Run]*gate{}, tracks: map[history.TestName]history.Track{},
		timings: map[*history.Run][]history.Timing{}, opened: map[*history.Run]*opened{},
		ofTonight: map[*history.Run]bool{},
	}
	judged, err := r.chooseSeries()
	if err != nil {
		return nil, err
	}
	r.readAtOnce(judged)
	for _, one := range judged {
		one.describeNight()
		one.findGaps()
		one.findFailures()
		one.listSlower()
	}
	r.rankFlakes(judged)
	r.reviewQuarantine(judged)
	r.digest.sort()
	if options.Overview && r.err == nil {
		r.digest.overview = r.overviewOf(judged)
	}
	if r.err != nil {
		return nil, r.err
	}
	r.digest.Green = len(r.digest.Failing)+len(r.digest.Incomplete) == 0
	return r.digest, nil
}

// readAtOnce does the three slow things side by side. They share no state that changes, but for the error.
func (r *reader) readAtOnce(judged []*series) {
	var tasks sync.WaitGroup
	forEach := func(find func(*series)) {
		for _, one := range judged {
			find(one)
		}
	}
	tasks.Go(func() { // the index
		r.keep(r.ledger.ReadAhead())
		known, err := r.ledger.Flaky()
		r.keep(err)
		forEach(func(s *series) { s.findFlakes(known) })
	})
	tasks.Go(func() { forEach((*series).findSlower) }) // the times
	forEach((*series).findSightings)                   // the reports
	tasks.Wait()
}

// newDigest has empty lists, since JSON would give null for nil ones.
func newDigest(now time.Time) *Digest {
	return &Digest{
		Incomplete: []Gap{}, Failing: []Failure{}, Fixed: []Failure{}, Silenced: []Failure{}, Flaky: []Flake{},
		Slower: []Slowdown{}, Quarantined: []Quarantined{}, Notes: []string{}, now: now,
	}
}

func (r *reader) keep(err error) {
	r.keeping.Lock()
	defer r.keeping.Unlock()
	r.err = cmp.Or(r.err, err)
}

func (r *reader) note(format string, args ...any) {
	r.digest.Notes = append(r.digest.Notes, fmt.Sprintf(format, args...))
}

func (r *reader) track(name history.TestName) history.Track {
	track, known := r.tracks[name]
	if !known {
		var err error
		track, err = r.ledger.Track(name)
		r.keep(err)
		r.tracks[name] = track
	}
	return track
}

func (r *reader) timingsOf(run *history.Run) []history.Timing {
	timings, known := r.timings[run]
	if !known {
		var err error
		timings, err = r.past.Timings(run)
		r.keep(err)
		r.timings[run] = timings
	}
	return timings
}

// opened is all that the digest needs of a run's report, which is large and slow to read.
type opened struct {
	failures *compare.FirstFailures
	named    map[*compare.Allowance][]*result.Test // by each quarantine, in a run of tonight
}

// open reads a report once. That of a red run is also judged.
func (r *reader) open(run *history.Run) *opened {
	if r.opened[run] != nil {
		return r.opened[run]
	}
	load, entries := r.past.Failures, r.Quarantine.Quarantines()
	if r.ofTonight[run] && len(entries) > 0 {
		load = r.past.Report // an entry may name a test that passes
	}
	report, err := load(run)
	r.keep(err)
	report = cmp.Or(report, &result.Report{})
	kept := &opened{failures: r.Quarantine.FirstFailures(report.Tests...)}
	if r.ofTonight[run] {
		kept.named = map[*compare.Allowance][]*result.Test{}
		for _, entry := range entries {
			kept.named[entry.Allowance] = entry.Among(report.Tests, run.Cell)
		}
	}
	if isRed(run) {
		r.gates[run] = r.judge(run, report)
	}
	r.opened[run] = kept
	return kept
}
