package unittest

import (
	"fmt"
	"path/filepath"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/sys/disk"
	"runparity/harness/runners/plan"
)

// namesOf spells a selection as the dotted names that a person would type. top is the folder of the top-level packages.
func namesOf(command plan.Command, top string, files []string, tests []*result.Test) ([]string, error) {
	moduleIn := func(file string) string { return moduleOf(disk.Relative(command.Path(top), command.Path(file))) }
	var names []string
	if tests == nil {
		for _, file := range files {
			names = append(names, moduleIn(file))
		}
	}
	for _, test := range tests {
		switch {
		case loadsByID(test):
			names = append(names, test.RunnerID())
		case test.File != "":
			names = append(names, moduleIn(test.File))
		default:
			return nil, fmt.Errorf("cannot select test %q: the output does not say which module it is in", test.FullName())
		}
	}
	return plan.Unique(names), nil
}

func moduleOf(file string) string {
	path := strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(file), ".py"), "/__init__")
	return strings.ReplaceAll(path, "/", ".")
}

// loadsByID reports whether a test is a method of a class in its own file. A doctest is not, nor is what
// stands for a module that did not load.
func loadsByID(test *result.Test) bool {
	class := strings.Join(test.Suite, ".")
	module := class[:max(0, strings.LastIndex(class, "."))]
	if module == "" || module == "unittest.loader" {
		return false
	}
	return test.File == "" || strings.HasSuffix("."+moduleOf(test.File), "."+module)
}
