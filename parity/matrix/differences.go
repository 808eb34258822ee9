package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/parity/compare"
	"runparity/parity/match"
)

// The states of a row beside the statuses of tests.
const (
	missing    = "missing"
	notReached = "not reached"
	crashed    = "crashed"
	erred      = "error"
	ran        = "ran"
)

// aspect is one thing about which columns can agree or differ.
type aspect struct {
	state func(column int) string // notReached takes a column out of the comparison
	same  func(a, b int) bool
}

func (of aspect) sameState(a, b int) bool { return of.state(a) == of.state(b) }

// Compare finds what differs between the cells, taking their reruns into account.
func (m *Matrix) Compare() {
	m.Changes, m.Unsteady = nil, nil
	t := newTable(m.started(), 0)
	m.Compared = len(t.rows)
	m.noteTests(t)
	for _, file := range t.files {
		if change, odd, usual := t.difference(t.fileAspect(file)); change != nil {
			change.Name, change.Detail = file, cmp.Or(t.columns[odd].crashes[file], t.columns[usual].crashes[file]).String()
			change.grave = true
			m.Changes = append(m.Changes, *change)
		}
	}
	for _, row := range t.rows {
		if t.followsSubtests(row) {
			continue
		}
		test := t.testAspect(row)
		change, odd, usual := t.difference(test)
		if change == nil {
			if _, agree := t.reruns(test.state, test.sameState); !agree {
				m.Unsteady = append(m.Unsteady, first(row))
			}
			continue
		}
		change.Test, change.inShown = cmp.Or(row[odd], first(row)), [2]*result.Test{row[usual], row[odd]}
		change.Name = match.NameOf(change.Test)
		cells := slices.DeleteFunc(slices.Clone(row[:t.cells]), func(test *result.Test) bool { return test == nil })
		change.grave = slices.ContainsFunc(cells, compare.Crashed)
		// A retry is a rerun too.
		if slices.ContainsFunc(cells, func(test *result.Test) bool { return test.Flaky }) {
			change.Cause = Flaky
		}
		if row[odd] != nil && row[usual] != nil && row[odd].Status == row[usual].Status {
			change.Differences = t.shapeDifferences(row, usual, odd)
		}
		m.Changes = append(m.Changes, *change)
	}
	if change, odd, _ := t.difference(t.runAspect(len(m.Changes) == 0)); change != nil {
		change.Detail = strings.Join(t.columns[odd].report.Explain(), "; ")
		change.grave = slices.ContainsFunc(t.columns[:t.cells], func(c *column) bool { return !c.report.Trusted() })
		m.Changes = append(m.Changes, *change)
	}
	m.Masked = slices.Sorted(slices.Values(t.shapes.Masked))
}

// noteTests keeps one test of each row, which stands for those of the other cells.
func (m *Matrix) noteTests(t *table) {
	m.tests, m.standsFor = nil, map[*result.Test]*result.Test{}
	for _, row := range t.rows {
		for _, test := range row[:t.cells] {
			if test != nil {
				m.standsFor[test] = first(row)
			}
		}
		if first(row[:t.cells]) != nil {
			m.tests = append(m.tests, first(row))
		}
	}
}

func (t *table) shapeDifferences(row []*result.Test, a, b int) []compare.Difference {
	t.shapes.Fields = compare.SharedFields(t.columns[a].report, t.columns[b].report)
	return t.shapes.Differences(row[a], row[b])
}

// followsSubtests reports whether a test fails only where a subtest does, whose row then says it all.
func (t *table) followsSubtests(row []*result.Test) bool {
	follows := false
	for i, test := range row {
		if t.columns[i].parents[test] {
			follows = true
		} else if t.reached(row, i) && (test == nil || test.Status != result.Passed) {
			return false
		}
	}
	return follows
}

func (t *table) testAspect(row []*result.Test) aspect {
	state := func(i int) string {
		switch column := t.columns[i]; {
		case !t.reached(row, i):
			return notReached
		case row[i] != nil:
			return compare.StatusWord(row[i])
		case !column.named.Has(result.Passed) && column.report.Trusted():
			// A quiet format says only what did not happen to the test.
			if status := first(row).Status; !column.named.Has(status) {
				return status.String()
			}
			return result.Passed.String()
		default:
			return missing
		}
	}
	return aspect{state, func(a, b int) bool {
		hasShapes := row[a] != nil && row[b] != nil && row[a].Status == result.Failed
		return state(a) == state(b) && (!hasShapes || len(t.shapeDifferences(row, a, b)) == 0)
	}}
}

func (t *table) fileAspect(file string) aspect {
	state := func(i int) string {
		switch cause := t.columns[i].crashes[file]; {
		case cause == nil && t.columns[i].isPart() && !t.ranIn(file, i):
			return notReached
		case cause == nil:
			return ran
		case cause.fatal || cause.lost > 0:
			return crashed
		default:
			return erred
		}
	}
	return aspect{state, func(a, b int) bool {
		x, y := t.columns[a].crashes[file], t.columns[b].crashes[file]
		if x == nil || y == nil {
			return x == y
		}
		// How far two runs got before both were cut off here is a matter of timing.
		bothCut := x == t.columns[a].cutAt && y == t.columns[b].cutAt
		// A runner words the same error differently when a child process meets it.
		otherMode := t.columns[a].cell.Mode() != t.columns[b].cell.Mode()
		sameCost := x.lost == y.lost || t.columns[a].isPart() || t.columns[b].isPart()
		return bothCut || sameCost && (otherMode || match.Mask(x.message) == match.Mask(y.message))
	}}
}

// runAspect is what is left of a run beside its tests and files. Totals count only where nothing else differs.
func (t *table) runAspect(totals bool) aspect {
	// nextest counts what a filter leaves out as skipped, and cargo test does not.
	ownSkips := slices.ContainsFunc(t.columns, func(one *column) bool {
		return !one.report.FullyNamed().Has(result.Skipped) && slices.ContainsFunc(t.columns, func(other *column) bool {
			return other.report.Format != one.report.Format
		})
	})
	state := func(i int) string {
		switch report := t.columns[i].report; {
		case t.columns[i].isPart():
			return notReached
		case totals && report.Trusted():
			counts := report.Counts
			if ownSkips {
				counts.Skipped = 0
			}
			return fmt.Sprintf("%s (%s)", report.Verdict(), counts)
		case len(t.columns[i].crashes) > 0:
			return notReached
		case !report.Trusted():
			return string(result.VerdictUntrusted)
		default:
			return "trusted"
		}
	}
	return aspect{state, func(a, b int) bool { return state(a) == state(b) }}
}

// difference returns nil if the cells agree; else the change, with an odd and a usual column.
func (t *table) difference(of aspect) (change *Change, odd, usual int) {
	var groups [][]int
	for i := range t.cells {
		if of.state(i) == notReached {
			continue
		}
		at := slices.IndexFunc(groups, func(group []int) bool {
			return !slices.ContainsFunc(group, func(member int) bool { return !of.same(member, i) })
		})
		if at < 0 {
			groups = append(groups, []int{i})
		} else {
			groups[at] = append(groups[at], i)
		}
	}
	if len(groups) < 2 {
		return nil, 0, 0
	}
	slices.SortStableFunc(groups, func(a, b []int) int {
		return cmp.Or(badness(of.state(a[0]))-badness(of.state(b[0])), len(b)-len(a))
	})
	change = &Change{States: map[capture.Cell]string{}}
	for i, column := range t.columns[:t.cells] {
		cell := column.cell.Cell
		change.States[cell] = of.state(i)
		if slices.Contains(groups[0], i) {
			change.Usual = append(change.Usual, cell)
		} else if of.state(i) != notReached {
			change.Odd = append(change.Odd, cell)
		}
	}
	change.Cause = Cause(change.Odd, change.Usual)
	odd, usual = groups[len(groups)-1][0], groups[0][0]
	change.Shown = [2]capture.Cell{t.columns[usual].cell.Cell, t.columns[odd].cell.Cell}
	same := of.same
	if !slices.ContainsFunc(groups[1:], func(group []int) bool { return of.state(group[0]) == of.state(usual) }) {
		// The states differ, so a message that varies from run to run does not clear the axis.
		same = of.sameState
	}
	reruns, agree := t.reruns(of.state, same)
	change.Reruns = reruns
	if !agree {
		change.Cause = Flaky
	}
	return change, odd, usual
}

// reruns counts the reruns that bear on an aspect, and says whether each agrees with its cell's first run.
func (t *table) reruns(state func(int) string, same func(a, b int) bool) (count int, agree bool) {
	agree = true
	for rerun := t.cells; rerun < len(t.columns); rerun++ {
		original := slices.IndexFunc(t.columns, func(other *column) bool { return other.cell == t.columns[rerun].cell })
		if state(rerun) != notReached && state(original) != notReached {
			count, agree = count+1, agree && same(original, rerun)
		}
	}
	return count, agree
}

// badness orders states, so that the cells where things went wrong are the odd ones.
func badness(state string) int {
	word, _, _ := strings.Cut(state, " ")
	return 1 + slices.Index([]string{"pending", "skipped", missing, "untrusted", "failed", erred, crashed}, word)
}
