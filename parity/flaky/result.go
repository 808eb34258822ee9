// Package flaky finds out why a test fails only sometimes.
package flaky

import (
	"math"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// Kind is the cause of a test's failures.
type Kind string

// The kinds, as docs/flakes.md defines them.
const (
	Random Kind = "random"
	Order  Kind = "order"
	Mode   Kind = "mode"
	Broken Kind = "broken"
)

// Kinds lists the kinds, the hardest to find by hand first.
var Kinds = []Kind{Random, Order, Mode, Broken}

// Tally is failures out of runs.
type Tally struct {
	Failures int `json:"failures"`
	Runs     int `json:"runs"`
}

func (t *Tally) add(failed bool) {
	if t.Runs++; failed {
		t.Failures++
	}
}

func (t Tally) always() bool { return t.Runs > 0 && t.Failures == t.Runs }
func (t Tally) never() bool  { return t.Runs > 0 && t.Failures == 0 }
func (t Tally) mixed() bool  { return t.Failures > 0 && t.Failures < t.Runs }

// Interval is Wilson's 95% interval for the rate of failure, to two places.
func (t Tally) Interval() [2]float64 {
	if t.Runs == 0 {
		return [2]float64{0, 1}
	}
	const z = 1.959964
	n, rate := float64(t.Runs), float64(t.Failures)/float64(t.Runs)
	centre, spread := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	round := func(bound float64) float64 { return math.Abs(math.Round(bound/(1+z*z/n)*100) / 100) }
	return [2]float64{round(centre - spread), round(centre + spread)}
}

// RuledOut is the rate of failure that so many clean runs rule out, with 95% confidence.
func RuledOut(cleanRuns int) float64 { return 1 - math.Pow(0.05, 1/float64(cleanRuns)) }

// runsToSee is how many runs show a failure 99 times in 100, if its rate is at the low end of its interval.
func (t Tally) runsToSee() int {
	rate := min(max(t.Interval()[0], 0.02), 0.5)
	return int(math.Ceil(math.Log(0.01) / math.Log(1-rate)))
}

// CellTally is a test's record in one cell.
type CellTally struct {
	Cell capture.Cell
	Tally
}

// Message is one way in which a test failed, with volatile text masked.
type Message struct {
	Text  string `json:"message"`
	Count int    `json:"count"`
}

// Finding is one test that failed, or a failure outside any test.
type Finding struct {
	Test *result.Test
	Kind Kind
	Tally
	Cell     capture.Cell // where Tally was counted
	Cells    []CellTally
	Alone    Tally // in Cell
	Cause    string
	Messages []Message
	Notes    []string
	Strip    []result.Status // its outcomes, oldest first

	Polluters []*result.Test // it fails after these
	Needs     []*result.Test // it passes only after these
	ByFile    bool           // each of those stands for its file

	NeedsPipe bool  // it does not show on a terminal
	Trial     Trial // shows the failure
	Repeats   int   // how often to run Trial, if once may not do
	Reproduce string
}

// Result is the outcome of an investigation, or a ranking of the history.
type Result struct {
	Findings   []*Finding
	Cells      []CellRuns
	Notes      []string
	Tests      int // how many were watched
	CleanRuns  int // how often each test that is not listed passed, at the least, in the main cell
	StoredRuns int // how many were ranked; 0 for an investigation
}

// CellRuns is how often the whole suite ran in a cell.
type CellRuns struct {
	Cell capture.Cell
	Runs int
}
