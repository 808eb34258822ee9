// Package target reads -r NAME[=FILE]: which reporters print, and where to.
//
// Parse refuses two reporters with one destination. Before any work, Prepare proves that a file can be written, and
// clears the report of an earlier call. Output escapes what a CI server or a terminal would take for a command.
package target

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"runparity/adapters/sys/disk"
	"runparity/adapters/view/terminal"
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
	for _, spec := range specs {
		to, err := ParseOne(spec, known)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(targets, to.clashes); at >= 0 {
			return nil, fmt.Errorf("the reporters %s and %s both write to %s: give each its own with -r NAME=FILE",
				targets[at].Name, to.Name, cmp.Or(to.File, "standard output"))
		}
		targets = append(targets, to)
	}
	if !slices.ContainsFunc(targets, func(to Target) bool { return to.File == "" }) {
		targets = append(targets, Target{Name: known[0]})
	}
	return targets, nil
}

// ParseOne reads one NAME[=FILE].
func ParseOne(spec string, known []string) (Target, error) {
	if isExec(spec) && slices.ContainsFunc(known, isExec) {
		if strings.TrimSpace(spec) == ExecPrefix {
			return Target{}, errors.New("-r exec: needs a command after the colon")
		}
		return Target{Name: spec}, nil
	}
	name, file, hasFile := strings.Cut(spec, "=")
	switch {
	case !slices.Contains(known, name):
		return Target{}, fmt.Errorf("unknown reporter %q: use one of %s", name, strings.Join(known, ", "))
	case hasFile && file == "":
		return Target{}, fmt.Errorf("-r %s needs a file after =", spec)
	case file == "-" || file == "/dev/stdout":
		file = ""
	}
	return Target{name, file}, nil
}

func isExec(name string) bool { return strings.HasPrefix(name, ExecPrefix) }

func (t Target) clashes(other Target) bool {
	if isExec(t.Name) || isExec(other.Name) {
		return false
	}
	return t.File == "" && other.File == "" || disk.Same(t.File, other.File)
}

// escaped keeps a test's text from commanding whatever shows the output: a CI server, or a terminal.
func (t Target) escaped(out io.Writer) io.Writer {
	quoted := terminal.Escapes{Bracket: `\u005b`}
	switch t.Name {
	case "raw", "teamcity":
		return out
	case "github":
		return terminal.Escapes{Bracket: terminal.PlainEscapes.Bracket}.Writer(out)
	case "json", "events":
		return quoted.Writer(&inertJSON{out: out})
	case "tap":
		return quoted.Writer(out) // outside its quotes, each # is escaped already
	case "junit", "html":
		return terminal.Escapes{Colon: "&#58;", Bracket: "&#91;"}.Writer(out)
	case "markdown":
		if t.File != "" && t.File != "/dev/stderr" {
			return out // a job summary is no log, and its code blocks would show the backslash
		}
	}
	return terminal.PlainEscapes.Writer(out)
}

// The C1 controls are 0xc2 and a byte below 0xa0 in UTF-8.
const c1Lead, c1End = 0xc2, 0xa0

// inertJSON escapes the C1 controls, which JSON allows as they are and a terminal obeys.
type inertJSON struct {
	out  io.Writer
	held bool // the last byte was c1Lead
}

func (w *inertJSON) Write(data []byte) (int, error) {
	if !w.held && bytes.IndexByte(data, c1Lead) < 0 {
		return w.out.Write(data)
	}
	escaped := make([]byte, 0, len(data)+1)
	for _, b := range data {
		switch {
		case w.held && b < c1End:
			escaped = fmt.Appendf(escaped, `\u%04x`, b)
		case w.held:
			escaped = append(escaped, c1Lead, b)
		case b != c1Lead:
			escaped = append(escaped, b)
		}
		w.held = b == c1Lead
	}
	if _, err := w.out.Write(escaped); err != nil {
		return 0, err
	}
	return len(data), nil
}
