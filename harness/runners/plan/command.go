package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/proc"
)

// Command is the call of a runner, seen through its interpreter.
// For "python -m pytest -q", Program is "pytest", Prefix is the words
// up to and including it, and Args is "-q".
type Command struct {
	Program string // the base name, without .exe, .cmd or .js
	Prefix  []string
	Args    []string
	Env     []string // on top of runparity's own environment: NAME=value to set, or a bare NAME to unset
	Dir     string   // absolute
}

// With returns the command with args in place of its own.
func (c Command) With(args ...string) []string { return slices.Concat(c.Prefix, args) }

// Getenv returns a variable as the runner will see it.
func (c Command) Getenv(name string) string { return proc.Getenv(proc.Environ(c.Env), name) }

// Prepend returns the setting that puts an entry first in a variable's list.
func (c Command) Prepend(variable, entry, separator string) string {
	if rest := c.Getenv(variable); rest != "" {
		entry += separator + rest
	}
	return variable + "=" + entry
}

// Path spells a file of the command in full.
func (c Command) Path(file string) string { return filepath.Clean(disk.From(c.Dir, file)) }

// LookPath finds a program as the runner's shell would, or returns "".
func (c Command) LookPath(program string) string {
	path, _ := proc.LookPath(program, c.Dir, proc.Environ(c.Env))
	return path
}

// ProgramName returns a word of a command as Command.Program has it.
func ProgramName(word string) string {
	name := filepath.Base(word)
	for _, extension := range []string{".exe", ".cmd", ".js", ".mjs", ".cjs"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}
