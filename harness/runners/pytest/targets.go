package pytest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/harness/runners/plan"
)

// chosenTargets returns the files or node ids to run in place of the command's own, or nil.
func chosenTargets(request *plan.Request, operands []string) ([]string, error) {
	var targets []string
	switch {
	case request.Tests != nil:
		if _, err := plan.FilesOf(request.Tests); err != nil {
			return nil, err
		}
		for _, test := range request.Tests {
			targets = append(targets, nodeID(test))
		}
	case request.Files != nil:
		typed := groupByFile(request.Command.Dir, operands)
		for _, file := range request.Files {
			targets = append(targets, typed.of(file)...)
		}
	default:
		return nil, nil
	}
	if len(targets) == 0 {
		return nil, errors.New("no test is selected, and pytest would run them all")
	}
	return targets, nil
}

// nodeID spells a test from the working folder. A module that is skipped whole has no suite.
func nodeID(test *result.Test) string {
	if len(test.Suite) == 0 {
		return test.File
	}
	return strings.Join(slices.Concat([]string{test.File}, test.Suite[1:], []string{test.Name}), "::")
}

// fileTargets keeps a command that names single tests from growing to their whole files.
type fileTargets struct {
	dir    string
	byPath map[string][]string
}

func groupByFile(dir string, targets []string) fileTargets {
	grouped := fileTargets{dir, map[string][]string{}}
	for _, target := range targets {
		file, _, _ := strings.Cut(target, "::")
		path := grouped.absolute(file)
		grouped.byPath[path] = append(grouped.byPath[path], target)
	}
	return grouped
}

func (t fileTargets) absolute(file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	return filepath.Join(t.dir, file)
}

func (t fileTargets) of(file string) []string {
	path := t.absolute(file)
	for parent, child := filepath.Dir(path), path; parent != child; parent, child = filepath.Dir(parent), parent {
		if t.byPath[parent] != nil {
			return []string{file}
		}
	}
	if named := t.byPath[path]; named != nil {
		return slices.Clone(named)
	}
	return []string{file}
}

// compose puts targets before the flags, where none can be taken for the value of one such as --cov.
func compose(request *plan.Request, arguments plan.Arguments, targets, added []string) ([]string, error) {
	if targets == nil {
		return plan.AddFlags(arguments.Words(), added...), nil
	}
	targets = slices.Clone(targets)
	for i, target := range targets {
		if strings.HasPrefix(target, "-") || strings.HasPrefix(target, "@") {
			targets[i] = "./" + target
		}
	}
	if lines := strings.Join(targets, "\n"); len(lines) > maxCommandLine() && request.Additions != plan.AddNothing {
		// pytest reads arguments from a file since 8.2.
		path := request.NewPath(".args")
		if err := os.WriteFile(path, []byte(lines), 0o600); err != nil {
			return nil, fmt.Errorf("write the list of tests: %w", err)
		}
		targets = []string{"@" + path}
	}
	return slices.Concat(targets, arguments.WithoutOperands().Words(), added), nil
}

func maxCommandLine() int {
	if runtime.GOOS == "windows" {
		return 24 << 10
	}
	return 512 << 10
}
