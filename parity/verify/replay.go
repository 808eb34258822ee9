package verify

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/cases"
	"runparity/parity/compare"
	"runparity/parity/parsers"
)

// replay is two parsers and what they are tried on.
type replay struct {
	// before is nil when after is checked alone, against each capture's expect.json.
	before, after parsers.Parser
	cases         []*cases.Case
	formats       []string    // what the captures hold; empty means detect
	runs          result.Runs // what counts where a capture holds the same tests twice
	key           string
	jobs          int
	// judged sees each case with AFTER's output, from any goroutine. It may be nil.
	judged func(index int, after *external.Output)

	knownIDs   map[*cases.Case]bool
	ofEmpty    *external.Output // what AFTER makes of an empty capture
	askedEmpty sync.Once
}

// compare judges the parsers on every capture.
func (r *replay) compare(ctx context.Context) (*compare.Comparison, error) {
	parts, formats := make([]*compare.Comparison, len(r.cases)), make([]string, len(r.cases))
	needRuns := make([]bool, len(r.cases))
	try := func(ctx context.Context, i int) (*external.Output, error) {
		got, err := r.read(ctx, r.cases[i])
		if err == nil {
			parts[i], formats[i], needRuns[i] = r.judge(r.cases[i], got), got.format, got.needsRuns
		}
		return got.after, err
	}
	err := r.each(ctx, len(parts), func(ctx context.Context, i int) error {
		after, err := try(ctx, i)
		if err == nil && r.judged != nil {
			r.judged(i, after)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.learnIDs(parts, formats)
	err = r.each(ctx, len(parts), func(ctx context.Context, i int) (err error) {
		if r.knownIDs[r.cases[i]] {
			_, err = try(ctx, i)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	whole := &compare.Comparison{}
	for _, part := range parts {
		whole.Add(part)
	}
	if first := slices.Index(needRuns, true); first >= 0 {
		n := len(slices.DeleteFunc(needRuns, func(needs bool) bool { return !needs }))
		whole.Notes = append(whole.Notes, fmt.Sprintf("the same tests ran twice in %s, such as %s, "+
			"so they have no witness: say which count with --runs last or --runs all",
			terminal.Count(n, "capture"), r.cases[first].Name))
	}
	return whole, nil
}

// learnIDs finds the captures to judge again. No id matched in them, but ids did
// in others of their format: so theirs are phantoms, and no spelling of the parser's own.
func (r *replay) learnIDs(parts []*compare.Comparison, formats []string) {
	matched := map[string]bool{}
	for i, part := range parts {
		for _, side := range []compare.Summary{part.Captures[0].Before, part.Captures[0].After} {
			if side.Score != nil && side.Score.Right > 0 {
				matched[formats[i]] = true
			}
		}
	}
	r.knownIDs = map[*cases.Case]bool{}
	for i, part := range parts {
		r.knownIDs[r.cases[i]] = part.Captures[0].ByTotals && matched[formats[i]]
	}
}

// each works on n things in parallel.
func (r *replay) each(ctx context.Context, n int, work func(context.Context, int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(r.jobs, 1))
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
	before, after *external.Output
	witnesses     []*compare.Witness
	format        string // of the capture; empty if runparity knows none
	needsRuns     bool   // it holds the same tests twice, and nothing says which count
}

// witness returns that of a source, or nil.
func (got readings) witness(source compare.Source) *compare.Witness {
	for _, witness := range got.witnesses {
		if witness.Source == source {
			return witness
		}
	}
	return nil
}

func (r *replay) read(ctx context.Context, one *cases.Case) (got readings, err error) {
	got.before = external.NoResult()
	if r.before != nil {
		got.before, err = r.before(ctx, one.Name, one.Capture)
	}
	if err == nil {
		got.after, err = r.after(ctx, one.Name, one.Capture)
	}
	if err == nil && got.after.IsRemark() && reflect.DeepEqual(got.before.JSON, got.after.JSON) {
		err = r.discountRemark(ctx, one, &got)
	}
	if err == nil {
		err = r.askWitnesses(one, &got)
	}
	if err != nil {
		return got, fmt.Errorf("%s: %w", one.Name, err)
	}
	return got, nil
}

// discountRemark takes a remark for no result, if an empty capture gives the same.
func (r *replay) discountRemark(ctx context.Context, one *cases.Case, got *readings) error {
	var err error
	r.askedEmpty.Do(func() { r.ofEmpty, err = r.after(ctx, one.Name, capture.Capture{Console: capture.Bytes(nil)}) })
	if r.ofEmpty != nil && reflect.DeepEqual(r.ofEmpty.JSON, got.after.JSON) {
		got.before, got.after = external.NoResult(), external.NoResult()
	}
	return err
}

func (r *replay) judge(one *cases.Case, got readings) *compare.Comparison {
	options := compare.Options{Capture: one.Name, Cell: one.Cell.String(), Witnesses: got.witnesses, Key: r.key}
	options.KnownIDs, options.Golden = r.knownIDs[one], r.before == nil
	return compare.Outputs(got.before, got.after, options)
}
