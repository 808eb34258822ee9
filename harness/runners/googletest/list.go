package googletest

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"runparity/adapters/result"
	"runparity/harness/runners/plan"
)

// test is one that a binary lists.
type test struct{ suite, name string }

func (t test) id() string { return t.suite + "." + t.name }

var disabled = regexp.MustCompile(`(^|/)DISABLED_`)

func (t test) isDisabled() bool { return disabled.MatchString(t.suite) || disabled.MatchString(t.name) }

func testOf(ran *result.Test) test { return test{strings.Join(ran.Suite, "."), ran.Name} }

// googletest 1.12:
//
//	Stack/0.  # TypeParam = int
//	  Pops
//	Tower/Floor.
//	  IsServed/1  # GetParam() = "roof"
var (
	listedSuite = regexp.MustCompile(`^(\S.*?)\.(?:  # TypeParam = .*)?$`)
	listedTest  = regexp.MustCompile(`^  (\S.*?)(?:  # GetParam\(\) = .*)?$`)
)

func readList(listed string) (tests []test) {
	suite := ""
	for line := range strings.Lines(listed) {
		line = strings.TrimRight(line, "\r\n")
		if name := listedTest.FindStringSubmatch(line); name != nil && suite != "" {
			tests = append(tests, test{suite, name[1]})
		} else if heading := listedSuite.FindStringSubmatch(line); heading != nil {
			suite = heading[1]
		} else {
			suite = ""
		}
	}
	return tests
}

// A listing ignores these variables, and a filter changes what they leave.
var shardVariables = []string{"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX"}

var errSharded = errors.New("GTEST_TOTAL_SHARDS already divides its tests")

// list returns the tests that pass the command's filter.
func list(ctx context.Context, command plan.Command) ([]test, error) {
	if command.Getenv(shardVariables[0]) != "" {
		return nil, errSharded
	}
	// The list would also go to the file of the report.
	listed, err := command.Ask(ctx, plan.AddFlags(command.Args, "--gtest_list_tests", noReport)...)
	return readList(listed), err
}

// divide groups tests by a key, in their order. Disabled tests join the first group
// where theirs has no other, since a process that runs no test proves nothing.
func divide(command plan.Command, tests []test, key func(test) string) (keys []string, groups map[string][]test) {
	runsDisabled := isOn(command, "also_run_disabled_tests")
	groups = map[string][]test{}
	for _, one := range tests {
		if runsDisabled || !one.isDisabled() {
			keys, groups[key(one)] = append(keys, key(one)), nil
		}
	}
	keys = plan.Unique(keys)
	for _, one := range tests {
		if _, runs := groups[key(one)]; runs {
			groups[key(one)] = append(groups[key(one)], one)
		} else if len(keys) > 0 {
			groups[keys[0]] = append(groups[keys[0]], one)
		}
	}
	return keys, groups
}

func bySuite(one test) string { return one.suite }

// suites stand for files, which a binary does not list.
func suites(ctx context.Context, command plan.Command) ([]string, error) {
	tests, err := list(ctx, command)
	names, _ := divide(command, tests, bySuite)
	return names, err
}

// A filter has no escapes. In a name, as a typed test's can be, each of its own signs becomes "any character".
var filterSigns = strings.NewReplacer(":", "?", "-", "?", "*", "?")

func filterOf(tests []test) string {
	patterns := make([]string, len(tests))
	for i, one := range tests {
		patterns[i] = filterSigns.Replace(one.id())
	}
	return strings.Join(plan.Unique(patterns), ":")
}
