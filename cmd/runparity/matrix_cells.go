package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/sys/shell"
	"runparity/harness"
	"runparity/parity/matrix"
)

// cellPlan is how to run one cell.
type cellPlan struct {
	suite   harness.Suite
	options harness.Options
}

type variant struct {
	name  string
	suite harness.Suite
}

// layOut crosses the axes of the flags, else of runparity.toml, else the defaults.
func (c *matrixCall) layOut() error {
	suite, err := c.suiteOf(c.cmd)
	var noRunner *noCommandError
	if err != nil && !errors.As(err, &noRunner) {
		return err
	}
	variants, variantErr := c.variants(suite)
	if variantErr != nil {
		return variantErr
	} else if len(variants[0].suite.Command) == 0 {
		return err
	}
	modes, modeErr := axis(c.cmd.StringSlice("mode"), suite.axes.Modes, capture.ModeAxis)
	ttys, ttyErr := axis(c.cmd.StringSlice("tty"), suite.axes.TTYs, capture.TTYAxis)
	shard, shardErr := shardOf(c.cmd)
	if err := errors.Join(modeErr, ttyErr, shardErr); err != nil {
		return err
	}
	suite.options.Shard = shard
	c.modesAsked = c.cmd.IsSet("mode") || len(suite.axes.Modes) > 0
	for _, v := range variants {
		planned := cellPlan{suite: v.suite, options: suite.options}
		for _, mode := range modes {
			for _, tty := range ttys {
				cell := &matrix.Cell{Cell: capture.Cell{mode, tty, v.name}}
				c.grid.Cells, c.plans[cell] = append(c.grid.Cells, cell), planned
			}
		}
	}
	var commands []string
	for _, v := range variants {
		commands = append(commands, strings.TrimPrefix(v.name+": "+shell.Join(v.suite.Typed()), ": "))
	}
	c.grid.Command = strings.Join(commands, "; ")
	return nil
}

// dropModes leaves a cell for each variant and tty, once the first cell has shown that the command has no modes.
func (c *matrixCall) dropModes() {
	c.grid.Notes = append(c.grid.Notes, "modes were not compared: runparity does not know this runner; give --files GLOB and a {files} argument")
	c.grid.Cells = slices.DeleteFunc(c.grid.Cells, func(cell *matrix.Cell) bool { return cell.Mode() != capture.Single })
	for _, cell := range c.grid.Cells {
		cell.Cell[capture.ModeAxis] = ""
	}
}

func axis(flagged, configured []string, axis capture.Axis) ([]string, error) {
	if len(flagged) == 0 {
		flagged = configured
	}
	if len(flagged) == 0 {
		return axis.Values(), nil
	}
	var values []string
	for word := range strings.SplitSeq(strings.Join(flagged, ","), ",") {
		value := strings.TrimSpace(word)
		err := axis.Check(value)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values, nil
}

// A variant's name stands in the names of cells and causes, between / and +.
var variantName = regexp.MustCompile(`^[\pL\pN_.@-]+$`)

// variants returns at least one. A lone variant is compared with the command after "--", as "base".
func (c *matrixCall) variants(suite *chosenSuite) ([]variant, error) {
	specs := c.cmd.StringSlice("variant")
	if len(specs) == 0 && c.command == nil {
		for _, name := range slices.Sorted(maps.Keys(suite.axes.Variants)) {
			specs = append(specs, name+"="+suite.axes.Variants[name])
		}
	}
	var variants []variant
	switch {
	case len(specs) == 0:
		return []variant{{suite: suite.Suite}}, nil
	case len(specs) == 1 && c.command != nil:
		variants = []variant{{"base", suite.Suite}}
	case c.command != nil:
		c.say("the variants run in place of %s", shell.Join(suite.Typed()))
	}
	for _, spec := range specs {
		name, line, _ := strings.Cut(spec, "=")
		taken := slices.Contains([]string{"single", "multi", "pipe", "pty", matrix.Flaky}, name) ||
			slices.ContainsFunc(variants, func(other variant) bool { return other.name == name })
		if !variantName.MatchString(name) || strings.TrimSpace(line) == "" {
			return nil, fmt.Errorf("%q is no variant: write NAME=CMD, with a name of letters, digits, dots and dashes", spec)
		} else if taken {
			return nil, fmt.Errorf("the name %q is taken: give the variant another", name)
		}
		variants = append(variants, variant{name, suite.WithLine(line)})
	}
	return variants, nil
}
