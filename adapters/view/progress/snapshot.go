package progress

import (
	"slices"
	"time"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

const (
	maxEndedRows = 24 // older ones are summed up
	maxRows      = 100
	maxDoubts    = 10
	maxLineBytes = 300
)

// Skipped is the Verdict of a phase with nothing to run, or of a run that says nothing of its suite.
const Skipped result.Verdict = "skipped"

// Snapshot is all that a board knows at one moment, in a size that no run can enlarge.
type Snapshot struct {
	Rows     []Row
	MoreRows int     `json:",omitzero"` // that have not ended, and have no room
	Earlier  Earlier `json:",omitzero"`
	Failures []Failure
	// MoreFailures says that some failed and have no room.
	MoreFailures bool `json:",omitzero"`
	// Stored says that some run is in the history, and Unstored that one which did not pass is not.
	Stored, Unstored bool `json:",omitzero"`

	// These are of the whole, once it is concluded.
	Verdict result.Verdict `json:",omitzero"`
	Doubts  []string       `json:",omitzero"`
}

// Row is a bar that waits, runs or has ended.
type Row struct {
	Label          string
	Started, Ended time.Time `json:",omitzero"`
	Counts         result.Counts
	Expected       int            `json:",omitzero"`
	Current        string         `json:",omitzero"`
	Verdict        result.Verdict `json:",omitzero"`
	Claimed        bool           `json:",omitzero"` // the verdict is only its producer's word
	Reason         string         `json:",omitzero"`
	Output         string         `json:",omitzero"`
	Run            int64          `json:",omitzero"` // in the history
}

// Waits reports whether the row is yet to start.
func (r Row) Waits() bool { return r.Started.IsZero() && r.Verdict == "" }

// IsBad reports whether the row failed, or is untrusted.
func (r Row) IsBad() bool {
	return r.Verdict == result.VerdictFailed || r.Verdict == result.VerdictUntrusted
}

// Condemns reports whether the row is no run, but a verdict against the whole.
func (r Row) Condemns() bool { return r.Started.IsZero() && r.IsBad() }

// Earlier sums up the rows that ended long ago.
type Earlier struct {
	Rows, Bad int
	Counts    result.Counts
}

// Add takes a row that has ended.
func (e *Earlier) Add(row Row) {
	e.Rows, e.Counts = e.Rows+1, e.Counts.Plus(row.Counts)
	if row.IsBad() {
		e.Bad++
	}
}

// Snapshot shares nothing with the board.
func (b *Board) Snapshot() Snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := b.past
	now.Failures, now.Doubts = cloneFailures(now.Failures), slices.Clone(now.Doubts)
	for _, bar := range b.rows {
		bar = bar.withGuesses()
		if len(now.Rows) == maxRows {
			now.MoreRows++
		} else {
			row := bar.row
			row.Label, row.Current = shortLine(row.Label), shortLine(row.Current)
			now.Rows = append(now.Rows, row)
		}
		now.gather(bar)
	}
	return now
}

func shortLine(text string) string { return terminal.Shorten(text, maxLineBytes) }

// ChangeText passes all that runners and users said through change.
func (s *Snapshot) ChangeText(change func(string) string) {
	each := func(list []string, more ...*string) {
		for i := range list {
			list[i] = change(list[i])
		}
		for _, text := range more {
			*text = change(*text)
		}
	}
	each(s.Doubts)
	for i := range s.Rows {
		each(nil, &s.Rows[i].Label, &s.Rows[i].Current, &s.Rows[i].Reason, &s.Rows[i].Output)
	}
	for i := range s.Failures {
		failure := &s.Failures[i]
		each(failure.In, &failure.Name, &failure.Message, &failure.Expected, &failure.Actual)
	}
}

// Await names what is to come, in place of all that waited. Only snapshots show it, until Add takes a label up.
func (b *Board) Await(labels ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rows = slices.DeleteFunc(b.rows, func(bar *Bar) bool { return bar.row.Waits() })
	for _, label := range labels {
		b.rows = append(b.rows, &Bar{board: b, row: Row{Label: terminal.Line(label)}})
	}
}

// PassOver says why something will not start.
func (b *Board) PassOver(label string, verdict result.Verdict, reason string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.takeUp(label).end(Outcome{Verdict: verdict, Reason: reason})
}

// takeUp returns the first bar that waits under a label, or a new one.
func (b *Board) takeUp(label string) *Bar {
	label = terminal.Line(label)
	at := slices.IndexFunc(b.rows, func(bar *Bar) bool { return bar.row.Waits() && bar.row.Label == label })
	if at < 0 {
		at, b.rows = len(b.rows), append(b.rows, &Bar{board: b, row: Row{Label: label}})
	}
	return b.rows[at]
}

// sumUp keeps the ended rows few.
func (b *Board) sumUp() {
	ended := slices.DeleteFunc(slices.Clone(b.rows), func(bar *Bar) bool { return bar.row.Verdict == "" })
	if len(ended) <= maxEndedRows {
		return
	}
	oldest := ended[0]
	b.past.Earlier.Add(oldest.row)
	b.past.gather(oldest)
	b.rows = without(b.rows, oldest)
}

// Conclude gives the verdict of the whole. Producers are believed only if nothing in it is doubted.
func (b *Board) Conclude(report *result.Report) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.past.Verdict, b.past.Doubts = report.Verdict(), nil
	doubts := report.Explain()
	for _, doubt := range doubts[:min(len(doubts), maxDoubts)] {
		b.past.Doubts = append(b.past.Doubts, shortLine(doubt))
	}
	for _, bar := range b.rows {
		bar.row.Claimed = bar.row.Claimed && len(doubts) > 0
	}
}
