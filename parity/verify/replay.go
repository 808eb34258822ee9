package verify

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"runtime"

	"golang.org/x/sync/errgroup"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/view/terminal"
	"runparity/parity/cases"
	"runparity/parity/compare"
	"runparity/parity/probe"
)

// replayed is what is kept of one capture.
type replayed struct {
	*compare.Comparison
	format    string           // empty if runparity knows none
	needsRuns bool             // it holds the same tests twice, and nothing says which count
	knownIDs  bool             // as in compare.Options
	after     *external.Output // only if it is to be accepted
	green     *probe.Original  // the run that a probe appends it to
}

// compare judges the parsers on every capture, and calls done after each.
func (j *job) compare(ctx context.Context, done func()) (*compare.Comparison, error) {
	j.results = make([]replayed, len(j.cases))
	err := j.each(ctx, len(j.cases), func(ctx context.Context, i int) error {
		defer done()
		return j.judge(ctx, i, false)
	})
	if err == nil {
		err = j.judgeAgain(ctx)
	}
	if err != nil {
		return nil, err
	}
	whole := &compare.Comparison{}
	var needRuns []string
	for i, one := range j.results {
		whole.Add(one.Comparison)
		if one.needsRuns {
			needRuns = append(needRuns, j.cases[i].Name)
		}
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
		for _, score := range []*compare.Score{one.Captures[0].Before.Score, one.Captures[0].After.Score} {
			matched[one.format] = matched[one.format] || score != nil && score.Right > 0
		}
	}
	return j.each(ctx, len(j.cases), func(ctx context.Context, i int) error {
		if one := j.results[i]; one.Captures[0].ByTotals && matched[one.format] {
			return j.judge(ctx, i, true)
		}
		return nil
	})
}

func (j *job) judge(ctx context.Context, i int, knownIDs bool) error {
	got, err := j.read(ctx, j.cases[i], knownIDs)
	if err != nil {
		return err
	}
	j.results[i] = replayed{Comparison: got.compare(), format: got.format, needsRuns: got.needsRuns, knownIDs: knownIDs}
	if j.Accept {
		j.results[i].after = got.after
	}
	return nil
}

// each works on n things in parallel.
func (j *job) each(ctx context.Context, n int, work func(context.Context, int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, cmp.Or(j.Jobs, runtime.NumCPU())))
	for i := range n {
		group.Go(func() error {
			if err := groupCtx.Err(); err != nil {
				return err
			}
			return work(groupCtx, i)
		})
	}
	return group.Wait()
}

// readings is what the parsers and the witnesses say of one capture.
type readings struct {
	compare.Options
	before, after *external.Output
	format        string
	needsRuns     bool
}

func (got readings) compare() *compare.Comparison {
	return compare.Outputs(got.before, got.after, got.Options)
}

func (j *job) read(ctx context.Context, one *cases.Case, knownIDs bool) (got readings, err error) {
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
		err = j.askWitnesses(one, &got)
	}
	if err != nil {
		return got, fmt.Errorf("%s: %w", one.Name, err)
	}
	return got, nil
}

// discountRemark takes a remark for no result, if an empty capture gives the same.
func (j *job) discountRemark(ctx context.Context, one *cases.Case, got *readings) (err error) {
	j.askedEmpty.Do(func() { j.ofEmpty, err = j.after.parser(ctx, one.Name, emptyCapture) })
	if j.ofEmpty != nil && reflect.DeepEqual(j.ofEmpty.JSON, got.after.JSON) {
		got.before, got.after = external.NoResult(), external.NoResult()
	}
	return err
}

var emptyCapture = capture.Capture{Console: capture.Bytes(nil)}
