package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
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

// Ask starts the runner with other arguments, such as --version, and returns its standard output.
func (c Command) Ask(ctx context.Context, args ...string) (string, error) {
	return c.Output(ctx, c.With(args...), "")
}

// Output runs any program where the runner would run, and returns its standard output.
func (c Command) Output(ctx context.Context, argv []string, stdin string) (string, error) {
	spec := proc.Spec{Argv: argv, Dir: c.Dir, Env: c.Env}
	if stdin != "" {
		spec.Stdin = strings.NewReader(stdin)
	}
	answer, err := proc.Ask(ctx, spec)
	if err == nil && !answer.Exit.Succeeded() {
		err = &FailedError{Argv: argv, Stderr: answer.Stderr}
	}
	return answer.Stdout, err
}

// FailedError says that a program which was asked something did not exit 0.
type FailedError struct {
	Argv   []string
	Stderr string
}

func (e *FailedError) Error() string {
	// Cargo tells of its progress before its error.
	text := "\n" + strings.TrimSpace(e.Stderr)
	first, _, _ := strings.Cut(text[max(0, strings.Index(text, "\nerror"))+1:], "\n")
	return fmt.Sprintf("%s failed: %s", shell.Join(e.Argv), first)
}

// AddFlags puts flags after the others, but before a "--".
func AddFlags(args []string, flags ...string) []string {
	at := slices.Index(args, "--")
	if at < 0 {
		at = len(args)
	}
	return slices.Concat(args[:at], flags, args[at:])
}
