package digest

import (
	"fmt"
	"slices"

	"runparity/history"
)

// night is runs that are judged together, oldest first.
type night struct {
	counted  []*history.Run
	replaced []*history.Run // by a restarted job: they decide nothing, and may show a flake
}

func (n night) newest() *history.Run { return n.counted[len(n.counted)-1] }

func (n night) all() []*history.Run { return slices.Concat(n.replaced, n.counted) }

// whole returns the runs that were meant to run every test of their job, or of its shard.
func (n night) whole() []*history.Run {
	return slices.DeleteFunc(slices.Clone(n.counted), func(run *history.Run) bool { return run.Partial })
}

// firstRuns is whole without the repeats of a job or shard.
func (n night) firstRuns() []*history.Run {
	type part struct {
		history.Job
		history.Shard
	}
	met := map[part]bool{}
	return slices.DeleteFunc(n.whole(), func(run *history.Run) bool {
		key := part{run.Job(), run.Shard}
		repeats := met[key]
		met[key] = true
		return repeats
	})
}

func (n night) has(job history.Job) bool {
	return slices.ContainsFunc(n.counted, func(run *history.Run) bool { return run.Job() == job })
}

// series is the nights that follow each other under one label, oldest first.
type series struct {
	*reader
	nights    []night
	labelFlag []string
	nightOf   map[*history.Run]int
	lacking   map[absence]bool
	complete  map[absence]bool
	flakes    map[history.Track]history.Timeline
	origins   map[trail]origin
	inCells   map[string][][]*history.Run // the runs of each night in some cells

	weighed []Flake
	slower  slower
	sighted []history.TestName              // failed in the last few nights, in the order of tonight's reports
	latest  map[history.TestName][]sighting // the last failure of each in each cell
}

func (s *series) last() int      { return len(s.nights) - 1 }
func (s *series) tonight() night { return s.nights[s.last()] }
func (s *series) label() string  { return s.tonight().newest().Label }

// scheduled reports whether each night is expected to run the jobs of the one before. A person's own runs are not.
func (s *series) scheduled() bool { return s.label() != "" || s.tonight().newest().Import != "" }

// chooseSeries returns those whose newest night is in the period.
func (r *reader) chooseSeries() ([]*series, error) {
	all := r.allSeries()
	if len(all) == 0 && r.Label != "" {
		return nil, fmt.Errorf("%w have the label %q: runparity history lists them all", ErrNoRuns, r.Label)
	} else if len(all) == 0 {
		return nil, fmt.Errorf("%w are stored in %s: runparity run --label nightly stores one",
			ErrNoRuns, r.session.HistoryPath())
	}
	newest := all[0].tonight().newest()
	if newest.Started.Before(r.Since) {
		err := fmt.Errorf("%w are in the period: the newest, run %d, is %s old, so see whether the job still runs, "+
			"or raise --since", ErrNoRuns, newest.ID, span(r.Now.Sub(newest.Started)))
		return nil, OldError{err, newest.Started}
	}
	all = slices.DeleteFunc(all, func(s *series) bool { return s.tonight().newest().Started.Before(r.Since) })
	// Beside labelled nights, runs without a label are somebody's own. They count only as the latest word on a commit.
	own := slices.IndexFunc(all, func(s *series) bool { return s.label() == "" })
	if own >= 0 && len(all) > 1 && (own > 0 || newest.Edits != "") {
		r.note("Runs without a label are not counted.")
		all = slices.Delete(all, own, own+1)
	}
	for _, s := range all {
		s.nightOf, s.origins = map[*history.Run]int{}, map[trail]origin{}
		s.flakes = map[history.Track]history.Timeline{}
		s.lacking, s.complete = map[absence]bool{}, map[absence]bool{}
		s.inCells = map[string][][]*history.Run{}
		s.chooseLabelFlag()
		for _, run := range s.tonight().counted {
			r.ofTonight[run] = true
		}
		for at, one := range s.nights {
			for _, run := range one.all() {
				s.nightOf[run] = at
			}
		}
	}
	return all, nil
}

// allSeries starts with the one that has the newest run.
func (r *reader) allSeries() []*series {
	var labels []string
	byLabel := map[string][]night{}
	for _, stored := range r.ledger.Nights() {
		label := stored.Counted[0].Label
		if r.Label != "" && label != r.Label {
			continue
		}
		if byLabel[label] == nil {
			labels = append(labels, label)
		}
		slices.Reverse(stored.Counted)
		slices.Reverse(stored.Replaced)
		byLabel[label] = append(byLabel[label], night{stored.Counted, stored.Replaced})
	}
	var all, ofSingles []*series
	for _, label := range labels {
		nights := byLabel[label]
		switch {
		case label == "":
			all = append(all, &series{reader: r, nights: joinCalls(nights)})
		case len(nights) > 1:
			all = append(all, &series{reader: r, nights: nights})
		default:
			ofSingles = r.addSingle(ofSingles, nights[0])
		}
	}
	all = append(all, ofSingles...)
	slices.SortFunc(all, func(a, b *series) int { return history.ByAge(b.tonight().newest(), a.tonight().newest()) })
	return all
}

// addSingle takes the night of a label that was used once, such as one with a date in it.
// It follows another such night that ran one of its jobs on another commit.
func (r *reader) addSingle(all []*series, single night) []*series {
	run := single.newest()
	for _, s := range all {
		before := s.tonight().newest().Commit
		if before != "" && run.Commit != "" && before != run.Commit && s.tonight().has(run.Job()) {
			s.nights = append(s.nights, single)
			return all
		}
	}
	return append(all, &series{reader: r, nights: []night{single}})
}

// joinCalls makes nights of calls without a label, so that one green suite hides no red one.
// The last call of each job on the same sources is of one night, the call before it of the night before, and so on.
func joinCalls(calls []night) []night {
	var nights []night // newest first
	var lead *history.Run
	var first int // the night that lead is in
	var taken map[history.Job]int
	for _, call := range slices.Backward(calls) {
		run := call.newest()
		if lead == nil || !sameSitting(run, lead) {
			lead, first, taken = run, len(nights), map[history.Job]int{}
		}
		depth := 0
		for _, one := range call.counted {
			depth = max(depth, taken[one.Job()])
		}
		for _, one := range call.counted {
			taken[one.Job()] = depth + 1
		}
		if first+depth == len(nights) {
			nights = append(nights, night{})
		}
		into := &nights[first+depth]
		into.counted, into.replaced = slices.Concat(call.counted, into.counted), slices.Concat(call.replaced, into.replaced)
	}
	slices.Reverse(nights)
	return nights
}

func sameSitting(earlier, later *history.Run) bool {
	madeHere := earlier.Import == "" && later.Import == ""
	sameSources := earlier.Commit == later.Commit && earlier.Edits == later.Edits && (madeHere || later.Commit != "")
	return sameSources && earlier.Night == later.Night && later.Started.Sub(earlier.Started) <= history.NightSpan
}

// A newest night that is older than this is pointed out: the job may have stopped running.
const overdue = 3 * history.NightSpan

func (s *series) describeNight() {
	newest := s.tonight().newest()
	described := Night{Label: newest.Label, Started: newest.Started.UTC(), Commit: newest.Commit, Earlier: s.last()}
	for _, run := range s.tonight().counted {
		described.Runs = append(described.Runs, run.ID)
		if !run.Partial {
			described.Counts = described.Counts.Plus(run.Counts)
		}
	}
	s.digest.Nights = append(s.digest.Nights, described)
	if age := s.Now.Sub(newest.Started); age > overdue {
		s.note("The newest night%s is %s old: see whether its job still runs.", s.ofLabel(), span(age))
	}
	if at := slices.IndexFunc(s.tonight().replaced, isRed); at >= 0 {
		s.note("Run %d was not green, and is not counted: its job was started again.", s.tonight().replaced[at].ID)
	}
}

// ofLabel follows the word "night".
func (s *series) ofLabel() string {
	if s.label() == "" || s.Label != "" {
		return ""
	}
	return " of " + s.label()
}
