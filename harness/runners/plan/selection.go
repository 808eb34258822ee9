package plan

import (
	"fmt"
	"regexp"
	"slices"

	"runparity/adapters/capture"
)

// Selects reports whether the request narrows the command to some files or tests.
func (r *Request) Selects() bool { return r.Files != nil || r.Tests != nil }

// SelectedFiles returns the files of the request's tests, each once and in their order, or else its Files.
func (r *Request) SelectedFiles() ([]string, error) {
	if r.Tests == nil {
		return r.Files, nil
	}
	var files []string
	for _, test := range r.Tests {
		if test.File == "" {
			return nil, fmt.Errorf("cannot select test %q: the output does not say which file it is in", test.FullName())
		}
		files = append(files, test.File)
	}
	return Unique(files), nil
}

// Unique drops, in place, each word that has come before.
func Unique(words []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(words, func(word string) bool {
		repeated := seen[word]
		seen[word] = true
		return repeated
	})
}

// ByFile plans a runner that has no workers of its own. In multi mode each file
// gets a process, which is named after it. Otherwise one process runs them all.
func (r *Request) ByFile(files []string, start func(files ...string) Process) []Process {
	if r.Mode != capture.Multi {
		return []Process{start(files...)}
	}
	processes := make([]Process, len(files))
	for i, file := range files {
		processes[i] = start(file)
		processes[i].Name = file
	}
	return processes
}

// Targets is the operands of a command by the full path of their file.
// With it, a command that names single tests does not grow to their whole files.
type Targets map[string][]string

// TargetsOf groups operands. filter matches what follows a file's name in one, such as "::test_total" or ":12".
func (c Command) TargetsOf(operands []string, filter *regexp.Regexp) Targets {
	targets := Targets{}
	for _, operand := range operands {
		path := c.Path(filter.ReplaceAllString(operand, ""))
		targets[path] = append(targets[path], operand)
	}
	return targets
}
