package pages

import (
	"fmt"
	"io"
	"math"
	"strings"

	"runparity/adapters/markup"
	"runparity/adapters/result"
	"runparity/adapters/terminal"
	"runparity/parity/flaky"
)

const (
	reproduceLabel = "reproduce"
	maxMessages    = 3
)

// Flaky describes what an investigation or the history shows.
func Flaky(sheet Sheet, found *flaky.Result) {
	var cells []string
	for _, cell := range found.Cells {
		cells = append(cells, fmt.Sprintf("%s %d×", cell.Cell, cell.Runs))
	}
	subtitle := fmt.Sprintf("%s watched; the suite ran in %s", terminal.Count(found.Tests, "test"), strings.Join(cells, ", "))
	if found.StoredRuns > 0 {
		subtitle = "from " + terminal.Count(found.StoredRuns, "stored run") + "; flaky means both outcomes on the same sources in the same cell, or a pass on retry"
	}
	sheet.Title(verdictTone(len(found.Findings) == 0), flakyHeadline(found), subtitle)
	for _, finding := range found.Findings {
		flake(sheet, finding)
	}
	if found.StoredRuns == 0 && found.Tests > len(found.Findings) {
		sheet.Note(markup.Plain, fmt.Sprintf("%s rule out a failure rate above %.0f%% (95%% confidence) in %s, for a test that is not listed; a rarer failure needs a higher --repeat.",
			terminal.Count(found.CleanRuns, "clean run"), math.Ceil(100*flaky.RuledOut(found.CleanRuns)), found.Cells[0].Cell))
	}
	footnotes(sheet, nil, found.Notes, nil)
}

func flakyHeadline(found *flaky.Result) string {
	if len(found.Findings) == 0 {
		return "No flake was seen"
	}
	if found.StoredRuns > 0 {
		return terminal.Count(len(found.Findings), "flaky test")
	}
	kinds := map[flaky.Kind]int{}
	for _, finding := range found.Findings {
		kinds[finding.Kind]++
	}
	var parts []string
	for _, kind := range flaky.Kinds {
		if kinds[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", kinds[kind], kind))
		}
	}
	return terminal.Count(len(found.Findings), "test") + " failed: " + strings.Join(parts, ", ")
}

func flake(sheet Sheet, f *flaky.Finding) {
	interval := f.Interval()
	figures := fmt.Sprintf("failed %d of %s (95%% interval %.0f%% to %.0f%%)", f.Failures, terminal.Count(f.Runs, "run"), 100*interval[0], 100*interval[1])
	sheet.Card(markup.Card{Tone: markup.Bad, Badge: string(f.Kind), Title: f.Test.FullName(), Aside: figures, Open: true}, func() {
		var cells []string
		for _, cell := range f.Cells {
			cells = append(cells, fmt.Sprintf("%s %d/%d", cell.Cell, cell.Failures, cell.Runs))
		}
		if f.Alone.Runs > 0 {
			cells = append(cells, fmt.Sprintf("alone %d/%d", f.Alone.Failures, f.Alone.Runs))
		}
		if !strings.Contains(f.Test.FullName(), f.Test.File) {
			sheet.Fact("file", f.Test.File)
		}
		facts(sheet, "fails after", strings.Join(culprits(f, f.Polluters), " and "), "passes only after", strings.Join(culprits(f, f.Needs), " and "),
			"cause", f.Cause, "failures", strings.Join(cells, ", "))
		if len(f.Strip) > 1 {
			sheet.Strip("runs, oldest first", f.Strip)
		}
		for _, message := range f.Messages[:min(len(f.Messages), maxMessages)] {
			if message.Text != "" {
				sheet.Block(terminal.Count(message.Count, "time"), message.Text)
			}
		}
		if more := len(f.Messages) - maxMessages; more > 0 {
			sheet.Fact("note", terminal.Count(more, "further message")+" in -r json")
		}
		for _, note := range f.Notes {
			sheet.Fact("note", note)
		}
		facts(sheet, reproduceLabel, f.Reproduce)
	})
}

// culprits names the tests that a finding depends on, or their files where no more is known.
func culprits(f *flaky.Finding, tests []*result.Test) []string {
	var names []string
	for _, test := range tests {
		if f.ByFile {
			names = append(names, test.File)
		} else {
			names = append(names, test.FullName())
		}
	}
	return names
}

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
	return writeJSON(w, document)
}
