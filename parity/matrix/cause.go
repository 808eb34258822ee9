package matrix

import (
	"slices"
	"strings"

	"runparity/adapters/capture"
)

// Flaky is the cause of a difference that a rerun of the same cell does not repeat.
const Flaky = "flaky"

// axisSets lists every choice of axes. Fewer axes explain more simply, and among equals the earlier axis does.
var axisSets = func() [][]capture.Axis {
	sets := [][]capture.Axis{nil}
	for _, axis := range capture.Axes() {
		for _, set := range sets {
			sets = append(sets, append(slices.Clone(set), axis))
		}
	}
	slices.SortStableFunc(sets, func(a, b []capture.Axis) int { return len(a) - len(b) })
	return sets[1:]
}()

// term is a set of axis values that only cells on one side of a difference have.
type term struct {
	name string
	size int
}

// Cause returns the smallest set of axis values that tells the odd cells from
// the usual ones, such as "single+pty". It names the usual side where that
// takes fewer values, and joins sets by ", " where no single one will do.
func Cause(odd, usual []capture.Cell) string {
	terms, others := cover(odd, usual), cover(usual, odd)
	if len(others) == 1 && (len(terms) > 1 || len(terms) == 1 && others[0].size < terms[0].size) {
		terms = others
	}
	return join(terms)
}

func join(terms []term) string {
	names := make([]string, len(terms))
	for i, t := range terms {
		names[i] = t.name
	}
	return strings.Join(names, ", ")
}

// cover returns terms that together hold every cell of inside and none of outside.
func cover(inside, outside []capture.Cell) []term {
	var terms []term
	for left := slices.Clone(inside); len(left) > 0; {
		first, choice := left[0], capture.Axes()
		for _, axes := range axisSets {
			if !slices.ContainsFunc(outside, alike(first, axes)) {
				choice = axes
				break
			}
		}
		terms = append(terms, term{first.Join(choice, "+"), len(choice)})
		left = slices.DeleteFunc(left, alike(first, choice))
	}
	return terms
}

// alike returns a test for the cells that have the same values as cell for some axes.
func alike(cell capture.Cell, axes []capture.Axis) func(capture.Cell) bool {
	return func(other capture.Cell) bool { return other.Join(axes, "+") == cell.Join(axes, "+") }
}
