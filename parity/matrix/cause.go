package matrix

import (
	"math/bits"
	"slices"
	"strings"

	"runparity/adapters/capture"
)

// Flaky is the cause of a difference that a rerun of the same cell does not repeat.
const Flaky = "flaky"

// axes is a choice among mode, tty and variant, one bit each.
type axes uint8

// Fewer axes explain more simply; among equals, the order is mode, tty, variant.
var axisChoices = []axes{0b001, 0b010, 0b100, 0b011, 0b101, 0b110, 0b111}

func (a axes) values(cell capture.Cell) string {
	var values []string
	for i, value := range []string{string(cell.Mode), string(cell.TTY), cell.Variant} {
		if a&(1<<i) != 0 && value != "" {
			values = append(values, value)
		}
	}
	return strings.Join(values, "+")
}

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
		first := left[0]
		choice := axisChoices[len(axisChoices)-1]
		if at := slices.IndexFunc(axisChoices, func(a axes) bool {
			return !slices.ContainsFunc(outside, func(cell capture.Cell) bool { return a.values(cell) == a.values(first) })
		}); at >= 0 {
			choice = axisChoices[at]
		}
		terms = append(terms, term{choice.values(first), bits.OnesCount8(uint8(choice))})
		left = slices.DeleteFunc(left, func(cell capture.Cell) bool { return choice.values(cell) == choice.values(first) })
	}
	return terms
}
