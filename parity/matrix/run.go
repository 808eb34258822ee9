package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/parity/compare"
	"runparity/parity/stored"
)

// Options say which cells to compare.
type Options struct {
	Suite harness.Suite
	harness.Options
	Grid     capture.Grid // the values that were asked for; any other axis gets all of its own
	Variants []string     // NAME=CMD
	Typed    bool         // the suite's command was given for this call, and is compared with a lone variant
	From     string       // run nothing, and take the cells of this stored run or label
	Baseline string       // an earlier run or label
	Reruns   int          // of a cell that differs
	Parallel int          // cells at once
	Page     bool         // read the output that only an HTML page shows
	Allowed  *compare.AllowList
}

// job fills a Matrix.
type job struct {
	Options
	session *harness.Session
	matrix  *Matrix

	mutex sync.Mutex
	ran   []capture.Cell // the cell of each run so far
}

// Run runs or loads every cell, and compares them with each other and with the baseline.
func Run(ctx context.Context, session *harness.Session, options Options) (*Matrix, error) {
	j := &job{Options: options, session: session, matrix: &Matrix{}}
	if err := session.CheckStorage(); err != nil {
		return nil, err
	}
	layOut := j.layOut
	if j.From != "" {
		layOut = j.loadCells
	}
	if err := cmp.Or(layOut(), j.needTwoCells()); err != nil {
		return nil, err
	}
	// Chosen first, since tonight's runs may get the same label.
	baseline, err := j.chooseBaseline()
	if err == nil && j.From == "" {
		err = j.runAll(ctx)
	}
	if err == nil && len(baseline) > 0 {
		err = j.compareWith(baseline)
	}
	if err != nil {
		return nil, err
	}
	pasts, notes, err := stored.Pasts(session, j.matrix.differingTests())
	if err != nil {
		return nil, err
	}
	j.matrix.Timelines, j.matrix.Notes = pasts, append(j.matrix.Notes, notes...)
	j.matrix.Allow(j.Allowed)
	if !j.matrix.Holds() { // the history has only its cells, which may all have passed
		why := cmp.Or(j.matrix.Void(), "a cell differs from another, or from the baseline")
		session.Board.PassOver("parity", result.VerdictFailed, why)
	}
	if j.Page {
		j.showOutputs()
	}
	return j.matrix, nil
}

func (j *job) needTwoCells() error {
	if len(j.matrix.Cells) < 2 && j.Baseline == "" {
		return errors.New("one cell has nothing to be compared with: give a second mode, tty or variant, or a --baseline")
	}
	return nil
}

func (j *job) modesAsked() bool { return len(j.Grid[capture.ModeAxis]) > 0 }

var errInterrupted = errors.New("interrupted: the cells that ran are stored, and nothing was compared")

func (j *job) runAll(ctx context.Context) error {
	cells := j.matrix.Cells
	if !j.modesAsked() && cells[0].suite.IsWrapper() {
		// Only a run shows whether a known runner stands behind it.
		j.await(cells)
		j.runCell(ctx, cells[0], true)
		if ctx.Err() != nil {
			return errInterrupted
		}
		if err := j.needTwoCells(); err != nil {
			return err
		}
		cells = j.matrix.Cells[1:]
	}
	if err := j.runCells(ctx, cells); err != nil {
		return err
	}
	asTyped := j.leaveOutRefusedModes()
	if err := cmp.Or(j.needTwoCells(), j.runCells(ctx, asTyped)); err != nil {
		return err
	}
	for round := 0; ; round++ {
		j.matrix.Compare()
		j.matrix.Allow(j.Allowed)
		cells = j.matrix.suspects()
		if round == j.Reruns || len(cells) == 0 {
			return nil
		}
		// What one run leaves behind for the next is then not always met by the same cell.
		if round%2 == 0 {
			slices.Reverse(cells)
		}
		if err := j.runCells(ctx, j.matrix.outOfStep(cells, j.ran)); err != nil {
			return err
		}
	}
}

func (j *job) await(cells []*Cell) {
	var titles []string
	for _, cell := range cells {
		titles = append(titles, cell.String())
	}
	j.session.Await(titles...)
}

func (j *job) runCells(ctx context.Context, cells []*Cell) error {
	j.await(cells)
	err := harness.InParallel(ctx, max(j.Parallel, 1), len(cells), func(ctx context.Context, i int) error {
		j.runCell(ctx, cells[i], false)
		return ctx.Err()
	})
	if err != nil {
		return errInterrupted
	}
	return nil
}

func (j *job) runCell(ctx context.Context, cell *Cell, orAsTyped bool) {
	if ctx.Err() != nil {
		return
	}
	task := harness.Task{Suite: cell.suite, Options: j.Options.Options, Repeats: cell.Report != nil}
	task.Cell, task.OrAsTyped = cell.Cell, orAsTyped
	again := ""
	if task.Repeats {
		again = " again"
	}
	task.Review = func(execution *harness.Execution) {
		if orAsTyped && execution.OnlyAsTyped {
			j.dropModes()
		}
		report := execution.Report
		j.session.Board.Verdict(fmt.Sprintf("%s%s (%s)", cell, again, report.Counts), report.Verdict())
		if execution.Unreadable() && !task.Repeats {
			j.session.ShowOutputEnd(execution.Recording)
		}
		// A rerun is evidence of flakiness, but the first run stays the cell's baseline. An interrupted run is none.
		execution.Partial = task.Repeats || ctx.Err() != nil
	}
	execution, err := j.session.Run(ctx, task)
	if err != nil {
		cell.Absence, cell.Failure = "could not start", err.Error()
		j.session.Say("%s%s: %v", cell, again, err)
		if refusal := plan.RefusalIn(err); refusal != nil {
			cell.Failure += " (--mode leaves a mode out)"
			if !j.modesAsked() && !task.Repeats {
				cell.refusal = refusal
			}
		}
		return
	}
	defer execution.Close()
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.ran = append(j.ran, cell.Cell)
	if task.Repeats {
		cell.Reruns = append(cell.Reruns, execution.Report)
	} else {
		cell.Run, cell.Report = execution.ID, execution.Report
	}
}
