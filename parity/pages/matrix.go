package pages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/markup"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/parity/matrix"
	"runparity/parity/render"
)

// Matrix describes a grid of cells, and only the tests that differ.
func Matrix(sheet Sheet, m *matrix.Matrix) {
	sheet.Title(verdictTone(m.Holds()), matrixHeadline(m), m.Command)
	grid(sheet, m)
	for _, allowed := range []bool{false, true} {
		differing := slices.DeleteFunc(slices.Clone(m.Changes), func(c matrix.Change) bool { return (c.Allowed != nil) != allowed })
		if len(differing) > 0 {
			sheet.Heading(map[bool]string{false: "What differs between cells", true: "Allowed to differ"}[allowed])
		}
		for _, change := range differing {
			cellChange(sheet, m, change)
		}
	}
	masked := m.Masked
	if m.Baseline != nil {
		changes(sheet, m.Baseline, " since "+m.Baseline.Before, m.Records)
		masked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(masked, m.Baseline.Masked))))
	}
	slowdowns(sheet, m.Slowdowns)
	footnotes(sheet, matrixWarnings(m), m.Notes, masked)
}

func matrixHeadline(m *matrix.Matrix) string {
	if void := m.Void(); void != "" {
		return "Nothing was proved: " + void
	}
	cells := terminal.Count(len(m.Cells), "cell")
	if m.Holds() {
		headline := fmt.Sprintf("Parity holds: %s, %s", terminal.Count(m.Compared, "test"), cells)
		if m.Baseline != nil {
			headline += ", and the baseline " + m.Baseline.Before
		}
		if slices.ContainsFunc(m.Cells, func(cell *matrix.Cell) bool { return cell.Report.Verdict() == result.VerdictFailed }) {
			headline += "; the suite itself is not green"
		}
		return headline
	}
	var broken []string
	if n := len(slices.DeleteFunc(slices.Clone(m.Changes), func(c matrix.Change) bool { return c.Allowed != nil })); n > 0 {
		broken = append(broken, terminal.Count(n, "difference")+" between "+cells)
	}
	if m.Baseline != nil && m.Baseline.Broken() {
		n := len(slices.DeleteFunc(render.Groups(m.Baseline), func(g render.Group) bool { return !g.Breaks() }))
		broken = append(broken, terminal.Count(n, "change")+" since "+m.Baseline.Before)
	}
	return "Parity is broken: " + strings.Join(broken, ", and ")
}

func matrixWarnings(m *matrix.Matrix) []string {
	var warnings []string
	for _, cell := range m.Cells {
		if cell.Report != nil && !cell.Report.Trusted() && !m.Explains(cell) {
			warnings = append(warnings, fmt.Sprintf("%s is not trusted: %s", cell, cell.Trouble()))
		}
	}
	for _, test := range m.Unsteady {
		warnings = append(warnings, test.FullName()+" is flaky too: it had another outcome in a rerun")
	}
	for _, notice := range m.Notices {
		warnings = append(warnings, render.Notice(notice))
	}
	return warnings
}

// grid has a column for each kind of output, and a row for each mode of each variant.
func grid(sheet Sheet, m *matrix.Matrix) {
	columns := []string{""}
	var rows [][]markup.Cell
	for _, cell := range m.Cells {
		if !slices.Contains(columns[1:], string(cell.TTY())) {
			columns = append(columns, string(cell.TTY()))
		}
		if string(cell.TTY()) == columns[1] {
			rows = append(rows, []markup.Cell{{Text: cmp.Or(cell.With(capture.TTYAxis, "").Join(capture.GridAxes(), " "), "as typed")}})
		}
		shown := markup.Cell{Text: cell.Absence, Tone: markup.Warn}
		if report := cell.Report; report != nil {
			text := report.Counts.String()
			if report.Verdict() != result.VerdictPassed && report.Counts.Failed == 0 {
				text += "; " + string(report.Verdict())
			}
			if cell.Run != 0 {
				text += fmt.Sprintf(" (run %d)", cell.Run)
			}
			shown = markup.Cell{Text: text, Tone: toneOf(string(report.Verdict()))}
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], shown)
	}
	sheet.Table(columns, rows)
}

func cellChange(sheet Sheet, m *matrix.Matrix, change matrix.Change) {
	card := markup.Card{Tone: changeTone(true, change.Allowed), Badge: change.Cause, Title: cmp.Or(change.Name, "the run as a whole"), Open: change.Allowed == nil}
	if change.Test != nil {
		card.Title = cmp.Or(change.Test.FullName(), change.Name)
	}
	switch {
	case change.Cause == matrix.Flaky:
		card.Aside = "a rerun of the same cell disagreed"
	case change.Reruns > 0:
		card.Aside = "the same in " + terminal.Count(change.Reruns, "rerun")
	}
	sheet.Card(card, func() {
		var states []string
		cellsIn := map[string][]string{}
		for _, cell := range slices.Concat(change.Odd, change.Usual) {
			state := change.States[cell]
			if state == change.States[change.Usual[0]] && !slices.Contains(change.Usual, cell) {
				state += " differently"
			}
			if cellsIn[state] == nil {
				states = append(states, state)
			}
			cellsIn[state] = append(cellsIn[state], cell.String())
		}
		for _, state := range states {
			sheet.Fact(state, strings.Join(cellsIn[state], ", "))
		}
		facts(sheet, "why", change.Detail, "allowed", change.Allowed.Why())
		for _, d := range change.Differences {
			sheet.Diff(d.Field, change.Shown[0].String(), change.Shown[1].String(), d.Before, d.After)
		}
		if change.Differences == nil && change.Test != nil && change.Test.Status == result.Failed {
			failure(sheet, change.Test)
		}
		record(sheet, change.Test, change.Shown[1].String(), m.Records)
	})
}

func slowdowns(sheet Sheet, all []matrix.Slowdown) {
	if len(all) == 0 {
		return
	}
	all = slices.SortedStableFunc(slices.Values(all), func(a, b matrix.Slowdown) int { return cmp.Compare(b.After-b.Before, a.After-a.Before) })
	var rows [][]markup.Cell
	for _, slow := range all[:min(len(all), maxListed)] {
		rows = append(rows, []markup.Cell{
			{Text: slow.Test.FullName()}, {Text: slow.Cell.String()},
			{Text: slow.Before.Round(time.Millisecond).String()}, {Text: slow.After.Round(time.Millisecond).String(), Tone: markup.Warn},
		})
	}
	sheet.Heading("Slower than the baseline: " + terminal.Count(len(all), "result"))
	sheet.Table([]string{"test", "cell", "before", "now"}, rows)
}
