package flaky

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// Other cells run only until a test is seen to fail there.
const scoutingRuns = 2

// Trial is one run: of the whole suite, or of some tests in order.
type Trial struct {
	Cell  capture.Cell
	Tests []*result.Test
}

// ErrNoCell, wrapped by Lab.Run, says that the runner cannot give a cell.
var ErrNoCell = errors.New("cell left out")

// Lab is a suite under investigation.
type Lab struct {
	Run     func(context.Context, Trial) (*result.Report, error)
	Cells   []capture.Cell // the first is the main one; its first run may add the others
	Repeat  int            // runs of the whole suite in a cell that matters
	Only    string         // the one test to look at, if any
	Limit   int            // how many suspects are run alone
	ByFile  bool           // the runner can pick files, but not tests
	Working func(string)   // told what is being done

	seen  *observations
	cells []capture.Cell // those that ran
	quiet bool           // passing tests are not named
}

// Investigate repeats the suite, and finds the kind of each failure.
func (l *Lab) Investigate(ctx context.Context) (*Result, error) {
	l.seen = newObservations()
	found := &Result{}
	if err := l.survey(ctx, found); err != nil {
		return nil, err
	}
	watched, err := l.watched()
	if err != nil {
		return nil, err
	}
	if err := l.reach(ctx, watched); err != nil {
		return nil, err
	}
	watched, _ = l.watched()
	// Further runs can show further suspects.
	diagnosed := map[*record]*diagnosis{}
	for {
		at := slices.IndexFunc(watched, func(r *record) bool { return len(r.messages) > 0 && diagnosed[r] == nil })
		if at < 0 {
			break
		}
		diagnosed[watched[at]], err = l.diagnose(ctx, watched[at], len(diagnosed) < l.Limit)
		if err != nil {
			return nil, err
		}
		watched, _ = l.watched()
	}
	for _, r := range watched {
		if d := diagnosed[r]; d != nil {
			found.Findings = append(found.Findings, d.conclude())
		}
	}
	slices.SortStableFunc(found.Findings, func(a, b *Finding) int {
		return cmp.Or(slices.Index(Kinds, a.Kind)-slices.Index(Kinds, b.Kind),
			strings.Compare(a.Test.FullName(), b.Test.FullName()))
	})
	l.countClean(found, slices.DeleteFunc(slices.Clone(watched), func(r *record) bool { return r.isError }))
	for _, cell := range l.cells {
		found.Cells = append(found.Cells, CellRuns{cell, l.seen.runs[cell]})
	}
	return found, nil
}

// countClean says how much the runs prove of the tests that never failed.
func (l *Lab) countClean(found *Result, tests []*record) {
	found.Tests, found.CleanRuns = len(tests), l.seen.runs[l.cells[0]]
	var rarest *record
	for _, r := range tests {
		if runs := r.mostRuns(); len(r.messages) == 0 && runs < found.CleanRuns {
			found.CleanRuns, rarest = runs, r
		}
	}
	if rarest != nil && found.CleanRuns < l.Repeat {
		found.Notes = append(found.Notes,
			fmt.Sprintf("not every run got to every test: %q ran least often", rarest.test.FullName()))
	}
}

func (l *Lab) survey(ctx context.Context, found *Result) error {
	// One run tells a wrong command or name before the rest are spent.
	if err := l.firstRun(ctx); err != nil {
		return err
	}
	for i, cell := range l.Cells {
		runs := min(l.Repeat, scoutingRuns)
		if i == 0 {
			runs = l.Repeat
		}
		switch err := l.repeatSuite(ctx, cell, runs); {
		case errors.Is(err, ErrNoCell) && i > 0:
			if !slices.Contains(found.Notes, err.Error()) {
				found.Notes = append(found.Notes, err.Error())
			}
		case err != nil:
			return err
		default:
			l.cells = append(l.cells, cell)
		}
	}
	return nil
}

// reach repeats another cell for the tests that the main one does not get to, as when it stops at a failure.
func (l *Lab) reach(ctx context.Context, watched []*record) error {
	for _, r := range watched {
		at := slices.IndexFunc(l.cells, func(cell capture.Cell) bool { return r.in(cell).Runs >= l.seen.runs[cell] })
		if at >= 0 && !r.isError && !l.quiet && r.mostRuns() < l.Repeat {
			if err := l.repeatSuite(ctx, l.cells[at], l.Repeat); err != nil {
				return err
			}
		}
	}
	return nil
}

// NothingRanError says that the suite gave no test to watch.
type NothingRanError struct{ Report *result.Report }

func (e *NothingRanError) Error() string {
	why := e.Report.Explain()
	if len(e.Report.Errors) > 0 {
		why = []string{e.Report.Errors[0].String()}
	}
	return "no test ran, so there is nothing to repeat: " + strings.Join(why, "; ")
}

func (l *Lab) firstRun(ctx context.Context) error {
	report, err := l.runSuite(ctx, l.Cells[0], l.Repeat)
	if err != nil {
		return err
	}
	// A run that hangs or crashes may be the flake itself.
	if report.Counts.Passed+report.Counts.Failed == 0 && (len(report.Errors) == 0 || report.Trusted()) {
		return &NothingRanError{report}
	}
	if report.Trusted() && !l.quiet {
		_, err = l.watched()
	}
	return err
}

func (l *Lab) runSuite(ctx context.Context, cell capture.Cell, of int) (*result.Report, error) {
	l.Working(fmt.Sprintf("%s: run %d of %d", cell, l.seen.runs[cell]+1, of))
	report, err := l.run(ctx, Trial{Cell: cell})
	if err == nil && report.HasDoubt(result.Cached) {
		return nil, &NothingRanError{report}
	}
	if err == nil {
		l.quiet = l.quiet || report.Trusted() && !report.FullyNamed().Has(result.Passed)
		l.seen.add(cell, report)
	}
	return report, err
}

func (l *Lab) repeatSuite(ctx context.Context, cell capture.Cell, runs int) error {
	for l.seen.runs[cell] < runs {
		if _, err := l.runSuite(ctx, cell, runs); err != nil {
			return err
		}
	}
	return nil
}

// run never returns a run that the user cut short: it would count as a failure.
func (l *Lab) run(ctx context.Context, trial Trial) (*result.Report, error) {
	report, err := l.Run(ctx, trial)
	return report, cmp.Or(ctx.Err(), err)
}

// watched returns the tests that Only names exactly, else those whose name holds it; without Only, all.
func (l *Lab) watched() ([]*record, error) {
	if l.Only == "" {
		return l.seen.records, nil
	}
	for _, matches := range []func(string, string) bool{func(a, b string) bool { return a == b }, strings.Contains} {
		var named []*record
		for _, r := range l.seen.records {
			if t := r.test; matches(t.Name, l.Only) || matches(t.FullName(), l.Only) || matches(t.RunnerID(), l.Only) {
				named = append(named, r)
			}
		}
		if named == nil {
			continue
		}
		// A parent fails through its subtests, and an error can keep it from running.
		return slices.DeleteFunc(slices.Clone(l.seen.records), func(r *record) bool {
			return !r.isError && !slices.ContainsFunc(named, func(n *record) bool {
				return n == r || related(n.test, r.test) && len(r.test.Key()) > len(n.test.Key())
			})
		}), nil
	}
	return nil, fmt.Errorf("no test named %q ran: `runparity run -r tap` lists the names", l.Only)
}
