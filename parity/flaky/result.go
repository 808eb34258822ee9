// Package flaky finds out why a test fails only sometimes.
//
// Investigate first surveys the suite: it repeats it, and runs it in other cells, orders and conditions, several at
// once. Each test that failed is then run alone, which gives its usual outcome. A run of the survey in which it had
// the other outcome is replayed, and cut down to the fewest tests and conditions that bring that about. Any run
// can fail by chance, so each step compares rates. Rank finds flakes in the history, and runs nothing.
package flaky

import (
	"slices"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/parity/chance"
	"runparity/parity/compare"
)

// Kind is the cause of a test's failures.
type Kind string

// The kinds, as docs/flakes.md defines them.
const (
	Random      Kind = "random"
	Order       Kind = "order"
	Seed        Kind = "seed"
	Environment Kind = "environment"
	Load        Kind = "load"
	Parallel    Kind = "parallel"
	Mode        Kind = "mode"
	Broken      Kind = "broken"
)

// Provokable lists the kinds that an investigation can bring about.
var Provokable = []Kind{Order, Seed, Environment, Load, Parallel}

// Kinds lists the kinds, the hardest to find by hand first.
var Kinds = slices.Concat([]Kind{Random}, Provokable, []Kind{Mode, Broken})

// CellTally is a test's record in one cell.
type CellTally struct {
	Cell capture.Cell
	chance.Tally
}

// Message is one way in which a test failed, with volatile text masked.
type Message struct {
	Text  string `json:"message"`
	Count int    `json:"count"`
}

// Finding is one test that failed, or a failure outside any test.
type Finding struct {
	Test *result.Test
	Explanation
	chance.Tally
	Cell     capture.Cell    // where Tally was counted
	Strip    []result.Status // the outcomes of Tally, oldest first
	past     view.Block      // of a ranking of the history: its nights
	Cells    []CellTally     // of the suite's runs with nothing varied
	Varied   chance.Tally    // its other runs in the survey
	Alone    chance.Tally
	Messages []Message
	Failure  *result.Test // as one run reported it

	With, Without chance.Tally // the runs that confirmed its cause
	Undecided     bool         // the budget or the limit ended before its kind was established
	Provoked      string       // why the condition had to fail it, where that says little of the test
	Quarantined   *compare.Allowance
	Notes         []string

	Reproduce  string
	Reproduced chance.Tally // the runs of that command
}

// Explanation is what tests with one cause share.
type Explanation struct {
	Kind      Kind
	Cause     string // of a Mode: the values of the axes
	Condition string // any others that it takes, such as PYTHONHASHSEED=2

	Polluters []*result.Test // it fails after these
	Cleaners  []*result.Test // unless these run in between
	Needs     []*result.Test // it passes only after these
	Partners  []*result.Test // it fails with these in the same run, though not for their coming first
	ByFile    bool           // each of those stands for its file

	clash []*result.Test // of a Parallel: the fewest tests that were found to fail side by side
}

// Result is the outcome of an investigation, or a ranking of the history.
type Result struct {
	Findings   []*Finding
	Cells      []CellRuns
	Tried      []Attempt
	Notes      []string
	Tests      int // how many were watched
	CleanRuns  int // how often each test that is not listed passed, at the least, in some one cell
	Runs       int // all that were made
	Took       time.Duration
	Unmade     int // runs of the survey that the budget had no room for
	StoredRuns int // how many were ranked; 0 for an investigation
}

// Fails reports whether a test is listed that no quarantine covers.
func (r *Result) Fails() bool {
	return slices.ContainsFunc(r.Findings, func(f *Finding) bool { return f.Quarantined == nil })
}

// CellRuns is how often the whole suite ran in a cell, with nothing else varied.
type CellRuns struct {
	Cell capture.Cell
	Runs int
}

// Attempt is one thing that the survey varied, or could not.
type Attempt struct {
	What string `json:"what"`
	Runs int    `json:"runs"`
	How  string `json:"how"` // with no runs, why not
}
