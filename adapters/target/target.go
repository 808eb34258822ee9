// Package target reads -r NAME[=FILE]: which reporters print, and where to.
package target

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ExecPrefix starts the name of a reporter that is a command.
const ExecPrefix = "exec:"

// Target is one reporter and its destination.
type Target struct {
	Name string
	File string // empty for stdout
}

// Parse checks specs against the known names, of which the first is the
// default: it gets stdout unless another reporter has it. A known name that
// starts with ExecPrefix admits any command, which keeps its "=" and redirects by itself.
func Parse(specs, known []string) ([]Target, error) {
	var targets []Target
	users := map[string]string{}
	isExec := func(name string) bool { return strings.HasPrefix(name, ExecPrefix) }
	hasExec := false
	for _, spec := range specs {
		if isExec(spec) && slices.ContainsFunc(known, isExec) {
			if strings.TrimSpace(spec) == ExecPrefix {
				return nil, errors.New("-r exec: needs a command after the colon")
			}
			targets, hasExec = append(targets, Target{Name: spec}), true
			continue
		}
		name, file, hasFile := strings.Cut(spec, "=")
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown reporter %q: use one of %s", name, strings.Join(known, ", "))
		}
		if hasFile && file == "" {
			return nil, fmt.Errorf("-r %s needs a file after =", spec)
		}
		place := "standard output"
		switch {
		case file == "-" || file == "/dev/stdout":
			file = ""
		case holdsDatabase(file):
			return nil, fmt.Errorf("-r %s would overwrite a database: write to another file", spec)
		case file != "":
			place, _ = filepath.Abs(file)
		}
		if other, taken := users[place]; taken {
			return nil, fmt.Errorf("the reporters %s and %s both write to %s: give each its own with -r NAME=FILE", other, name, place)
		}
		targets, users[place] = append(targets, Target{name, file}), name
	}
	if users["standard output"] == "" && !hasExec {
		targets = append(targets, Target{Name: known[0]})
	}
	return targets, nil
}

// holdsDatabase keeps a slip between -r NAME=FILE and --db FILE from costing a history.
func holdsDatabase(path string) bool {
	const magic = "SQLite format 3\x00"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	return string(start) == magic
}

// Open returns the destination, and what closes it.
func (t Target) Open(stdout io.Writer) (io.Writer, func() error, error) {
	out, closeOut, err := t.open(stdout)
	if err == nil && (t.Name == "json" || t.Name == "events") {
		out = &inertJSON{out: out}
	}
	return out, closeOut, err
}

func (t Target) open(stdout io.Writer) (io.Writer, func() error, error) {
	if t.File == "" {
		return stdout, func() error { return nil }, nil
	}
	if err := os.MkdirAll(filepath.Dir(t.File), 0o755); err != nil {
		return nil, nil, fmt.Errorf("reporter %s: %w", t.Name, err)
	}
	start := os.O_TRUNC
	// The commands of a step share its job summary.
	if t.File == os.Getenv("GITHUB_STEP_SUMMARY") {
		start = os.O_APPEND
	}
	file, err := os.OpenFile(t.File, os.O_WRONLY|os.O_CREATE|start, 0o666)
	if err != nil {
		return nil, nil, fmt.Errorf("reporter %s: %w", t.Name, err)
	}
	return file, file.Close, nil
}
