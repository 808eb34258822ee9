package matrix

import (
	"cmp"
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/history"
	"runparity/parity/compare"
	"runparity/parity/loglines"
)

// For a page, each difference gets the output of its two cells, or of the cell and its baseline.

// showOutputs only adds to a result, so a failure to read is a note.
func (j *job) showOutputs() {
	past, err := history.OpenToRead(j.session.HistoryPath(), history.Briefly)
	if err == nil {
		defer past.Close()
		past.Secrets = j.session.Secrets
		err = cmp.Or(j.matrix.showCells(past), j.matrix.showBaseline(past))
	}
	if err != nil {
		j.matrix.unshown = "The cells' output could not be read: " + j.session.Secrets.Mask(err.Error())
	}
}

func sideOf(past *history.History, name string, number int64, report *result.Report) (loglines.Side, error) {
	if number == 0 {
		return loglines.Side{}, fmt.Errorf("the run of %s is not stored", name)
	}
	run, err := past.Resolve(fmt.Sprint(number))
	if err != nil {
		return loglines.Side{}, err
	}
	recording, err := past.Recording(run)
	if err != nil {
		return loglines.Side{}, err
	}
	return loglines.SideOf(fmt.Sprintf("%s, run %d", name, number), recording, report, past.Secrets), nil
}

// showCells reads only for the first change of each entry, which is the one that its card shows.
func (m *Matrix) showCells(past *history.History) error {
	listed := m.listing()
	entries := slices.Concat(listed.entries(false), listed.entries(true))
	m.outputs = map[loglines.Subject]view.Beside{}
	byCells := map[[2]capture.Cell][]loglines.Subject{}
	for _, entry := range entries[:min(len(entries), compare.MostShown)] {
		change := entry.Members[0]
		byCells[change.Shown] = append(byCells[change.Shown], change.subject())
	}
	for cells, subjects := range byCells {
		var sides [2]loglines.Side
		for at, place := range cells {
			cell := m.Cells[slices.IndexFunc(m.Cells, func(cell *Cell) bool { return cell.Cell == place })]
			side, err := sideOf(past, cell.String(), cell.Run, cell.Report)
			if err != nil {
				return err
			}
			sides[at] = side
		}
		outputs, err := loglines.Beside(sides, subjects)
		if err != nil {
			return err
		}
		for i, subject := range subjects {
			m.outputs[subject] = outputs[i]
		}
	}
	return nil
}

func (c Change) subject() loglines.Subject {
	if c.Test == nil {
		return loglines.Subject{File: c.Name}
	}
	return loglines.Subject{Tests: c.inShown}
}

func (m *Matrix) showBaseline(past *history.History) error {
	for _, cell := range m.started() {
		if cell.earlier == nil || m.Baseline == nil {
			continue
		}
		before, beforeErr := sideOf(past, "before: "+cell.String(), cell.Baseline, cell.earlier)
		after, afterErr := sideOf(past, "after: "+cell.String(), cell.Run, cell.Report)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return err
		}
		if err := m.Baseline.ShowSides(cell.String(), before, after); err != nil {
			return err
		}
	}
	return nil
}
