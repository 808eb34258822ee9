package history

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"runparity/adapters/result"
)

// Ledger follows many tests through all stored runs. It reads each row of the index once, and only when it is needed.
//
// Runs and Nights may be used beside any other method. The others are for one goroutine at a time.
type Ledger struct {
	Runs  []*Run // oldest first, without those that were merged
	past  *History
	place map[int64]int      // in Runs, by a run's number
	pages map[int64][]string // the letters of each of Runs
	rows  map[string]string  // most rows are equal, and share their bytes

	ids     map[TestName]int64
	lookups int

	since         time.Time
	recent, older []int64        // the numbers of the runs since then, until they are read, and of those before
	whole         map[int64]bool // the pages that are read for the older runs too
}

// Ledger reads the runs since a moment for all tests, and the older ones only for the tests that are asked for.
func (h *History) Ledger(since time.Time) (*Ledger, error) {
	runs, err := h.executions(Filter{})
	return h.ledgerOf(runs, since), err
}

func (h *History) ledgerOf(runs []*Run, since time.Time) *Ledger {
	l := &Ledger{
		Runs: runs, past: h, place: map[int64]int{}, pages: map[int64][]string{}, rows: map[string]string{},
		since: since, whole: map[int64]bool{}, ids: map[TestName]int64{},
	}
	for at, run := range runs {
		l.place[run.ID] = at
		if run.Started.Before(since) {
			l.older = append(l.older, run.ID)
		} else {
			l.recent = append(l.recent, run.ID)
		}
	}
	return l
}

// The rows that one query reads, roughly. Between two, others get their turn at the history.
const rowsAtOnce = 1000

var allPassed = strings.Repeat(string(passed), pageSize)

// read takes some pages of some runs, or all pages for none.
func (l *Ledger) read(runs, pages []int64) error {
	// Handing over a row takes as long as finding it. So a run is one row, as in "0,1 ppfp,2": a page with no letters
	// is one of passes.
	query := `SELECT run, group_concat(iif(letters = ?1, page, page || ' ' || letters)) FROM outcomes
		WHERE run IN (SELECT value FROM json_each(?2))`
	if pages != nil {
		query += " AND +page IN (SELECT value FROM json_each(?3))" // the plus keeps SQLite to outcomes_letters
	}
	var run int64
	var joined string
	for len(runs) > 0 {
		some := runs[:min(len(runs), 1+rowsAtOnce/cmp.Or(len(l.pages), rowsAtOnce))]
		runs = runs[len(some):]
		args := []any{allPassed, inJSON(&some), inJSON(&pages)}
		err := eachRow(l.past.db, query+" GROUP BY run", args, []any{&run, &joined}, func() {
			for row := range strings.SplitSeq(joined, ",") {
				l.keep(l.place[run], row)
			}
		})
		if err != nil {
			return l.past.explain(err)
		}
	}
	return nil
}

func (l *Ledger) keep(at int, row string) {
	page, letters, hasLetters := strings.Cut(row, " ")
	number, err := strconv.ParseInt(page, 10, 64)
	if err != nil {
		return
	}
	if l.pages[number] == nil {
		l.pages[number] = make([]string, len(l.Runs))
	}
	if !hasLetters {
		l.pages[number][at] = allPassed
		return
	}
	letters = letters[:min(len(letters), pageSize)]
	if l.rows[letters] == "" {
		own := strings.Clone(letters)
		l.rows[own] = own
	}
	l.pages[number][at] = l.rows[letters]
}

func (l *Ledger) readRecent() error {
	runs := l.recent
	l.recent = nil
	return l.read(runs, nil)
}

func (l *Ledger) readOlder(pages ...int64) error {
	var wanted []int64
	for _, number := range pages {
		if !l.whole[number] {
			l.whole[number], wanted = true, append(wanted, number)
		}
	}
	if wanted == nil {
		return nil
	}
	return l.read(l.older, wanted)
}

// ReadAhead reads what Track needs for the tests that failed since the ledger's moment, faster than it would itself.
func (l *Ledger) ReadAhead() error {
	if err := l.readRecent(); err != nil {
		return err
	}
	var pages []int64
	for _, id := range l.having(l.sinceThen(), anyFailure) {
		pages = append(pages, int64(id/pageSize))
	}
	return l.readOlder(pages...)
}

func (l *Ledger) sinceThen() []*Run {
	return slices.DeleteFunc(slices.Clone(l.Runs), func(run *Run) bool { return run.Started.Before(l.since) })
}

const anyFailure = string(failed) + string(passedOnRetry)

// having returns the tests that have one of some letters in one of some runs, in order.
func (l *Ledger) having(runs []*Run, wanted string) (ids []TestID) {
	var isWanted [math.MaxUint8 + 1]bool
	for _, letter := range []byte(wanted) {
		isWanted[letter] = true
	}
	places := make([]int, len(runs))
	for i, run := range runs {
		places[i] = l.place[run.ID]
	}
	for _, number := range slices.Sorted(maps.Keys(l.pages)) {
		var has [pageSize]bool
		page, met := l.pages[number], map[string]bool{}
		for _, at := range places {
			if letters := page[at]; !met[letters] {
				met[letters] = true
				for place := range len(letters) {
					has[place] = has[place] || isWanted[letters[place]]
				}
			}
		}
		for place := range has {
			if has[place] {
				ids = append(ids, TestID(number*pageSize+int64(place)))
			}
		}
	}
	return ids
}

// Tests names the first tests of some recent runs, and counts them all. Those that failed come first.
func (l *Ledger) Tests(runs []*Run, most int) (first []TestName, total int, err error) {
	if err := l.readRecent(); err != nil {
		return nil, 0, err
	}
	ids, all := l.having(runs, anyFailure), l.having(runs, byGravity)
	troubled := ids
	for _, id := range all {
		if _, listed := slices.BinarySearch(troubled, id); !listed && len(ids) < most {
			ids = append(ids, id)
		}
	}
	ids = ids[:min(len(ids), most)]
	names, err := l.names(ids)
	for _, id := range ids {
		first = append(first, names[id])
	}
	return first, len(all), err
}

// names spares Track from looking them up again.
func (l *Ledger) names(ids []TestID) (map[TestID]TestName, error) {
	names, err := l.past.Names(ids)
	for id, name := range names {
		l.ids[name] = int64(id)
	}
	return names, err
}

// Track is what a test did in each of a ledger's runs. Tests that always did the same have equal tracks.
type Track string

// Track returns that of a test. An unknown test is in no run.
func (l *Ledger) Track(name TestName) (Track, error) {
	id, known, err := l.idOf(name)
	if err != nil || !known {
		return Track(strings.Repeat(string(absent), len(l.Runs))), l.past.explain(err)
	}
	err = cmp.Or(l.readRecent(), l.readOlder(id/pageSize))
	return l.trackOf(TestID(id)), err
}

// trackOf has only the runs that are read.
func (l *Ledger) trackOf(id TestID) Track {
	track, place := bytes.Repeat([]byte{absent}, len(l.Runs)), int(id%pageSize)
	for at, letters := range l.pages[int64(id/pageSize)] {
		if place < len(letters) {
			track[at] = letters[place]
		}
	}
	return Track(track)
}

// After so many tests it is faster to read the ids of all.
const mostLookups = 1000

func (l *Ledger) idOf(name TestName) (id int64, known bool, err error) {
	if id, known = l.ids[name]; known {
		return id, true, nil
	}
	var tests []testRow
	l.lookups++
	if l.lookups < mostLookups {
		tests, err = selectTests(l.past.db, "WHERE suite = ? AND name = ?", name.Suite, name.Name)
	} else if l.lookups == mostLookups {
		tests, err = selectTests(l.past.db, "")
	}
	for _, test := range tests {
		if test.id < 0 { // it has no place on a page
			return 0, false, errDamaged
		}
		l.ids[test.TestName] = test.id
	}
	id, known = l.ids[name]
	return id, known, err
}

// outcome returns a track's outcome in a run, without its duration and message, and whether the test is in that run.
func (l *Ledger) outcome(track Track, run *Run) (Outcome, bool) {
	at, listed := l.place[run.ID]
	if !listed || track[at] == absent {
		return Outcome{}, false
	}
	return outcomeOf(track[at], run), true
}

func outcomeOf(letter byte, run *Run) Outcome {
	return Outcome{Run: run, Status: statusOf(letter), PassedOnRetry: letter == passedOnRetry}
}

// Timeline returns a track's outcomes in some runs, in their order.
func (l *Ledger) Timeline(track Track, runs []*Run) Timeline {
	timeline := make(Timeline, 0, len(runs))
	for _, run := range runs {
		if outcome, ran := l.outcome(track, run); ran {
			timeline = append(timeline, outcome)
		}
	}
	return timeline
}

func statusOf(letter byte) result.Status {
	switch letter {
	case passed, passedOnRetry:
		return result.Passed
	case failed:
		return result.Failed
	case skipped:
		return result.Skipped
	case pending:
		return result.Pending
	default:
		return result.Other
	}
}

// TestID stands for a TestName within one history.
type TestID int64

// Timing is a test of a run, with the time that it took to pass at its first attempt, or else 0.
type Timing struct {
	Test TestID
	Took time.Duration
}

// A run's counts may be a runner's wild claim, so they reserve no more room than this.
const likelyTests = 1 << 16

// Timings lists all tests of a run, in the order of their ids.
func (h *History) Timings(run *Run) ([]Timing, error) {
	timings := make([]Timing, 0, min(max(run.Counts.Total(), 0), likelyTests))
	var page int64
	var letters, durations string
	const query = "SELECT page, letters, durations_us FROM outcomes WHERE run = ? ORDER BY page"
	err := eachRow(h.db, query, []any{run.ID}, []any{&page, &letters, &durations}, func() {
		rest := strings.Trim(durations, "[]")
		for place, letter := range []byte(letters) {
			var took time.Duration
			took, rest = cutMicroseconds(rest)
			timing := Timing{Test: TestID(page*pageSize + int64(place))}
			if letter == passed {
				timing.Took = took
			}
			if letter != absent {
				timings = append(timings, timing)
			}
		}
	})
	return timings, h.explain(err)
}

// cutMicroseconds takes the first of a list, which is 0 unless it is all digits.
func cutMicroseconds(list string) (took time.Duration, rest string) {
	unit := time.Microsecond
	for at := range len(list) {
		switch digit := list[at] - '0'; {
		case list[at] == ',':
			return took * unit, list[at+1:]
		case digit > 9:
			unit = 0
		default:
			took = 10*took + time.Duration(digit)
		}
	}
	return took * unit, ""
}

// Names returns the name of each test.
func (h *History) Names(ids []TestID) (map[TestID]TestName, error) {
	names := map[TestID]TestName{}
	if len(ids) == 0 {
		return names, nil
	}
	tests, err := selectTests(h.db, "WHERE id IN (SELECT value FROM json_each(?))", inJSON(&ids))
	for _, test := range tests {
		names[TestID(test.id)] = test.TestName
	}
	return names, h.explain(err)
}

// Headline returns a test as the index knows it in a run: its name, and the first line of its failure.
func (h *History) Headline(run *Run, name TestName) (*result.Test, error) {
	test := &result.Test{Name: name.Name, Status: result.Failed}
	if name.Suite != "" {
		test.Suite = strings.Split(name.Suite, result.SuiteSeparator)
	}
	var message string
	const query = "SELECT message FROM tests JOIN messages ON test = id WHERE run = ? AND suite = ? AND name = ?"
	err := eachRow(h.db, query, []any{run.ID, name.Suite, name.Name}, []any{&message}, func() {
		test.Edit().Message = h.Secrets.Mask(message)
	})
	return test, h.explain(err)
}
