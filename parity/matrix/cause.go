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

// Cause returns the smallest set of axis values that tells the odd cells from
// the usual ones, such as "single+pty". It names the usual side where that
// takes fewer values, and joins sets by ", " where no single one will do.
func Cause(odd, usual []capture.Cell) string {
	names, size := cover(odd, usual)
	if others, otherSize := cover(usual, odd); len(others) == 1 && (len(names) > 1 || otherSize < size) {
		names = others
	}
	return strings.Join(names, ", ")
}

// cover names sets of axis values that together hold every cell of inside and none of outside, and counts the values.
func cover(inside, outside []capture.Cell) (names []string, size int) {
	for left := slices.Clone(inside); len(left) > 0; {
		first, choice := left[0], capture.Axes()
		// A variant that ran as typed, beside others that have modes, has no mode to be blamed.
		modeless := first.Mode() == capture.AsTyped && first[capture.VariantAxis] != ""
		apart := func(axes []capture.Axis) bool {
			usable := !modeless || !slices.Contains(axes, capture.ModeAxis)
			return usable && !slices.ContainsFunc(outside, alike(first, axes))
		}
		if at := slices.IndexFunc(axisSets, apart); at >= 0 {
			choice = axisSets[at]
		}
		names, size = append(names, first.Join(choice, "+")), size+len(choice)
		left = slices.DeleteFunc(left, alike(first, choice))
	}
	return names, size
}

// alike returns a test for the cells that have the same values as cell for some axes.
func alike(cell capture.Cell, axes []capture.Axis) func(capture.Cell) bool {
	return func(other capture.Cell) bool { return other.Join(axes, "+") == cell.Join(axes, "+") }
}
