package pages

import (
	"cmp"
	"io"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
	"runparity/parity/compare"
	"runparity/parity/matrix"
)

type matrixDocument struct {
	Parity    bool            `json:"parity"`
	Void      string          `json:"nothingCompared,omitempty"`
	Cells     []cellEntry     `json:"cells"`
	Changes   []changeEntry   `json:"changes"`
	Slowdowns []slowdownEntry `json:"slowdowns,omitempty"`
	Masked    []string        `json:"masked,omitempty"`
	Warnings  []string        `json:"warnings,omitempty"`
	Notes     []string        `json:"notes,omitempty"`
}

type cellEntry struct {
	Name     string         `json:"name"`
	Run      int64          `json:"run,omitzero"`
	Verdict  result.Verdict `json:"verdict,omitempty"`
	Counts   result.Counts  `json:"counts"`
	Reruns   int            `json:"reruns,omitzero"`
	Baseline int64          `json:"baseline,omitzero"`
	Error    string         `json:"error,omitempty"`
}

// changeEntry is a difference between cells or, with a class, from the baseline.
type changeEntry struct {
	Name       string            `json:"name"`
	Suite      []string          `json:"suite,omitempty"`
	Cause      string            `json:"cause"`
	Statuses   map[string]string `json:"statuses"`
	Class      compare.Class     `json:"class,omitempty"`
	Cell       string            `json:"cell,omitempty"`
	Before     *statusEntry      `json:"before,omitzero"`
	After      *statusEntry      `json:"after,omitzero"`
	Fields     []string          `json:"fields,omitempty"`
	Detail     string            `json:"detail,omitempty"`
	Allowed    string            `json:"allowed,omitempty"`
	KnownFlaky *figuresEntry     `json:"knownFlaky,omitzero"`
}

type statusEntry struct {
	Status string `json:"status"`
}

type figuresEntry struct {
	Failures int `json:"failures"`
	Runs     int `json:"runs"`
}

type slowdownEntry struct {
	Name   string `json:"name"`
	Cell   string `json:"cell"`
	Before int64  `json:"beforeMs"`
	After  int64  `json:"afterMs"`
}

// MatrixJSON prints a matrix for programs.
func MatrixJSON(w io.Writer, m *matrix.Matrix) error {
	document := matrixDocument{Parity: m.Holds(), Void: m.Void(), Masked: m.Masked, Warnings: matrixWarnings(m), Notes: m.Notes}
	for _, cell := range m.Cells {
		entry := cellEntry{Name: cell.String(), Run: cell.Run, Reruns: len(cell.Reruns), Baseline: cell.Baseline, Error: cell.Failure}
		if cell.Report != nil {
			entry.Verdict, entry.Counts = cell.Report.Verdict(), cell.Report.Counts
		}
		document.Cells = append(document.Cells, entry)
	}
	add := func(entry changeEntry, test *result.Test, differences []compare.Difference) {
		for _, difference := range differences {
			entry.Fields = append(entry.Fields, difference.Field)
		}
		if test != nil {
			entry.Name, entry.Suite = cmp.Or(test.Name, entry.Name), test.Suite
			if known := m.Records[test.Key()]; known.Flaky {
				entry.KnownFlaky = &figuresEntry{known.Failures, known.Runs}
			}
		}
		document.Changes = append(document.Changes, entry)
	}
	for _, change := range m.Changes {
		entry := changeEntry{Name: change.Name, Cause: change.Cause, Statuses: map[string]string{}, Detail: change.Detail, Allowed: change.Allowed.Why()}
		for cell, state := range change.States {
			entry.Statuses[cell.String()] = state
		}
		add(entry, change.Test, change.Differences)
	}
	if m.Baseline != nil {
		for _, change := range m.Baseline.Changes {
			entry := changeEntry{
				Name: change.Name, Cause: "baseline", Class: change.Class, Cell: change.Cell,
				Before: statusOf(change.Before), After: statusOf(change.After), Detail: change.Detail, Allowed: change.Allowed.Why(),
			}
			if entry.After != nil {
				entry.Statuses = map[string]string{change.Cell: entry.After.Status}
			}
			add(entry, cmp.Or(change.After, change.Before), change.Differences)
		}
	}
	for _, slow := range m.Slowdowns {
		document.Slowdowns = append(document.Slowdowns, slowdownEntry{slow.Test.Name, slow.Cell.String(), slow.Before.Milliseconds(), slow.After.Milliseconds()})
	}
	return jsonvalue.Write(w, document)
}

func statusOf(test *result.Test) *statusEntry {
	if test == nil {
		return nil
	}
	return &statusEntry{compare.StatusWord(test)}
}
