package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
	"runparity/parity/causes"
	"runparity/parity/compare"
)

const maxSlowdowns = 50

// Document is the grid of cells, and only the tests that differ.
func (m *Matrix) Document() *view.Document {
	listed := m.listing()
	between, since := listed.entries(false), listed.baselineEntries(compare.Group.Breaks)
	blocks := view.Blocks{
		view.Each(between, m.changeCard).Under("What differs between cells"),
		view.Each(listed.entries(true), m.changeCard).Under("Allowed to differ"),
	}
	masked := m.Masked
	if m.Baseline != nil {
		blocks = append(blocks, m.sinceBaseline(listed, since))
		masked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(masked, m.Baseline.Masked))))
	}
	return &view.Document{
		Layout:  view.Cards,
		Verdict: view.Verdict{Tone: view.GoodIf(m.Holds()), Text: m.headline(between, since), Source: m.Command},
		Summary: view.Blocks{view.Only{In: view.HTML, Show: m.gauges(), Else: m.gridTable()}},
		Blocks: append(blocks, m.quarantineTable(), m.slowdownTable(),
			onlyOnPage(view.Later(m.retries), view.If(m.unshown != "", view.Warn.Line(m.unshown))),
			view.Remarks(view.Warn, "Warning: ", m.warnings()), view.Remarks(view.Plain, "Note: ", m.Notes),
			view.If(len(masked) > 0, view.Plain.Line("Masked: "+strings.Join(masked, ", ")))),
	}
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

// headline takes the entries that break parity.
func (m *Matrix) headline(between []causes.Cause[Change], since []causes.Cause[compare.Group]) string {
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
	if len(between) > 0 {
		tests := func(entry causes.Cause[Change]) int { return len(testsOf(entry, testOfChange)) }
		broken = append(broken, countEntries(between, "difference", tests)+" between "+cells)
	}
	isOld := func(entry causes.Cause[Change]) bool { return entry.Members[0].since == "" }
	if fresh := len(slices.DeleteFunc(slices.Clone(between), isOld)); fresh > 0 {
		broken[0] += fmt.Sprintf(", %d new since %s", fresh, m.Baseline.Before)
	}
	if len(since) > 0 {
		broken = append(broken, countEntries(since, "change", testsIn)+" since "+m.Baseline.Before)
	}
	return "Parity is broken: " + strings.Join(broken, ", and ")
}

// countEntries also counts the tests, where an entry stands for several.
func countEntries[T any](entries []causes.Cause[T], noun string, testsIn func(causes.Cause[T]) int) string {
	tests, gathered := 0, false
	for _, entry := range entries {
		tests, gathered = tests+testsIn(entry), gathered || len(entry.Members) > 1
	}
	if !gathered {
		return terminal.Count(len(entries), noun)
	}
	return fmt.Sprintf("%s (%s)", terminal.Count(len(entries), noun), terminal.Count(tests, "test"))
}

func (m *Matrix) warnings() (warnings []string) {
	if lost := m.lostShards(); lost != "" && lost != m.Void() {
		warnings = append(warnings, lost)
	}
	for _, cell := range m.started() {
		onlyLostShards := len(cell.Report.Doubts) == 1 && cell.Report.HasDoubt(result.ShardMissing)
		if !cell.Report.Trusted() && !onlyLostShards && !m.Explains(cell) {
			warnings = append(warnings, fmt.Sprintf("%s is not trusted: %s", cell, cell.Trouble()))
		}
	}
	if unexplained := m.failureOutsideTests(); unexplained != "" {
		warnings = append(warnings, unexplained)
	}
	for _, test := range m.Unsteady {
		warnings = append(warnings, test.FullName()+" is flaky too: it had another outcome in a rerun")
	}
	for _, notice := range m.Notices {
		warnings = append(warnings, notice.String())
	}
	return warnings
}

// failureOutsideTests says why cells that agree are red, where the grid counts no failed test.
func (m *Matrix) failureOutsideTests() string {
	if !m.Holds() {
		return ""
	}
	for _, cell := range m.started() {
		if errors := cell.Report.Errors; len(errors) > 0 && cell.Report.Counts.Failed == 0 {
			first := terminal.FirstLine(errors[0].String())
			return fmt.Sprintf("%s has %s outside tests: %s", cell, terminal.Count(len(errors), "error"), first)
		}
	}
	return ""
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

func (m *Matrix) slowdownTable() view.Block {
	byLoss := func(a, b Slowdown) int { return cmp.Compare(b.After-b.Before, a.After-a.Before) }
	all := slices.SortedStableFunc(slices.Values(m.Slowdowns), byLoss)
	row := func(slow Slowdown) view.Line {
		before, now := slow.Before.Round(time.Millisecond).String(), slow.After.Round(time.Millisecond).String()
		return view.Line{{Text: slow.Test.FullName()}, {Text: slow.Cell.String()}, {Text: before}, view.Warn.Of(now)}
	}
	table := view.TableOf(all[:min(len(all), maxSlowdowns)], row, "test", "cell", "before", "now")
	table.Filtered = true
	return view.If(len(all) > 0, view.Heading("Slower than the baseline: "+terminal.Count(len(all), "result")), table)
}
