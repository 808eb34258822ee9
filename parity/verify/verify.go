// Package verify gives two parsers the same captures, and judges them by the witnesses of each.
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

// Trial is two parsers and what they are tried on.
type Trial struct {
	// Before is nil when After is checked alone, against each capture's expect.json.
	Before, After parsers.Parser
	Cases         []*cases.Case
	Formats       []string    // what the captures hold; empty means detect
	Runs          result.Runs // what counts where a capture holds the same tests twice
	Key           string
	Jobs          int
	// Judged sees each case with AFTER's output, from any goroutine. It may be nil.
	Judged func(index int, after *external.Output)

	knownIDs   map[*cases.Case]bool
	ofEmpty    *external.Output // what After makes of an empty capture
	askedEmpty sync.Once
}

// Run compares the parsers on every capture.
func (t *Trial) Run(ctx context.Context) (*compare.Comparison, error) {
	parts, formats := make([]*compare.Comparison, len(t.Cases)), make([]string, len(t.Cases))
	needRuns := make([]bool, len(t.Cases))
	try := func(ctx context.Context, i int) (*external.Output, error) {
		hearing, err := t.hear(ctx, t.Cases[i])
		if err == nil {
			parts[i], formats[i], needRuns[i] = t.judge(t.Cases[i], hearing), hearing.format, hearing.needsRuns
		}
		return hearing.after, err
	}
	err := t.each(ctx, len(parts), func(ctx context.Context, i int) error {
		after, err := try(ctx, i)
		if err == nil && t.Judged != nil {
			t.Judged(i, after)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t.learnIDs(parts, formats)
	err = t.each(ctx, len(parts), func(ctx context.Context, i int) (err error) {
		if t.knownIDs[t.Cases[i]] {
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
		whole.Notes = append(whole.Notes, fmt.Sprintf(
			"the same tests ran twice in %s, such as %s, so they have no witness: say which count with --runs last or --runs all",
			terminal.Count(n, "capture"), t.Cases[first].Name))
	}
	return whole, nil
}

// learnIDs finds the captures to judge again. No id matched in them, but ids did
// in others of their format: so theirs are phantoms, and no spelling of the parser's own.
func (t *Trial) learnIDs(parts []*compare.Comparison, formats []string) {
	matched := map[string]bool{}
	for i, part := range parts {
		for _, side := range []compare.Summary{part.Captures[0].Before, part.Captures[0].After} {
			if side.Score != nil && side.Score.Right > 0 {
				matched[formats[i]] = true
			}
		}
	}
	t.knownIDs = map[*cases.Case]bool{}
	for i, part := range parts {
		t.knownIDs[t.Cases[i]] = part.Captures[0].ByTotals && matched[formats[i]]
	}
}

// each works on n things in parallel.
func (t *Trial) each(ctx context.Context, n int, work func(context.Context, int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(t.Jobs, 1))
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

// hearing is what the parsers and the witnesses say of one capture.
type hearing struct {
	before, after *external.Output
	witnesses     []*compare.Witness
	format        string // of the capture; empty if runparity knows none
	needsRuns     bool   // it holds the same tests twice, and nothing says which count
}

func (t *Trial) hear(ctx context.Context, one *cases.Case) (h hearing, err error) {
	h.before = external.NoResult()
	if t.Before != nil {
		h.before, err = t.Before(ctx, one.Name, one.Capture)
	}
	if err == nil {
		h.after, err = t.After(ctx, one.Name, one.Capture)
	}
	if err == nil && h.after.IsRemark() && reflect.DeepEqual(h.before.JSON, h.after.JSON) {
		err = t.discountRemark(ctx, one, &h)
	}
	if err == nil {
		err = t.askWitnesses(one, &h)
	}
	if err != nil {
		return h, fmt.Errorf("%s: %w", one.Name, err)
	}
	return h, nil
}

// discountRemark takes a remark for no result, if an empty capture gives the same.
func (t *Trial) discountRemark(ctx context.Context, one *cases.Case, h *hearing) error {
	var err error
	t.askedEmpty.Do(func() { t.ofEmpty, err = t.After(ctx, one.Name, capture.Capture{Console: capture.Bytes(nil)}) })
	if t.ofEmpty != nil && reflect.DeepEqual(t.ofEmpty.JSON, h.after.JSON) {
		h.before, h.after = external.NoResult(), external.NoResult()
	}
	return err
}

func (t *Trial) judge(one *cases.Case, h hearing) *compare.Comparison {
	options := compare.Options{Capture: one.Name, Cell: one.Cell.String(), Witnesses: h.witnesses, Key: t.Key, KnownIDs: t.knownIDs[one]}
	if t.Before != nil {
		return compare.Outputs(h.before, h.after, options)
	}
	if at := slices.IndexFunc(h.witnesses, func(w *compare.Witness) bool { return w.Source == compare.Approved }); at >= 0 {
		return compare.Golden(h.witnesses[at], h.after, options)
	}
	return compare.Alone(h.after, options)
}
