package matrix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/sys/shell"
	"runparity/harness"
)

// A variant's name stands in the names of cells and causes, between / and +.
var variantName = regexp.MustCompile(`^[\pL\pN_.@-]+$`)

// layOut crosses the axes. A lone variant is compared with a typed command, as "base".
func (j *job) layOut() error {
	fixed := capture.FullGrid()
	taken := append(slices.Concat(fixed[:]...), Flaky)
	switch {
	case len(j.Variants) == 0:
		j.addCells("", j.Suite)
	case len(j.Variants) == 1 && j.Typed:
		j.addCells("base", j.Suite)
		taken = append(taken, "base")
	case j.Typed:
		j.session.Say("the variants run in place of %s", shell.Join(j.Suite.Typed()))
	}
	for _, spec := range j.Variants {
		name, line, _ := strings.Cut(spec, "=")
		if !variantName.MatchString(name) || strings.TrimSpace(line) == "" {
			return fmt.Errorf("%q is no variant: write NAME=CMD, with a name of letters, digits, dots and dashes", spec)
		} else if slices.Contains(taken, name) {
			return fmt.Errorf("the name %q is taken: give the variant another", name)
		}
		j.addCells(name, j.Suite.WithLine(line))
		taken = append(taken, name)
	}
	return nil
}

func (j *job) addCells(variant string, suite harness.Suite) {
	m, grid := j.matrix, capture.FullGrid()
	for axis, asked := range j.Grid {
		if len(asked) > 0 {
			grid[axis] = asked
		}
	}
	grid[capture.VariantAxis] = []string{variant}
	for _, place := range grid.Cells() {
		m.Cells = append(m.Cells, &Cell{Cell: place, suite: suite})
	}
	command := strings.TrimPrefix(variant+": "+shell.Join(suite.Typed()), ": ")
	m.Command = strings.TrimPrefix(m.Command+"; "+command, "; ")
}

// dropModes leaves the cells of the other axes, once the first cell has shown that the command has no modes.
func (j *job) dropModes() {
	m := j.matrix
	m.Notes = append(m.Notes,
		"modes were not compared: runparity does not know this runner; give --files GLOB and a {files} argument")
	m.Cells = slices.DeleteFunc(m.Cells, func(cell *Cell) bool { return cell.Mode() != capture.Single })
	for _, cell := range m.Cells {
		cell.Cell[capture.ModeAxis] = ""
	}
}

// leaveOutRefusedModes drops each default mode that a variant's runner refused in all of its cells, and names it.
// A variant that has no mode at all is compared as typed: those cells are returned, and have yet to run.
func (j *job) leaveOutRefusedModes() (asTyped []*Cell) {
	m := j.matrix
	var kept []*Cell
	for _, cell := range m.Cells {
		switch {
		case m.allRefused(cell, capture.VariantAxis):
			if cell.Mode() == capture.Single {
				typed := &Cell{Cell: cell.With(capture.ModeAxis, ""), suite: cell.suite}
				kept, asTyped = append(kept, typed), append(asTyped, typed)
			}
		// A wrapper that got to its runner in the other mode does not lack this one: it broke.
		case !m.allRefused(cell, capture.VariantAxis, capture.ModeAxis) || cell.refusal.NoRunner:
			kept = append(kept, cell)
			continue
		}
		place := cell.Join([]capture.Axis{capture.ModeAxis, capture.VariantAxis}, "/")
		if note := fmt.Sprintf("%s was left out: %v", place, cell.refusal); !slices.Contains(m.Notes, note) {
			m.Notes = append(m.Notes, note)
		}
	}
	m.Cells = kept
	return asTyped
}

// allRefused reports whether every cell that is like this one in some axes had its mode refused.
func (m *Matrix) allRefused(like *Cell, axes ...capture.Axis) bool {
	isAlike := alike(like.Cell, axes)
	return !slices.ContainsFunc(m.Cells, func(cell *Cell) bool { return isAlike(cell.Cell) && cell.refusal == nil })
}
