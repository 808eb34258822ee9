package plan

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
)

// Ask starts the runner with other arguments, such as --version, and returns its standard output.
func (c Command) Ask(ctx context.Context, args ...string) (string, error) {
	return c.Output(ctx, c.With(args...), "")
}

// TryAsk is Ask for one line that the run can do without. It is empty where the runner cannot answer.
func (c Command) TryAsk(ctx context.Context, args ...string) string {
	answer, _ := c.Ask(ctx, args...)
	return strings.TrimSpace(answer)
}

// AskToWrite starts a process that writes its answer to its side file, away from whatever else prints.
// The answer is nil if none was written. Both it and the output may come with the process's failure.
func (c Command) AskToWrite(ctx context.Context, ask func(*Request) Process) (output string, answer []byte, err error) {
	// A plan for a person to copy has no scratch folder.
	scratch, err := cleanup.TempDir("runparity-")
	if err != nil {
		return "", nil, err
	}
	defer cleanup.Remove(scratch)
	request := &Request{Command: c, Scratch: scratch}
	process := ask(request)
	if err := request.Err(); err != nil {
		return "", nil, err
	}
	c.Env = slices.Concat(c.Env, process.Env)
	output, err = c.Output(ctx, process.Argv, "")
	answer, _ = os.ReadFile(process.Side)
	return output, answer, err
}

var remembered sync.Map

// Remember asks a runner each question once, unless that fails: a hunt for a flake plans hundreds of runs.
func Remember[T any](c Command, question []string, ask func() (T, error)) (T, error) {
	key := fmt.Sprintf("%q %q %q %q", c.Dir, c.Prefix, c.Env, question)
	if known, found := remembered.Load(key); found {
		return known.(T), nil
	}
	answer, err := ask()
	if err == nil {
		remembered.Store(key, answer)
	}
	return answer, err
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
	// A build tool tells of its progress before its error.
	text := "\n" + strings.TrimSpace(e.Stderr)
	first, _, _ := strings.Cut(text[max(0, strings.Index(text, "\nerror"))+1:], "\n")
	return fmt.Sprintf("%s failed: %s", shell.Join(e.Argv), first)
}
