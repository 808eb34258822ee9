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

// layOut crosses the axes.
func (j *job) layOut() error {
	variants, err := j.variants()
	if err != nil {
		return err
	}
	grid := capture.FullGrid()
	for axis, asked := range j.Grid {
		if len(asked) > 0 {
			grid[axis] = asked
		}
	}
	var commands []string
	for _, one := range variants {
		grid[capture.VariantAxis] = []string{one.name}
		for _, place := range grid.Cells() {
			cell := &Cell{Cell: place}
			j.matrix.Cells, j.suites[cell] = append(j.matrix.Cells, cell), one.suite
		}
		commands = append(commands, strings.TrimPrefix(one.name+": "+shell.Join(one.suite.Typed()), ": "))
	}
	j.matrix.Command = strings.Join(commands, "; ")
	return nil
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

type variant struct {
	name  string
	suite harness.Suite
}

// A variant's name stands in the names of cells and causes, between / and +.
var variantName = regexp.MustCompile(`^[\pL\pN_.@-]+$`)

// variants returns at least one. A lone variant is compared with a typed command, as "base".
func (j *job) variants() (variants []variant, err error) {
	fixed := capture.FullGrid()
	taken := append(slices.Concat(fixed[:]...), Flaky)
	switch {
	case len(j.Variants) == 0:
		return []variant{{suite: j.Suite}}, nil
	case len(j.Variants) == 1 && j.Typed:
		variants, taken = []variant{{"base", j.Suite}}, append(taken, "base")
	case j.Typed:
		j.session.Say("the variants run in place of %s", shell.Join(j.Suite.Typed()))
	}
	for _, spec := range j.Variants {
		name, line, _ := strings.Cut(spec, "=")
		if !variantName.MatchString(name) || strings.TrimSpace(line) == "" {
			return nil, fmt.Errorf("%q is no variant: write NAME=CMD, with a name of letters, digits, dots and dashes", spec)
		} else if slices.Contains(taken, name) {
			return nil, fmt.Errorf("the name %q is taken: give the variant another", name)
		}
		variants, taken = append(variants, variant{name, j.Suite.WithLine(line)}), append(taken, name)
	}
	return variants, nil
}
