// Package proc runs one process on a pipe or a pty, and never waits on it for ever.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"runparity/adapters/capture"
)

// termGrace is how long a process may take to end after SIGTERM, before SIGKILL.
const termGrace = 2 * time.Second

// Spec says what to start.
type Spec struct {
	Argv   []string
	Dir    string
	Env    []string // NAME=value to set, or a bare NAME to unset
	PTY    bool
	Stdin  io.Reader // nil for the null device
	Output io.Writer // stdout and, unless Stderr is set, stderr
	Stderr io.Writer

	// Joined leaves the process in our own session and group, as a shim must: whoever ends the shim's group ends it too.
	// When ctx ends, only the process itself is signalled, and a pty is not its controlling terminal.
	Joined bool
	// Relayed says that Output leads to another terminal, so the pty leaves line ends to that one.
	Relayed bool
	// Opened is given the process's standard output before it starts, and Started the process. Both may be nil.
	Opened  func(stdout *os.File)
	Started func(*os.Process)
}

// Run starts a process in a group of its own and copies its output until it
// ends. When ctx ends first, so does the whole group. The error is about
// starting or copying: how the process ended is the Exit.
func Run(ctx context.Context, spec Spec) (capture.Exit, error) {
	if ctx.Err() != nil {
		return stopped(ctx), nil
	}
	cmd, err := command(spec)
	if err != nil {
		return capture.Exit{}, err
	}
	// Linux kills the process when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var release func()
	outputs, err := connect(cmd, spec)
	if err == nil {
		release, err = start(cmd, spec.Joined)
	}
	if err != nil {
		for _, output := range outputs {
			_, _ = output.from.Close(), output.theirs.Close()
		}
		return capture.Exit{}, fmt.Errorf("cannot start %s: %w", spec.Argv[0], cause(err))
	}
	defer release()
	if spec.Started != nil {
		spec.Started(cmd.Process)
	}
	copies, abandoned := errgroup.WithContext(ctx)
	for _, output := range outputs {
		copies.Go(output.copy)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the outcome is in ProcessState
		close(exited)
	}()
	var exit capture.Exit
	select {
	case <-exited:
		exit = exitOf(cmd.ProcessState)
	case <-abandoned.Done():
		stop(cmd.Process, spec.Joined, exited)
		exit = stopped(ctx)
	}
	for _, output := range outputs {
		output.finish()
	}
	err = copies.Wait()
	return exit, err
}

func command(spec Spec) (*exec.Cmd, error) {
	if len(spec.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	env := Environ(spec.Env)
	path, err := LookPath(spec.Argv[0], spec.Dir, env)
	if err != nil {
		return nil, err
	}
	if spec.Dir != "" {
		env = append(env, "PWD="+spec.Dir)
	}
	return &exec.Cmd{
		Path: path, Args: spec.Argv, Dir: spec.Dir, Env: env, Stdin: spec.Stdin,
		SysProcAttr: attributes(spec), WaitDelay: quietGrace,
	}, nil
}

// connect gives cmd its pty or pipes. It returns those that it opened even with an error.
func connect(cmd *exec.Cmd, spec Spec) (outputs []*output, err error) {
	open := os.Pipe
	if spec.PTY {
		open = openPTY
	}
	for _, to := range []io.Writer{spec.Output, spec.Stderr} {
		if to != nil {
			ours, theirs, err := open()
			if err != nil {
				return outputs, err
			}
			outputs = append(outputs, &output{from: ours, theirs: theirs, to: to})
			open = os.Pipe
		}
	}
	stdout := outputs[0].theirs
	cmd.Stdout, cmd.Stderr = stdout, outputs[len(outputs)-1].theirs
	if spec.PTY && spec.Relayed {
		if _, err := term.MakeRaw(int(stdout.Fd())); err != nil {
			return outputs, err
		}
	}
	if spec.Opened != nil {
		spec.Opened(stdout)
	}
	return outputs, nil
}

// start ties the process to our own fate until release: it is stopped with us, and killed with us.
func start(cmd *exec.Cmd, joined bool) (release func(), err error) {
	if joined {
		return func() {}, cmd.Start()
	}
	return startSession(cmd)
}

func stop(process *os.Process, joined bool, exited <-chan struct{}) {
	terminate(process, joined)
	select {
	case <-exited:
	case <-time.After(termGrace):
	}
	// Workers may outlive their parent, or ignore SIGTERM.
	kill(process, joined)
	<-exited
}

func stopped(ctx context.Context) capture.Exit {
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	return capture.Exit{TimedOut: timedOut, Interrupted: !timedOut}
}

func cause(err error) error {
	var pathError *os.PathError
	if errors.As(err, &pathError) {
		return pathError.Err
	}
	return err
}
