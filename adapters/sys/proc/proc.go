// Package proc is the one place where a process is started, and never waits on one for ever.
//
// A process gets a session of its own, and a pipe or a pty whose output is copied as it comes. When the context ends,
// the whole session is asked to stop, and then killed. Once the process has exited, a child that still holds its
// output is given a short grace. Ctrl-Z stops the session with us, and package cleanup kills it if we are killed.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"runparity/adapters/capture"
	"runparity/adapters/sys/cleanup"
)

const (
	termGrace = 2 * time.Second // that a process may take to end after SIGTERM, before SIGKILL
	signalled = 128             // plus the number of a signal is a shell's code for a process that died of it
)

// Spec says what to start.
type Spec struct {
	Argv   []string
	Dir    string
	Env    []string // NAME=value to set, or a bare NAME to unset
	PTY    bool
	Stdin  io.Reader // nil for the null device
	Output io.Writer // stdout and, unless Stderr is set, stderr
	Stderr io.Writer

	// Joined leaves the process in our own session and group: whoever ends that group ends it too.
	// When ctx ends, only the process itself is signalled, and a pty is not its controlling terminal.
	Joined bool
	// Direct is for a program that shows results. It gets Output and Stderr themselves, so
	// that a terminal stays a terminal. It has no tests to wind up, so it is killed with no grace.
	Direct bool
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
	release := func() {}
	outputs, err := connect(cmd, spec)
	if err == nil && spec.Joined {
		err = cmd.Start()
	} else if err == nil {
		passOnCtrlZ()
		release, err = cleanup.Start(cmd)
	}
	if err != nil {
		for _, output := range outputs {
			_, _ = output.from.Close(), output.theirs.Close()
		}
		if pathError, is := errors.AsType[*os.PathError](err); is {
			err = pathError.Err
		}
		return capture.Exit{}, fmt.Errorf("cannot start %s: %w", spec.Argv[0], err)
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
	var waitErr error
	go func() {
		waitErr = cmd.Wait()
		close(exited)
	}()
	var exit capture.Exit
	select {
	case <-exited:
		exit = exitOf(cmd.ProcessState)
	case <-abandoned.Done():
		stop(cmd.Process, spec, exited)
		exit = stopped(ctx)
	}
	for _, output := range outputs {
		output.finish()
	}
	if spec.Direct && exit.Succeeded() && !errors.Is(waitErr, exec.ErrWaitDelay) {
		return exit, waitErr // of writing its output
	}
	return exit, copies.Wait()
}

// Answer is all that a process printed, and how it ended.
type Answer struct {
	Stdout, Stderr string
	Exit           capture.Exit
}

// Ask is Run for a process whose output is small enough to keep.
func Ask(ctx context.Context, spec Spec) (Answer, error) {
	var stdout, stderr strings.Builder
	spec.Output, spec.Stderr = &stdout, &stderr
	exit, err := Run(ctx, spec)
	return Answer{stdout.String(), stderr.String(), exit}, err
}

// Failure says how a process failed by itself, as "exit status 3" or "signal: killed". It is nil if it did not.
func Failure(exit capture.Exit) error {
	switch {
	case exit.Code == nil || *exit.Code == 0:
		return nil
	case exit.Signal != "":
		return fmt.Errorf("signal: %s", syscall.Signal(*exit.Code-signalled))
	default:
		return fmt.Errorf("exit status %d", *exit.Code)
	}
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
	if spec.Direct {
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = spec.Output, spec.Stderr, time.Second
		return nil, nil
	}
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

func stop(process *os.Process, spec Spec, exited <-chan struct{}) {
	if !spec.Direct {
		terminate(process, spec.Joined)
		select {
		case <-exited:
		case <-time.After(termGrace):
		}
	}
	// Workers may outlive their parent, or ignore SIGTERM.
	kill(process, spec.Joined)
	<-exited
}

func stopped(ctx context.Context) capture.Exit {
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	return capture.Exit{TimedOut: timedOut, Interrupted: !timedOut}
}
