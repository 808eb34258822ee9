package verify

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"sync/atomic"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/view/terminal"
	"runparity/harness"
	"runparity/parity/cases"
	"runparity/parity/compare"
	"runparity/parity/probe"
)

// replay is what the parsers and the witnesses say of one capture.
type replay struct {
	compare.Options
	before, after *external.Output
	log           compare.Log
	format        string // empty if runparity knows none
	needsRuns     bool   // it holds the same tests twice, and nothing says which count
	unread        string // why the parser of --format is no witness

	comparison *compare.Comparison
	green      *probe.Original // the run that a probe appends it to
}

// compare judges the two results, which are of the console in log.
func (j *job) compare(got replay) (*compare.Comparison, error) {
	comparison := compare.Outputs(got.before, got.after, got.Options)
	err := comparison.LinkByLog(got.log.Console)
	if j.Frozen {
		comparison.Freeze(got.before, got.after)
	}
	return comparison, err
}

// Each step of progress is a line in a CI log.
const capturesPerStep = 100

// replayAll judges the parsers on every capture.
func (j *job) replayAll(ctx context.Context) (*compare.Comparison, error) {
	bar := j.session.Board.Add("replaying " + terminal.Count(len(j.cases), "capture"))
	defer bar.Done()
	var done atomic.Int64
	j.results = make([]replay, len(j.cases))
	j.whole = &compare.Comparison{Before: j.before.label, After: j.after.label}
	err := j.eachCase(ctx, func(ctx context.Context, i int) error {
		err := j.judge(ctx, i, false)
		if n := done.Add(1); n%capturesPerStep == 0 {
			bar.Doing(fmt.Sprint(n, " done"))
		}
		return err
	})
	if err == nil {
		err = j.judgeAgain(ctx)
	}
	if err != nil {
		return nil, err
	}
	whole := j.whole
	var needRuns, unread []string
	for i, one := range j.results {
		whole.Add(one.comparison)
		if one.needsRuns {
			needRuns = append(needRuns, j.cases[i].Name)
		}
		if one.unread != "" {
			unread = append(unread, j.cases[i].Name+": "+one.unread)
		}
	}
	if unread != nil {
		whole.Notes = append(whole.Notes, fmt.Sprintf("--format gave no witness for %s, such as %s",
			terminal.Count(len(unread), "capture"), unread[0]))
	}
	if needRuns != nil {
		whole.Notes = append(whole.Notes, fmt.Sprintf("the same tests ran twice in %s, such as %s, "+
			"so they have no witness: say which count with --runs last or --runs all",
			terminal.Count(len(needRuns), "capture"), needRuns[0]))
	}
	return whole, nil
}

// judgeAgain is for captures in which no id matched, though ids did in others
// of their format: so theirs are phantoms, and no spelling of the parser's own.
func (j *job) judgeAgain(ctx context.Context) error {
	matched := map[string]bool{}
	for _, one := range j.results {
		sides := one.comparison.Captures[0]
		for _, score := range []*compare.Score{sides.Before.Score, sides.After.Score} {
			matched[one.format] = matched[one.format] || score != nil && score.Right > 0
		}
	}
	return j.eachCase(ctx, func(ctx context.Context, i int) error {
		if one := j.results[i]; one.comparison.Captures[0].ByTotals && matched[one.format] {
			return j.judge(ctx, i, true)
		}
		return nil
	})
}

// judge keeps no test but those that changed or are to be accepted, since all captures together may be large.
func (j *job) judge(ctx context.Context, i int, knownIDs bool) error {
	got, err := j.read(ctx, j.cases[i], knownIDs)
	if err != nil {
		return err
	}
	got.comparison, err = j.compare(got)
	if err == nil && j.Page {
		err = got.comparison.Show(got.log, j.session.Secrets)
	}
	if err := cmp.Or(err, got.comparison.Quote(got.log)); err != nil {
		return fmt.Errorf("%s: %w", got.Capture, err)
	}
	j.takingCensus.Lock()
	j.whole.TakeCensus(got.comparison)
	j.takingCensus.Unlock()
	got.before, got.Witnesses, got.log = nil, nil, compare.Log{}
	if !j.Accept {
		got.after = nil
	}
	j.results[i] = got
	return nil
}

func (j *job) eachCase(ctx context.Context, work func(context.Context, int) error) error {
	return harness.InParallel(ctx, j.Jobs, len(j.cases), work)
}

func (j *job) read(ctx context.Context, one *cases.Case, knownIDs bool) (got replay, err error) {
	got.before, got.Options = external.NoResult(), compare.Options{
		Capture: one.Name, Cell: one.Cell.String(), Key: j.Reading.Key, KnownIDs: knownIDs, Golden: j.before.parser == nil,
	}
	if !got.Golden {
		got.before, err = j.before.parser(ctx, one.Name, one.Capture)
	}
	if err == nil {
		got.after, err = j.after.parser(ctx, one.Name, one.Capture)
	}
	if err == nil && got.after.IsRemark() && reflect.DeepEqual(got.before.JSON, got.after.JSON) {
		err = j.discountRemark(ctx, one, &got)
	}
	if err == nil {
		err = j.askWitnesses(ctx, one, &got)
	}
	if err != nil {
		return got, fmt.Errorf("%s: %w", one.Name, err)
	}
	return got, nil
}

// discountRemark takes a remark for no result, if an empty capture gives the same.
func (j *job) discountRemark(ctx context.Context, one *cases.Case, got *replay) (err error) {
	j.askedEmpty.Do(func() { j.ofEmpty, err = j.after.parser(ctx, one.Name, emptyCapture) })
	if j.ofEmpty != nil && reflect.DeepEqual(j.ofEmpty.JSON, got.after.JSON) {
		got.before, got.after = external.NoResult(), external.NoResult()
	}
	return err
}

var emptyCapture = capture.Capture{Console: capture.Bytes(nil)}
