package pages

import (
	"fmt"
	"math"
	"strings"

	"runparity/adapters/markup"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/flaky"
)

const maxMessages = 3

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
		verb := "rule"
		if found.CleanRuns == 1 {
			verb = "rules"
		}
		sheet.Note(markup.Plain, fmt.Sprintf("%s %s out a failure rate above %.0f%% (95%% confidence) for a test that is not listed, in the cell where it ran most. A rarer failure needs a higher --repeat.",
			terminal.Count(found.CleanRuns, "clean run"), verb, math.Ceil(100*flaky.RuledOut(found.CleanRuns))))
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
	runs := terminal.Count(f.Runs, "run")
	if len(f.Cells) > 1 {
		runs += " in " + f.Cell.String()
	}
	figures := fmt.Sprintf("failed %d of %s (95%% interval %.0f%% to %.0f%%)", f.Failures, runs, 100*interval[0], 100*interval[1])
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
			sheet.Strip("runs", f.Strip)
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
		if f.Reproduce != "" {
			sheet.Command("reproduce", f.Reproduce)
		}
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
