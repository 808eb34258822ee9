package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/harness"
	"runparity/history"
	"runparity/parity/matrix"
)

// layOutStored fills the grid with runs that were made before, often on several machines.
func (c *matrixCall) layOutStored(reference string) error {
	if c.command != nil || c.cmd.Args().Present() || slices.ContainsFunc([]string{"mode", "tty", "variant", "shard", "label"}, c.cmd.IsSet) {
		return errors.New("--from compares stored runs and starts nothing: leave out the command, the axes and --label")
	}
	past, err := readHistory(c.cmd)
	if err != nil {
		return err
	}
	defer past.Close()
	runs, err := past.Baseline(reference)
	if err != nil {
		return err
	}
	newest := runs[0]
	for _, place := range crossOf(runs) {
		cell := &matrix.Cell{Cell: place}
		c.grid.Cells = append(c.grid.Cells, cell)
		switch at := slices.IndexFunc(runs, func(run *history.Run) bool { return run.Cell == place }); {
		case at < 0:
			cell.Failure = "no run of it is stored"
		case runs[at].Shard != history.Shard{}:
			cell.Failure = fmt.Sprintf("run %d is one shard: merge the shards with one call of history import", runs[at].ID)
		case runs[at].Commit != newest.Commit:
			cell.Failure = fmt.Sprintf("its newest run, %d, is of another commit than run %d", runs[at].ID, newest.ID)
		case slices.ContainsFunc(runs[at+1:], func(run *history.Run) bool { return run.Cell == place && run.Group == runs[at].Group }):
			cell.Failure = fmt.Sprintf("run %d and a run of another command both stand for it: give each suite a label of its own", runs[at].ID)
		default:
			cell.Run, c.plans[cell] = runs[at].ID, cellPlan{suite: harness.Suite{Command: runs[at].Command}}
			if err := loadCell(past, runs[at], cell); err != nil {
				return err
			}
		}
	}
	c.grid.Compare()
	if slices.ContainsFunc(c.grid.Changes, func(change matrix.Change) bool { return change.Reruns == 0 }) {
		c.grid.Notes = append(c.grid.Notes, "no cell ran again, so a cause may be chance")
	}
	return nil
}

// loadCell reads a run's report, and those of the reruns that its matrix made.
func loadCell(past *history.History, run *history.Run, cell *matrix.Cell) (err error) {
	if cell.Report, err = past.Report(run); err != nil {
		return err
	}
	others, err := past.Companions(run)
	for _, other := range others {
		if !other.Partial || other.Cell != run.Cell || other.Shard != run.Shard {
			continue
		}
		rerun, err := past.Report(other)
		if err != nil {
			return err
		}
		if rerun.Trusted() { // else it may have been interrupted
			cell.Reruns = append(cell.Reruns, rerun)
		}
	}
	return err
}

// crossOf returns every combination of the runs' axis values, in the order of a grid.
func crossOf(runs []*history.Run) []capture.Cell {
	var cells []capture.Cell
	for _, variant := range valuesOf(runs, func(cell capture.Cell) string { return cell.Variant }) {
		for _, mode := range slices.Backward(valuesOf(runs, func(cell capture.Cell) capture.Mode { return cell.Mode })) {
			for _, tty := range valuesOf(runs, func(cell capture.Cell) capture.TTY { return cell.TTY }) {
				cells = append(cells, capture.Cell{Mode: mode, TTY: tty, Variant: variant})
			}
		}
	}
	return cells
}

func valuesOf[T cmp.Ordered](runs []*history.Run, axis func(capture.Cell) T) []T {
	values := make([]T, len(runs))
	for i, run := range runs {
		values[i] = axis(run.Cell)
	}
	slices.Sort(values)
	return slices.Compact(values)
}
