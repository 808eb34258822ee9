package plan

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/shell"
	"runparity/harness/proc"
)

// Command is a user's command, seen through whatever launches the runner.
// For "uv run python -m pytest -q", Program is "pytest", Launcher is the words
// up to and including it, and Args is "-q".
type Command struct {
	Program  string // the base name, without .exe, .cmd, .js or a version after @
	Launcher []string
	Args     []string
	Script   []string // the "npm test" that stands for all of the above, or nil
	Env      []string // NAME=value settings on top of runparity's own environment
	Dir      string   // absolute
}

// With returns the command with args in place of its own. A package script
// stays as typed as long as its arguments are only added to.
func (c Command) With(args ...string) []string {
	if c.Script == nil || len(args) < len(c.Args) || !slices.Equal(args[:len(c.Args)], c.Args) {
		return slices.Concat(c.Launcher, args)
	}
	added := args[len(c.Args):]
	if len(added) > 0 && c.Script[0] == "npm" && !slices.Contains(c.Script, "--") {
		return slices.Concat(c.Script, []string{"--"}, added)
	}
	return slices.Concat(c.Script, added)
}

// Getenv returns a variable as the runner will see it.
func (c Command) Getenv(name string) string { return proc.Getenv(proc.Environ(c.Env), name) }

// Ask starts the runner with other arguments, such as --version, and returns its standard output.
func (c Command) Ask(ctx context.Context, args ...string) (string, error) {
	return c.Output(ctx, slices.Concat(c.Launcher, args), "")
}

// Output runs any program where the runner would run, and returns its standard output.
func (c Command) Output(ctx context.Context, argv []string, stdin string) (string, error) {
	var stdout, stderr bytes.Buffer
	spec := proc.Spec{Argv: argv, Dir: c.Dir, Env: c.Env, Output: &stdout, Stderr: &stderr}
	if stdin != "" {
		spec.Stdin = strings.NewReader(stdin)
	}
	exit, err := proc.Run(ctx, spec)
	if err == nil && !exit.Succeeded() {
		err = &FailedError{Argv: argv, Stderr: stderr.String()}
	}
	return stdout.String(), err
}

// FailedError says that a program which was asked something did not exit 0.
type FailedError struct {
	Argv   []string
	Stderr string
}

func (e *FailedError) Error() string {
	first, _, _ := strings.Cut(strings.TrimSpace(e.Stderr), "\n")
	return fmt.Sprintf("%s failed: %s", shell.Join(e.Argv), first)
}
