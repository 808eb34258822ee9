// Package compare says what became of each test between two results.
//
// Package match pairs the tests. Whatever differs, in a test, a field, a value of JSON or the whole run,
// is reduced to two facts: what each side has, and what the strongest witness says of it. The table in
// judge.go turns those into a class. answers.go asks the witnesses of witness.go. tests.go, run.go, json.go and
// golden.go only find the facts, with the help of texts.go for a failure's text, summary.go for fields such as "green",
// and standins.go for "[build failed]".
// The resulting Comparison is a plain value, in which allowances then mark the intended differences.
package compare

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
	"runparity/parity/match"
)

// Options say what two results are results of.
type Options struct {
	Capture, Cell string
	// Executions is set when the sides come from different runs, and not from
	// the same bytes. Noise is then masked, lines may move, and a quiet format may leave tests unnamed.
	Executions bool
	Witnesses  []*Witness // strongest first
	// Golden is set when BEFORE is no result, and the approved witness stands in its place.
	Golden bool
	// KnownIDs is set when other captures have shown that the parser spells ids as the witnesses do.
	KnownIDs bool
	Key      string // pairs the items of arrays in plain JSON; empty means find one
}

// Reports compares two reports.
func Reports(before, after *result.Report, options Options) *Comparison {
	return Outputs(external.OutputOf(before), external.OutputOf(after), options)
}

// Outputs compares what two parsers printed, or two files hold.
func Outputs(before, after *external.Output, options Options) *Comparison {
	c := newComparer(before, after, options)
	switch {
	case options.Golden:
		c.compareWithGolden()
	case before.Crash != nil && after.Crash != nil:
		c.capture.Empty, c.capture.Crashed = "both parsers crash", !c.unreadable()
	case before.Kind == external.Plain || after.Kind == external.Plain:
		c.comparePlain()
		c.compareCrashes()
	default:
		c.compareTests()
		c.compareRuns()
		c.compareRest()
		c.compareCrashes()
		c.warn()
	}
	return c.finish()
}

// comparer holds one comparison while it is made.
type comparer struct {
	Options
	before, after *external.Output
	out           Comparison
	capture       Capture
	shapes        *Shapes
	pairs         []match.Pair // of the two sides' tests
	answers       []*answers   // of the witnesses that can judge tests, strongest first
	// byName is set where one of them names tests, in ids that the parser's can be held against.
	byName bool
	// The strongest witness for each question about the whole run.
	onTotals, onVerdict, onTrust, onErrors *Witness
	standIns                               struct{ before, after standIns }
	// glimpsed holds AFTER's passes that a reading which cannot be trusted shows to have failed.
	glimpsed    map[*result.Test]Source
	glimpsesIDs bool // that reading knows some of the ids
	// unproved holds the changes of named tests for which only the totals speak.
	unproved []Change
	// afterIsWitness is set where a trusted AFTER confirms what an untrusted BEFORE lacks.
	afterIsWitness bool
	// quiet is set where a side may count tests without naming them, and lose none by that.
	quiet bool
	// unexplained is each side's totals without the tests that were judged by name.
	unexplained struct{ before, after result.Counts }
}

func newComparer(before, after *external.Output, options Options) *comparer {
	if at := slices.IndexFunc(options.Witnesses, (*Witness).isApproved); options.Golden && at >= 0 {
		options.Witnesses = options.Witnesses[at : at+1]
	}
	c := &comparer{Options: options, before: before, after: after, shapes: shapesOf(before, after, options)}
	c.out.Counts = map[Class]int{}
	c.onTotals = c.strongest(func(w *Witness) bool { return w.counted != 0 })
	c.onVerdict = c.strongest(func(w *Witness) bool { return w.Verdict != "" })
	c.onTrust = c.strongest(func(w *Witness) bool { return w.trusted != nil })
	c.afterIsWitness = c.Executions && after.Concludes && after.Report.Trusted() && !before.Report.Trusted()
	c.unexplained.before, c.unexplained.after = before.Report.Counts, after.Report.Counts
	c.capture = Capture{Name: c.Capture, Cell: c.Cell, Before: summaryOf(before), After: summaryOf(after)}
	if c.onVerdict.Verdict == result.VerdictFailed {
		c.capture.RedBy = c.onVerdict.Source
	}
	var steps match.Steps
	if c.Executions {
		steps = match.MovedLines
	}
	c.pairs = match.Reports(before.Report, after.Report, steps)
	c.askWitnesses()
	toTotals := before.Kind == external.Formatted && after.Kind == external.Totals
	fromTotals := before.Kind == external.Totals && (after.Kind == external.Formatted || !c.byName)
	c.quiet = c.Executions || toTotals || fromTotals
	return c
}

func (s Summary) faulted() bool { return s.Score != nil && !s.Score.flawless() }

func summaryOf(output *external.Output) Summary {
	return Summary{Verdict: output.Verdict(), Counts: output.Report.Counts, Crash: output.Crash}
}

func (c *comparer) finish() *Comparison {
	seen := c.strongest((*Witness).seesTests)
	compared := c.before.Yields() || c.after.Yields() || c.out.Broken()
	if c.capture.Empty == "" && !compared {
		c.capture.Empty = "neither side yields a test or a total"
		if seen != noWitness {
			c.capture.Empty += fmt.Sprintf(", where %s sees tests", seen.Source)
		}
		c.capture.Overlooked = seen.showsTests() && !c.unreadable()
	}
	if len(c.unproved) > 0 {
		c.capture.Empty, c.capture.Overlooked = c.whyUnproved(), true
	}
	wouldSee := c.strongest(func(w *Witness) bool { return w.counted|w.named != 0 })
	c.capture.NoTestsFound = c.unreadable() || seen == noWitness && wouldSee != noWitness
	if keyed := c.before.Keyed || c.after.Keyed; c.Key != "" && !keyed && c.capture.Empty == "" {
		c.note("the key %q paired nothing: neither side has a JSON field of that name", c.Key)
	}
	for i, change := range c.out.Changes {
		c.out.Changes[i].witnessed = c.witnessOf(change)
	}
	for _, test := range c.after.Report.Tests {
		if c.Executions && test.Flaky {
			c.out.Retried = append(c.out.Retried, test)
		}
	}
	out := c.out // a copy, which does not keep the two sides alive
	out.Captures, out.Masked = []Capture{c.capture}, union(out.Masked, c.shapes.Masked...)
	return &out
}

// changeOf asks the judge. The witness that spoke of AFTER is named first.
func changeOf(before, after Fact, detail string, differences ...Difference) Change {
	by := cmp.Or(after.By, before.By)
	return Change{Class: Judge(before, after), Witness: by, Detail: detail, Differences: differences}
}

func (c *comparer) record(change Change) {
	change.Capture, change.Cell = c.Capture, c.Cell
	c.out.Changes = append(c.out.Changes, change)
}

func (c *comparer) note(format string, args ...any) {
	c.out.Notes = union(c.out.Notes, fmt.Sprintf(format, args...))
}

// strongest returns the first witness that can tell something, or noWitness.
func (c *comparer) strongest(can func(*Witness) bool) *Witness {
	if at := slices.IndexFunc(c.Witnesses, can); at >= 0 {
		return c.Witnesses[at]
	}
	return noWitness
}

// confirmedByAfter is for something that BEFORE lacks, and that no other witness can judge.
func (c *comparer) confirmedByAfter(is Fact) Fact {
	if c.afterIsWitness && is.Says == Silent {
		return is.judged(TrustedAfter, true)
	}
	return is
}

func (c *comparer) unreadable() bool { return c.onVerdict.Verdict == truth.Unreadable }

// warn tells of faults that a comparison of the two sides alone would hide.
func (c *comparer) warn() {
	if !c.before.Yields() || !c.after.Yields() {
		return
	}
	if c.falseGreen(c.before) && c.falseGreen(c.after) {
		c.capture.StillGreen = c.onVerdict.Source
	}
	if c.byName && c.after.Kind != external.Totals {
		if c.capture.Before.faulted() && c.capture.After.faulted() {
			c.capture.Contradicted = c.capture.Witness
		}
		return
	}
	before, after := c.standIns.before.leftOutOf(c.before.Report), c.standIns.after.leftOutOf(c.after.Report)
	oneIsRight := c.onTotals.confirmsTotals(before) || c.onTotals.confirmsTotals(after)
	if !oneIsRight && !c.countsErrorsAsFailures(c.after.Report) {
		c.capture.Contradicted = c.onTotals.Source
	}
}
