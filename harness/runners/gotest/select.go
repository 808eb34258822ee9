package gotest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/result"
)

const nothing = "^$"

// inPackages keeps the operands of a call that names Go files, whose package has no path to give.
func (c call) inPackages(packages ...string) call {
	if slices.Equal(packages, []string{"command-line-arguments"}) || slices.Equal(packages, []string{""}) {
		return c
	}
	c.packages = packages
	return c
}

func (c call) withBenchmarks(pattern string) call {
	if pattern == "" && !c.isOn("bench") {
		return c
	}
	return c.with("bench", cmp.Or(pattern, nothing))
}

// selectTests needs a call for each package, since -run would match namesakes in
// the others. Go runs tests in the order of their source, whatever -run says.
func selectTests(c call, tests []*result.Test, apart bool) []part {
	type group struct{ pkg, top string }
	var order []group
	runs, benches := map[group][]string{}, map[group][]string{}
	for _, test := range tests {
		var key group
		if len(test.Suite) > 0 {
			key.pkg = test.Suite[0]
		}
		if apart {
			key.top, _, _ = strings.Cut(test.Name, "/")
		}
		if runs[key] == nil && benches[key] == nil {
			order = append(order, key)
		}
		patterns := runs
		if strings.HasPrefix(test.Name, "Benchmark") {
			patterns = benches
		}
		patterns[key] = append(patterns[key], exactly(test.Name))
	}
	parts := make([]part, len(order))
	for i, key := range order {
		parts[i].call = c.inPackages(key.pkg).with("run", cmp.Or(strings.Join(runs[key], "|"), nothing)).withBenchmarks(strings.Join(benches[key], "|"))
		if len(order) > 1 {
			parts[i].name = strings.Trim(key.pkg+"."+key.top, ".")
		}
	}
	return parts
}

// exactly matches one test: -run has a pattern for each level of a name.
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

// narrow returns what the user's -run selects of one top-level test, or nothing.
func narrow(typed, test string) (string, error) {
	var kept []string
	for _, alternative := range splitOutsideGroups(typed, '|') {
		levels := splitOutsideGroups(alternative, '/')
		matches, err := regexp.MatchString(levels[0], test)
		if err != nil {
			return "", fmt.Errorf("-run %s: %w", typed, err)
		}
		if matches {
			levels[0] = exactly(test)
			kept = append(kept, strings.Join(levels, "/"))
		}
	}
	return strings.Join(kept, "|"), nil
}

// splitOutsideGroups splits a pattern as package testing does: not inside brackets or parentheses.
func splitOutsideGroups(pattern string, separator byte) []string {
	var pieces []string
	brackets, parentheses, from := 0, 0, 0
	for i := 0; i < len(pattern); i++ {
		switch b := pattern[i]; {
		case b == '\\':
			i++
		case b == '[':
			brackets++
		case b == ']':
			brackets = max(0, brackets-1)
		case brackets > 0:
		case b == '(':
			parentheses++
		case b == ')':
			parentheses--
		case b == separator && parentheses == 0:
			pieces, from = append(pieces, pattern[from:i]), i+1
		}
	}
	return append(pieces, pattern[from:])
}
