package flaky

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type resultJSON struct {
	Tests    []findingJSON  `json:"tests"`
	Runs     map[string]int `json:"runs,omitempty"` // of the whole suite, by cell
	RuledOut float64        `json:"ruledOut,omitzero"`
	Notes    []string       `json:"notes,omitempty"`
}

type findingJSON struct {
	Name  string   `json:"name"`
	Suite []string `json:"suite,omitempty"`
	File  string   `json:"file,omitempty"`
	Kind  Kind     `json:"kind"`
	Tally
	Interval  [2]float64       `json:"interval"`
	Cell      string           `json:"cell,omitempty"`
	Cause     string           `json:"cause,omitempty"`
	Polluter  string           `json:"polluter,omitempty"`
	Polluters []string         `json:"polluters,omitempty"`
	Needs     []string         `json:"needs,omitempty"`
	Cells     map[string]Tally `json:"cells,omitempty"`
	Alone     Tally            `json:"alone,omitzero"`
	Messages  []Message        `json:"messages"`
	Notes     []string         `json:"notes,omitempty"`
	Reproduce string           `json:"reproduce,omitempty"`
}

// MarshalJSONTo writes the findings for programs.
func (r *Result) MarshalJSONTo(encoder *jsontext.Encoder) error {
	whole := resultJSON{Runs: map[string]int{}, Notes: r.Notes}
	for _, cell := range r.Cells {
		whole.Runs[cell.Cell.String()] = cell.Runs
	}
	if r.CleanRuns > 0 {
		whole.RuledOut = r.percentRuledOut() / 100
	}
	for _, f := range r.Findings {
		entry := findingJSON{
			Name: f.Test.Name, Suite: f.Test.Suite, File: f.Test.File, Kind: f.Kind, Tally: f.Tally, Interval: f.Interval(),
			Cell: f.Cell.String(), Cause: f.Cause, Polluters: f.namesOf(f.Polluters), Needs: f.namesOf(f.Needs),
			Cells: map[string]Tally{}, Alone: f.Alone, Messages: f.Messages, Notes: f.Notes, Reproduce: f.Reproduce,
		}
		for _, cell := range f.Cells {
			entry.Cells[cell.Cell.String()] = cell.Tally
		}
		if last := len(f.Polluters) - 1; last >= 0 && f.ByFile {
			entry.Polluter = f.Polluters[last].File
		} else if last >= 0 {
			entry.Polluter = f.Polluters[last].Name
		}
		whole.Tests = append(whole.Tests, entry)
	}
	return json.MarshalEncode(encoder, whole)
}
