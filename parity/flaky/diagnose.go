package flaky

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/matrix"
)

// So many equal outcomes in a row are taken as "always". A coin does that once in 64 tries,
// and the suite's own runs must agree with it.
const confirmingRuns = 6

const maxRunsAlone = 20

// Other tests are suspected when the suite fails so much more often than the test alone that chance would do it this rarely.
const suspicious = 0.1

// Cells are blamed for a test that also fails by chance when chance would set them apart this rarely.
const convincing = 0.001

// errDidNotRun says that a selection of tests did not run the suspect.
var errDidNotRun = errors.New("it did not run when selected")

// inquiry is the diagnosis of one suspect.
type inquiry struct {
	*Lab
	suspect   *subject
	finding   *Finding
	elsewhere Tally // its runs alone in a cell where the suite let it pass
}

func (l *Lab) diagnose(ctx context.Context, suspect *subject, isolate bool) (*inquiry, error) {
	q := &inquiry{Lab: l, suspect: suspect, finding: &Finding{Test: suspect.test}}
	if err := q.findHome(ctx); err != nil {
		return nil, err
	}
	f := q.finding
	f.Kind, f.Trial = q.kindFromSuite(), Trial{Cell: f.Cell}
	switch {
	case suspect.outside:
	case !isolate:
		f.Notes = append(f.Notes, "not run alone, so an order dependence would go unseen: name it, or raise --limit")
	default:
		if err := q.isolate(ctx); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			f.Notes = append(f.Notes, "the kind rests on the whole suite's runs: "+err.Error())
		}
	}
	// Two failures in a row may be chance too, so such a cell runs on before it shares the blame.
	for _, cell := range q.cells {
		for q.certainOnlyInSomeCells() && suspect.in(cell).always() && l.ledger.runs[cell] < min(confirmingRuns, l.Repeat) {
			if _, err := l.runSuite(ctx, cell, confirmingRuns); err != nil {
				return nil, err
			}
			l.ledger.complete(suspect, l.quiet)
		}
	}
	return q, nil
}

// certainOnlyInSomeCells reports whether a test that fails by chance in other cells cannot pass in its own.
func (q *inquiry) certainOnlyInSomeCells() bool {
	home, others := q.suspect.in(q.finding.Cell).plus(q.finding.Alone), q.elsewhere
	for _, cell := range q.cellsWhere(Tally.passed) {
		others = others.plus(q.suspect.in(cell))
	}
	return q.finding.Kind != Order && home.always() && others.mixed() && !q.elsewhere.always() && home.chanceOfLead(others) < convincing
}

// conclude fills in the finding from all runs of the suite, also those made later for other suspects.
func (q *inquiry) conclude() *Finding {
	f, suspect := q.finding, q.suspect
	q.ledger.complete(suspect, q.quiet)
	if q.certainOnlyInSomeCells() {
		f.Kind, f.Notes = Mode, append(f.Notes, "in other cells it also fails by chance")
	} else if f.Kind != Order && q.kindFromSuite() == Random {
		f.Kind = Random
	}
	f.Tally, f.Strip, f.Messages = suspect.in(f.Cell), suspect.strip[f.Cell], ByFrequency(suspect.messages)
	for _, cell := range q.cells {
		f.Cells = append(f.Cells, CellTally{cell, suspect.in(cell)})
	}
	f.ByFile = q.ByFile && f.Trial.Tests != nil && slices.ContainsFunc(slices.Concat(f.Polluters, f.Needs), q.ledger.sharesFile)
	switch f.Kind {
	case Mode:
		f.Cause = q.cause()
	case Random:
		if q.passedOnlyAtFirst() {
			f.Notes = append(f.Notes, "it passed in the first run and never again: look for something that a run leaves behind, such as a file")
		}
		f.Repeats = f.runsToSee()
		if f.Trial.Tests != nil {
			f.Repeats = f.plus(f.Alone).runsToSee()
		}
	}
	// A command that is pasted into a terminal has to be told to use a pipe.
	onTerminal := capture.CellOf(f.Trial.Cell.Mode(), capture.PTY)
	f.NeedsPipe = f.Trial.Cell.TTY() == capture.Pipe && (suspect.in(onTerminal).never() || strings.Contains(f.Cause, string(capture.Pipe)))
	return f
}

func (q *inquiry) passedOnlyAtFirst() bool {
	passes := q.finding.Alone.passes()
	for _, cell := range q.cells {
		passes += q.suspect.in(cell).passes()
	}
	strip := q.suspect.strip[q.cells[0]]
	return passes == 1 && !q.quiet && len(strip) > 0 && strip[0] == result.Passed
}

// findHome picks the cell where the test fails most reliably, and gives it the full number of runs.
func (q *inquiry) findHome(ctx context.Context) error {
	for {
		q.ledger.complete(q.suspect, q.quiet)
		home := q.cells[slices.IndexFunc(q.cells, func(cell capture.Cell) bool { return q.suspect.in(cell).Failures > 0 })]
		// Where failures come and go in parallel, a serial cell may show them every time.
		for _, cell := range q.cells {
			if q.suspect.in(cell).always() && !q.suspect.in(home).always() {
				home = cell
			}
		}
		if q.finding.Cell = home; q.ledger.runs[home] >= q.Repeat {
			return nil
		}
		runs := q.Repeat
		if main := q.cells[0]; q.suspect.in(main).Failures > 0 {
			if !q.suspect.in(home).always() {
				return nil
			}
			runs = q.ledger.runs[home] + 1 // one pass shows that this cell is no better
		}
		if err := q.repeatSuite(ctx, home, runs); err != nil {
			return err
		}
	}
}

func (q *inquiry) cellsWhere(holds func(Tally) bool) []capture.Cell {
	return slices.DeleteFunc(slices.Clone(q.cells), func(cell capture.Cell) bool { return !holds(q.suspect.in(cell)) })
}

func (q *inquiry) kindFromSuite() Kind {
	switch {
	case len(q.cellsWhere(Tally.mixed)) > 0:
		return Random
	case len(q.cellsWhere(Tally.never)) > 0:
		return Mode
	default:
		return Broken
	}
}

// cause names the axes behind a mode failure. The command as typed is one of the modes, so it adds nothing where they ran.
func (q *inquiry) cause() string {
	failing, passing := q.cellsWhere(Tally.always), q.cellsWhere(Tally.passed)
	typed := func(cell capture.Cell) bool { return cell.Mode() == capture.AsTyped }
	odd, usual := slices.DeleteFunc(slices.Clone(failing), typed), slices.DeleteFunc(slices.Clone(passing), typed)
	if len(odd) == 0 || len(usual) == 0 {
		odd, usual = failing, passing
	}
	return matrix.Cause(odd, usual)
}

// isolate runs the suspect alone, and refines the kind by what that shows.
func (q *inquiry) isolate(ctx context.Context) error {
	f := q.finding
	// A rare failure needs more runs before its absence means anything.
	runs, home := confirmingRuns, q.suspect.in(f.Cell)
	if home.mixed() {
		runs = max(runs, min(maxRunsAlone, 3*home.Runs/home.Failures))
	}
	alone, err := q.alone(ctx, f.Cell, runs, func(t Tally) bool {
		return t.Failures >= confirmingRuns || t.mixed() && home.mixed() && t.rate() >= home.rate()/2
	})
	if err != nil {
		return err
	}
	f.Alone = alone
	if q.ByFile && q.ledger.sharesFile(f.Test) {
		f.Notes = append(f.Notes, "this runner picks whole files, so alone means with the rest of "+f.Test.File)
	}
	if alone.mixed() {
		f.Kind = Random
	}
	if !alone.never() {
		f.Trial.Tests = []*result.Test{f.Test}
	}
	if alone.never() || home.chanceOfLead(alone) < suspicious {
		return q.findPolluter(ctx)
	} else if alone.mixed() {
		return nil
	}
	passing := slices.Concat(q.cellsWhere(Tally.never), q.cellsWhere(Tally.mixed))
	if len(passing) == 0 {
		return nil
	}
	return q.explainPasses(ctx, passing[0])
}

// alone runs the suspect by itself up to so many times, or until enough is seen.
func (q *inquiry) alone(ctx context.Context, cell capture.Cell, runs int, enough func(Tally) bool) (tally Tally, err error) {
	for err == nil && tally.Runs < runs && !enough(tally) {
		err = q.trial(ctx, cell, nil, &tally)
	}
	return tally, err
}

// trial runs the suspect once after the given tests, and adds the outcome to a tally.
func (q *inquiry) trial(ctx context.Context, cell capture.Cell, before []*result.Test, tally *Tally) error {
	suspect, doing := q.finding.Test, "alone"
	if len(before) > 0 {
		doing = fmt.Sprintf("after %d of the others", len(before))
	}
	q.Working(fmt.Sprintf("%s: %s, %s", cell, suspect.FullName(), doing))
	report, err := q.run(ctx, Trial{cell, append(slices.Clone(before), suspect)})
	if err != nil {
		return err
	}
	attempts := report.Index().Find(suspect)
	found := result.Tally(attempts)
	unnamedPass := q.quiet && report.Trusted() && report.Counts.Passed > 0
	if found.Passed+found.Failed == 0 && !unnamedPass {
		return errDidNotRun
	}
	if slices.ContainsFunc(attempts, func(test *result.Test) bool { return test.Flaky }) {
		tally.add(true) // the runner's own retry hid it
	}
	tally.add(found.Failed > 0)
	return nil
}
