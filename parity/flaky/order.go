package flaky

import (
	"context"
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// explainPasses is for a test that always fails alone, yet passes in the suite in some cell.
func (d *diagnosis) explainPasses(ctx context.Context, cell capture.Cell) error {
	alone, err := d.alone(ctx, cell, confirmingRuns, Tally.mixed)
	d.elsewhere = alone
	if err != nil || alone.never() {
		return err
	}
	d.finding.Kind = Random
	if alone.mixed() {
		return nil
	}
	order := d.seen.order[cell]
	b := &bisection{diagnosis: d, cell: d.serial(cell), effect: Tally.inverted}
	if b.cell == cell {
		b.alone = alone
	}
	needs, _ := b.search(ctx, order[:max(0, slices.Index(order, d.finding.Test))])
	if needs != nil || d.kindFromSuite() == Mode {
		d.finding.Kind, d.finding.Needs = Order, needs
	}
	return b.err
}

// findPolluter is for a test that fails in the suite, and alone less often or never.
func (d *diagnosis) findPolluter(ctx context.Context) error {
	f := d.finding
	cell := d.serial(f.Cell)
	before := d.suspect.before[cell]
	if before == nil {
		// It failed only in parallel, where any other test may have come first.
		before = d.seen.order[cell]
	}
	b := &bisection{diagnosis: d, cell: cell, effect: failing}
	if cell == f.Cell {
		b.alone = f.Alone
	}
	polluters, after := b.search(ctx, before)
	err := b.err
	if polluters == nil && err == nil && f.Kind == Random {
		polluter, shuffleErr := d.polluterInShuffle(ctx, cell)
		err = shuffleErr
		if polluter != nil {
			f.Kind, f.Polluters, f.Trial = Order, []*result.Test{polluter}, Trial{Cell: f.Cell}
			f.Repeats = d.suspect.in(f.Cell).runsToSee()
			f.Notes = append(f.Notes,
				"the suite shuffles its tests, and this one failed in just the runs where the polluter came first")
			return nil
		}
	}
	switch {
	case polluters != nil:
		f.Kind, f.Polluters, f.Trial = Order, polluters, Trial{cell, append(slices.Clone(polluters), f.Test)}
		f.Alone = b.alone
		if !after.always() || !b.alone.never() {
			f.Notes = append(f.Notes,
				fmt.Sprintf("chance plays a part too: it failed %d of %d runs after the polluter", after.Failures, after.Runs))
		}
		if !after.always() {
			f.Repeats = after.runsToSee()
		}
	case !f.Alone.never(): // it is random, and running it alone shows that
	case f.Kind == Random:
		f.Notes = append(f.Notes,
			fmt.Sprintf("it passed %d runs alone, and no earlier test clearly brings the failure about", f.Alone.Runs))
	default:
		if f.Kind == Broken {
			f.Kind = Order
		}
		f.Notes = append(f.Notes,
			"it passes alone, yet no earlier test brings the failure about: look for code that runs when another file is loaded")
	}
	return err
}

// serial returns the cell like the given one in which tests share a process and keep their order.
func (d *diagnosis) serial(cell capture.Cell) capture.Cell {
	if single := cell.With(capture.ModeAxis, string(capture.Single)); slices.Contains(d.cells, single) {
		return single
	}
	return cell
}
