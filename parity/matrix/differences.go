package matrix

import (
	"cmp"
	"fmt"
	"maps"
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

// Compare finds what differs between the cells, taking their reruns into account.
func (m *Matrix) Compare() {
	m.Changes, m.Unsteady = nil, nil
	c := &comparer{table: newTable(m.started(), 0), shapes: map[[2]int]*compare.Shapes{}}
	m.Compared = len(c.rows)
	for _, file := range c.files {
		if change, odd, usual := c.difference(c.fileAspect(file)); change != nil {
			change.Name, change.Detail = file, cmp.Or(c.columns[odd].crashes[file], c.columns[usual].crashes[file]).String()
			m.Changes = append(m.Changes, *change)
		}
	}
	for _, row := range c.rows {
		if c.followsSubtests(row) {
			continue
		}
		test := c.testAspect(row)
		change, odd, usual := c.difference(test)
		if change == nil {
			if _, agree := c.reruns(test.state, func(a, b int) bool { return test.state(a) == test.state(b) }); !agree {
				m.Unsteady = append(m.Unsteady, first(row))
			}
			continue
		}
		change.Test = cmp.Or(row[odd], first(row))
		change.Name = match.NameOf(change.Test)
		if row[odd] != nil && row[usual] != nil && row[odd].Status == row[usual].Status {
			change.Differences = c.shapesOf(usual, odd).Differences(row[usual], row[odd])
		}
		m.Changes = append(m.Changes, *change)
	}
	if change, odd, _ := c.difference(c.runAspect(len(m.Changes) == 0)); change != nil {
		change.Detail = strings.Join(c.columns[odd].report.Explain(), "; ")
		m.Changes = append(m.Changes, *change)
	}
	masked := map[string]bool{}
	for _, shapes := range c.shapes {
		for _, kind := range shapes.Masked {
			masked[kind] = true
		}
	}
	m.Masked = slices.Sorted(maps.Keys(masked))
}

type comparer struct {
	*table
	shapes map[[2]int]*compare.Shapes
}

func (c *comparer) shapesOf(a, b int) *compare.Shapes {
	key := [2]int{a, b}
	if c.shapes[key] == nil {
		c.shapes[key] = compare.ShapesOf(c.columns[a].report, c.columns[b].report)
	}
	return c.shapes[key]
}

// followsSubtests reports whether a test fails only where a subtest does, whose row then says it all.
func (c *comparer) followsSubtests(row []*result.Test) bool {
	follows := false
	for i, test := range row {
		if c.columns[i].parents[test] {
			follows = true
		} else if c.columns[i].swallowed(row, i) == nil && (test == nil || test.Status != result.Passed) {
			return false
		}
	}
	return follows
}

func (c *comparer) testAspect(row []*result.Test) aspect {
	state := func(i int) string {
		switch column := c.columns[i]; {
		case column.swallowed(row, i) != nil:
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
		return state(a) == state(b) &&
			(row[a] == nil || row[b] == nil || row[a].Status != result.Failed || len(c.shapesOf(a, b).Differences(row[a], row[b])) == 0)
	}}
}

func (c *comparer) fileAspect(file string) aspect {
	state := func(i int) string {
		switch cause := c.columns[i].crashes[file]; {
		case cause == nil:
			return ran
		case cause.fatal || cause.lost > 0:
			return crashed
		default:
			return erred
		}
	}
	return aspect{state, func(a, b int) bool {
		x, y := c.columns[a].crashes[file], c.columns[b].crashes[file]
		if x == nil || y == nil {
			return x == y
		}
		// How far two runs got before both were cut off here is a matter of timing.
		if x == c.columns[a].cutAt && y == c.columns[b].cutAt {
			return true
		}
		// A runner words the same error differently when a child process meets it.
		return x.lost == y.lost && (c.columns[a].cell.Mode() != c.columns[b].cell.Mode() || match.Mask(x.message) == match.Mask(y.message))
	}}
}

// runAspect is what is left of a run beside its tests and files. Totals count only where nothing else differs.
func (c *comparer) runAspect(totals bool) aspect {
	// nextest counts what a filter leaves out as skipped, and cargo test does not.
	ownSkips := slices.ContainsFunc(c.columns, func(one *column) bool {
		return !one.report.FullyNamed().Has(result.Skipped) && slices.ContainsFunc(c.columns, func(other *column) bool {
			return other.report.Format != one.report.Format
		})
	})
	state := func(i int) string {
		switch report := c.columns[i].report; {
		case totals && report.Trusted():
			counts := report.Counts
			if ownSkips {
				counts.Skipped = 0
			}
			return fmt.Sprintf("%s (%s)", report.Verdict(), counts)
		case len(c.columns[i].crashes) > 0:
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
func (c *comparer) difference(of aspect) (change *Change, odd, usual int) {
	var groups [][]int
	for i := range c.cells {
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
	for i, column := range c.columns[:c.cells] {
		cell := column.cell.Cell
		if change.States[cell] = of.state(i); slices.Contains(groups[0], i) {
			change.Usual = append(change.Usual, cell)
		} else if of.state(i) != notReached {
			change.Odd = append(change.Odd, cell)
		}
	}
	change.Cause = Cause(change.Odd, change.Usual)
	odd, usual = groups[len(groups)-1][0], groups[0][0]
	change.Shown = [2]capture.Cell{c.columns[usual].cell.Cell, c.columns[odd].cell.Cell}
	same := of.same
	if !slices.ContainsFunc(groups[1:], func(group []int) bool { return of.state(group[0]) == of.state(usual) }) {
		// The outcomes differ, so a message that varies from run to run does not clear the axis.
		same = func(a, b int) bool { return of.state(a) == of.state(b) }
	}
	var agree bool
	if change.Reruns, agree = c.reruns(of.state, same); !agree {
		change.Cause = Flaky
	}
	return change, odd, usual
}

// reruns counts the reruns that bear on an aspect, and says whether each agrees with its cell's first run.
func (c *comparer) reruns(state func(int) string, same func(a, b int) bool) (count int, agree bool) {
	agree = true
	for rerun := c.cells; rerun < len(c.columns); rerun++ {
		original := slices.IndexFunc(c.columns, func(other *column) bool { return other.cell == c.columns[rerun].cell })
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
