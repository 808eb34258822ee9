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

// errNoCell, wrapped by job.start, says that the runner cannot give a cell.
var errNoCell = errors.New("cell left out")

// investigate repeats the suite, and finds the kind of each failure.
func (j *job) investigate(ctx context.Context) (*Result, error) {
	j.seen = newObservations()
	found := &Result{}
	if err := j.survey(ctx, found); err != nil {
		return nil, err
	}
	watched, err := j.watched()
	if err != nil {
		return nil, err
	}
	if err := j.reach(ctx, watched); err != nil {
		return nil, err
	}
	watched, _ = j.watched()
	// Further runs can show further suspects.
	diagnosed := map[*record]*diagnosis{}
	for {
		at := slices.IndexFunc(watched, func(r *record) bool { return len(r.messages) > 0 && diagnosed[r] == nil })
		if at < 0 {
			break
		}
		diagnosed[watched[at]], err = j.diagnose(ctx, watched[at], len(diagnosed) < j.Limit)
		if err != nil {
			return nil, err
		}
		watched, _ = j.watched()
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
	j.countClean(found, slices.DeleteFunc(slices.Clone(watched), func(r *record) bool { return r.isError }))
	for _, cell := range j.cells {
		found.Cells = append(found.Cells, CellRuns{cell, j.seen.runs[cell]})
	}
	return found, nil
}

// countClean says how much the runs prove of the tests that never failed.
func (j *job) countClean(found *Result, tests []*record) {
	found.Tests, found.CleanRuns = len(tests), j.seen.runs[j.cells[0]]
	var rarest *record
	for _, r := range tests {
		if runs := r.mostRuns(); len(r.messages) == 0 && runs < found.CleanRuns {
			found.CleanRuns, rarest = runs, r
		}
	}
	if rarest != nil && found.CleanRuns < j.Repeat {
		found.Notes = append(found.Notes,
			fmt.Sprintf("not every run got to every test: %q ran least often", rarest.test.FullName()))
	}
}

func (j *job) survey(ctx context.Context, found *Result) error {
	// One run tells a wrong command or name before the rest are spent.
	if err := j.firstRun(ctx); err != nil {
		return err
	}
	for i, cell := range j.tried {
		runs := min(j.Repeat, scoutingRuns)
		if i == 0 {
			runs = j.Repeat
		}
		switch err := j.repeatSuite(ctx, cell, runs); {
		case errors.Is(err, errNoCell) && i > 0:
			if !slices.Contains(found.Notes, err.Error()) {
				found.Notes = append(found.Notes, err.Error())
			}
		case err != nil:
			return err
		default:
			j.cells = append(j.cells, cell)
		}
	}
	return nil
}

// reach repeats another cell for the tests that the main one does not get to, as when it stops at a failure.
func (j *job) reach(ctx context.Context, watched []*record) error {
	for _, r := range watched {
		at := slices.IndexFunc(j.cells, func(cell capture.Cell) bool { return r.in(cell).Runs >= j.seen.runs[cell] })
		if at >= 0 && !r.isError && !j.seen.quiet && r.mostRuns() < j.Repeat {
			if err := j.repeatSuite(ctx, j.cells[at], j.Repeat); err != nil {
				return err
			}
		}
	}
	return nil
}

func nothingRan(report *result.Report) error {
	why := report.Explain()
	if len(report.Errors) > 0 {
		why = []string{report.Errors[0].String()}
	}
	return errors.New("no test ran, so there is nothing to repeat: " + strings.Join(why, "; "))
}

func (j *job) firstRun(ctx context.Context) error {
	report, err := j.runSuite(ctx, j.tried[0], j.Repeat)
	if err != nil {
		return err
	}
	// A run that hangs or crashes may be the flake itself.
	if report.Counts.Passed+report.Counts.Failed == 0 && (len(report.Errors) == 0 || report.Trusted()) {
		return nothingRan(report)
	}
	if report.Trusted() && !j.seen.quiet {
		_, err = j.watched()
	}
	return err
}

func (j *job) runSuite(ctx context.Context, cell capture.Cell, of int) (*result.Report, error) {
	j.working(fmt.Sprintf("%s: run %d of %d", cell, j.seen.runs[cell]+1, of))
	report, err := j.run(ctx, Trial{Cell: cell})
	if err != nil {
		return nil, err
	} else if report.HasDoubt(result.Cached) {
		return nil, nothingRan(report)
	}
	j.seen.add(cell, report)
	return report, nil
}

func (j *job) repeatSuite(ctx context.Context, cell capture.Cell, runs int) error {
	for j.seen.runs[cell] < runs {
		if _, err := j.runSuite(ctx, cell, runs); err != nil {
			return err
		}
	}
	return nil
}

// run never returns a run that the user cut short: it would count as a failure.
func (j *job) run(ctx context.Context, trial Trial) (*result.Report, error) {
	report, err := j.start(ctx, trial)
	return report, cmp.Or(ctx.Err(), err)
}

// watched returns the tests that Only names exactly, else those whose name holds it; without Only, all.
func (j *job) watched() ([]*record, error) {
	if j.Only == "" {
		return j.seen.records, nil
	}
	for _, matches := range []func(string, string) bool{func(a, b string) bool { return a == b }, strings.Contains} {
		var named []*record
		for _, r := range j.seen.records {
			if t := r.test; matches(t.Name, j.Only) || matches(t.FullName(), j.Only) || matches(t.RunnerID(), j.Only) {
				named = append(named, r)
			}
		}
		if named == nil {
			continue
		}
		// A parent fails through its subtests, and an error can keep it from running.
		return slices.DeleteFunc(slices.Clone(j.seen.records), func(r *record) bool {
			return !r.isError && !slices.ContainsFunc(named, func(n *record) bool {
				return n == r || related(n.test, r.test) && len(r.test.Key()) > len(n.test.Key())
			})
		}), nil
	}
	return nil, fmt.Errorf("no test named %q ran: `runparity run -r tap` lists the names", j.Only)
}
