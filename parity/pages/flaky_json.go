package pages

import (
	"io"
	"math"

	"runparity/adapters/jsonvalue"
	"runparity/parity/flaky"
)

type flakyDocument struct {
	Tests    []flakeEntry   `json:"tests"`
	Runs     map[string]int `json:"runs,omitempty"` // of the whole suite, by cell
	RuledOut float64        `json:"ruledOut,omitzero"`
	Notes    []string       `json:"notes,omitempty"`
}

type flakeEntry struct {
	Name  string     `json:"name"`
	Suite []string   `json:"suite,omitempty"`
	File  string     `json:"file,omitempty"`
	Kind  flaky.Kind `json:"kind"`
	flaky.Tally
	Interval  [2]float64             `json:"interval"`
	Cell      string                 `json:"cell,omitempty"`
	Cause     string                 `json:"cause,omitempty"`
	Polluter  string                 `json:"polluter,omitempty"`
	Polluters []string               `json:"polluters,omitempty"`
	Needs     []string               `json:"needs,omitempty"`
	Cells     map[string]flaky.Tally `json:"cells,omitempty"`
	Alone     flaky.Tally            `json:"alone,omitzero"`
	Messages  []flaky.Message        `json:"messages"`
	Notes     []string               `json:"notes,omitempty"`
	Reproduce string                 `json:"reproduce,omitempty"`
}

// FlakyJSON prints flakes for programs.
func FlakyJSON(w io.Writer, found *flaky.Result) error {
	document := flakyDocument{Runs: map[string]int{}, Notes: found.Notes}
	for _, cell := range found.Cells {
		document.Runs[cell.Cell.String()] = cell.Runs
	}
	if found.CleanRuns > 0 {
		document.RuledOut = math.Ceil(100*flaky.RuledOut(found.CleanRuns)) / 100
	}
	for _, f := range found.Findings {
		entry := flakeEntry{
			Name: f.Test.Name, Suite: f.Test.Suite, File: f.Test.File, Kind: f.Kind, Tally: f.Tally, Interval: f.Interval(), Cell: f.Cell.String(),
			Cause: f.Cause, Cells: map[string]flaky.Tally{}, Alone: f.Alone, Messages: f.Messages, Notes: f.Notes, Reproduce: f.Reproduce,
		}
		for _, cell := range f.Cells {
			entry.Cells[cell.Cell.String()] = cell.Tally
		}
		entry.Polluters, entry.Needs = culprits(f, f.Polluters), culprits(f, f.Needs)
		if last := len(f.Polluters) - 1; last >= 0 && f.ByFile {
			entry.Polluter = f.Polluters[last].File
		} else if last >= 0 {
			entry.Polluter = f.Polluters[last].Name
		}
		document.Tests = append(document.Tests, entry)
	}
	return jsonvalue.Write(w, document)
}
