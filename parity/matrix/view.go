package matrix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/history"
	"runparity/parity/compare"
	"runparity/parity/stored"
)

const maxSlowdowns = 50

// Document is the grid of cells, and only the tests that differ.
func (m *Matrix) Document() *view.Document {
	blocks := view.Blocks{
		view.Each(m.differences(false), m.changeCard).Under("What differs between cells"),
		view.Each(m.differences(true), m.changeCard).Under("Allowed to differ"),
	}
	masked := m.Masked
	if m.Baseline != nil {
		blocks = append(blocks, m.sinceBaseline())
		masked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(masked, m.Baseline.Masked))))
	}
	return &view.Document{
		Layout:  view.Cards,
		Verdict: view.Verdict{Tone: view.GoodIf(m.Holds()), Text: m.headline(), Source: m.Command},
		Summary: view.Blocks{m.gridTable()},
		Blocks: append(blocks, m.slowdownTable(),
			view.Remarks(view.Warn, "Warning: ", m.warnings()), view.Remarks(view.Plain, "Note: ", m.Notes),
			view.If(len(masked) > 0, view.Plain.Line("Masked: "+strings.Join(masked, ", ")))),
	}
}

func (m *Matrix) differences(allowed bool) []Change {
	return slices.DeleteFunc(slices.Clone(m.Changes), func(c Change) bool { return (c.Allowed != nil) != allowed })
}

// testsCompared includes the tests that a quiet console, such as PHPUnit's, counts and does not name.
func (m *Matrix) testsCompared() string {
	counted := m.Compared
	for _, cell := range m.started() {
		counted = max(counted, cell.Report.Counts.Total())
	}
	if counted == m.Compared {
		return terminal.Count(counted, "test")
	}
	return fmt.Sprintf("%s (%d only by the totals)", terminal.Count(counted, "test"), counted-m.Compared)
}

func (m *Matrix) headline() string {
	if void := m.Void(); void != "" {
		return "Nothing was proved: " + void
	}
	cells := terminal.Count(len(m.Cells), "cell")
	if m.Holds() {
		headline := fmt.Sprintf("Parity holds: %s, %s", m.testsCompared(), cells)
		if m.Baseline != nil {
			headline += ", and the baseline " + m.Baseline.Before
		}
		failed := func(cell *Cell) bool { return cell.Report.Verdict() == result.VerdictFailed }
		if slices.ContainsFunc(m.Cells, failed) {
			headline += "; the suite itself is not green"
		}
		return headline
	}
	var broken []string
	if n := len(m.differences(false)); n > 0 {
		broken = append(broken, terminal.Count(n, "difference")+" between "+cells)
	}
	if m.Baseline != nil && m.Baseline.Broken() {
		n := len(slices.DeleteFunc(m.Baseline.Groups(), func(g compare.Group) bool { return !g.Breaks() }))
		broken = append(broken, terminal.Count(n, "change")+" since "+m.Baseline.Before)
	}
	return "Parity is broken: " + strings.Join(broken, ", and ")
}

func (m *Matrix) warnings() (warnings []string) {
	for _, cell := range m.Cells {
		if cell.Report != nil && !cell.Report.Trusted() && !m.Explains(cell) {
			warnings = append(warnings, fmt.Sprintf("%s is not trusted: %s", cell, cell.Trouble()))
		}
	}
	for _, test := range m.Unsteady {
		warnings = append(warnings, test.FullName()+" is flaky too: it had another outcome in a rerun")
	}
	for _, notice := range m.Notices {
		warnings = append(warnings, notice.String())
	}
	return warnings
}

// gridTable has a column for each kind of output, and a row for each mode of each variant.
func (m *Matrix) gridTable() view.Table {
	var columns []string
	var rows []view.Line
	for _, cell := range m.Cells {
		tty := string(cell.TTY())
		if !slices.Contains(columns, tty) {
			columns = append(columns, tty)
		}
		if tty == columns[0] {
			name := cell.With(capture.TTYAxis, "").Join(capture.GridAxes(), " ")
			rows = append(rows, view.Plain.Line(cmp.Or(name, "as typed")))
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], cell.inGrid())
	}
	return view.Grid(rows, append([]string{""}, columns...)...)
}

func (c *Cell) inGrid() view.Phrase {
	if c.Report == nil {
		return view.Warn.Of(c.Absence)
	}
	text, verdict := c.Report.Counts.String(), c.Report.Verdict()
	if verdict != result.VerdictPassed && c.Report.Counts.Failed == 0 {
		text += "; " + string(verdict)
	}
	if c.Run != 0 {
		text += fmt.Sprintf(" (run %d)", c.Run)
	}
	return view.ToneOf(verdict).Of(text)
}

func (m *Matrix) changeCard(change Change) view.Block {
	card := view.Fold{Tone: change.Allowed.Tone(true), Badge: change.Cause, Open: change.Allowed == nil}
	card.Title = cmp.Or(change.Name, "the run as a whole")
	if change.Test != nil {
		card.Title = cmp.Or(change.Test.FullName(), change.Name)
	}
	switch {
	case change.Cause == Flaky:
		card.Aside = "a rerun of the same cell disagreed"
	case change.Reruns > 0:
		card.Aside = "the same in " + terminal.Count(change.Reruns, "rerun")
	}
	usual, odd := change.Shown[0].String(), change.Shown[1].String()
	card.Body = func() view.Blocks {
		return append(change.cellsByState(),
			view.Fact{Label: "why", Text: change.Detail}, view.Fact{Label: "allowed", Text: change.Allowed.Why()},
			compare.Evidence(change.Test, change.Differences, usual, odd), m.pastOf(change.Test, odd))
	}
	return card
}

func (c Change) cellsByState() (facts view.Blocks) {
	var states []string
	cellsIn := map[string][]string{}
	for _, cell := range slices.Concat(c.Odd, c.Usual) {
		state := c.States[cell]
		if state == c.States[c.Usual[0]] && !slices.Contains(c.Usual, cell) {
			state += " differently"
		}
		if cellsIn[state] == nil {
			states = append(states, state)
		}
		cellsIn[state] = append(cellsIn[state], cell.String())
	}
	for _, state := range states {
		facts = append(facts, view.Fact{Label: state, Text: strings.Join(cellsIn[state], ", ")})
	}
	return facts
}

// sinceBaseline lists what broke first.
func (m *Matrix) sinceBaseline() view.Blocks {
	groups := m.Baseline.Groups()
	section := func(heading string, belongs func(compare.Group) bool) view.Block {
		own := slices.DeleteFunc(slices.Clone(groups), func(g compare.Group) bool { return !belongs(g) })
		return view.Each(own, m.baselineCard).Under(heading + " since " + m.Baseline.Before)
	}
	return view.Blocks{
		section("What broke", func(g compare.Group) bool { return g.Breaks() && g.Class != compare.Fixed }),
		section("No longer failing", func(g compare.Group) bool { return g.Breaks() && g.Class == compare.Fixed }),
		section("Recovered", func(g compare.Group) bool { return g.Class == compare.Recovered }),
		section("Added", func(g compare.Group) bool { return g.Class == compare.Added }),
		section("Allowed", func(g compare.Group) bool { return g.Allowed != nil }),
	}
}

func (m *Matrix) baselineCard(group compare.Group) view.Block {
	const maxNamedCells = 8
	card := group.Fold(terminal.List(group.Captures, maxNamedCells), nil)
	card.Body = func() view.Blocks {
		return view.Blocks{
			view.If(!strings.Contains(card.Title, group.Detail), view.Fact{Label: "why", Text: group.Detail}),
			view.Fact{Label: "witness", Text: string(group.Witness)}, view.Fact{Label: "replaced by", Text: group.ReplacedBy},
			view.Fact{Label: "allowed", Text: group.Allowed.Why()},
			compare.Evidence(group.After, group.Differences, "before", "after"),
			m.pastOf(cmp.Or(group.After, group.Before), group.Cell),
		}
	}
	return card
}

// pastOf shows what the history knows of a test: in the cell in question, and in any other where it has changed.
func (m *Matrix) pastOf(test *result.Test, cell string) (blocks view.Blocks) {
	if test == nil {
		return nil
	}
	known := m.Timelines[history.NameOf(test)]
	if known.IsFlaky() {
		figures := terminal.Count(known.Failures(), "failure") + " in its last " + terminal.Count(len(known), "run")
		blocks = append(blocks, view.Fact{Label: "known to be flaky", Text: figures})
	}
	strips := map[string][]result.Status{}
	for _, inCell := range known.ByCell() {
		strips[inCell[0].Run.Cell.String()] = inCell.Statuses(stored.StripLength)
	}
	for _, name := range slices.Sorted(maps.Keys(strips)) {
		strip := strips[name]
		changed := len(slices.Compact(slices.Clone(strip))) > 1
		saysMore := changed && !slices.Equal(strip, strips[cell])
		if len(strip) > 1 && (name == cell || saysMore) {
			blocks = append(blocks, view.StripOf("in "+name, strip))
		}
	}
	return blocks
}

func (m *Matrix) slowdownTable() view.Block {
	byLoss := func(a, b Slowdown) int { return cmp.Compare(b.After-b.Before, a.After-a.Before) }
	all := slices.SortedStableFunc(slices.Values(m.Slowdowns), byLoss)
	row := func(slow Slowdown) view.Line {
		before, now := slow.Before.Round(time.Millisecond).String(), slow.After.Round(time.Millisecond).String()
		return view.Line{{Text: slow.Test.FullName()}, {Text: slow.Cell.String()}, {Text: before}, view.Warn.Of(now)}
	}
	return view.If(len(all) > 0, view.Heading("Slower than the baseline: "+terminal.Count(len(all), "result")),
		view.TableOf(all[:min(len(all), maxSlowdowns)], row, "test", "cell", "before", "now"))
}
