package reporters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
)

const (
	patienceVariable = "RUNPARITY_REPORTER_TIMEOUT"
	defaultPatience  = 10 * time.Second
	pollInterval     = 50 * time.Millisecond
)

// program is the CMD of exec:CMD. Events go to a spool on disk and from there
// to its stdin, so neither the run nor memory depends on how fast it reads.
type program struct {
	command  string
	setting  Setting
	patience time.Duration

	spool        cleanup.File
	stdin, feed  *os.File // both ends are held, to see what it leaves unread
	written, fed atomic.Int64
	grown        chan struct{}
	fedAll       chan error
	exited       chan struct{}
	exit         error // set before exited closes
	kill         context.CancelFunc
}

func newProgram(command string, setting Setting) (*program, error) {
	patience, err := time.ParseDuration(cmp.Or(os.Getenv(patienceVariable), defaultPatience.String()))
	if err != nil || patience <= 0 {
		return nil, errors.New(patienceVariable + " must be a duration such as 90s")
	}
	return &program{command: command, setting: setting, patience: patience}, nil
}

func (p *program) start() (err error) {
	if p.spool, err = cleanup.TempFile("runparity-events-"); err != nil {
		return err
	}
	if p.stdin, p.feed, err = os.Pipe(); err != nil {
		return err
	}
	ctx, kill := context.WithCancel(context.Background())
	p.kill = kill
	started, exited := make(chan error, 2), make(chan struct{})
	go func() {
		defer close(exited)
		// In a session of its own, it is spared by Ctrl-C: an interrupted run is still reported.
		exit, err := proc.Run(ctx, proc.Spec{
			Argv: shell.Command(p.command), Stdin: p.stdin, Output: p.setting.Stdout, Stderr: p.setting.Stderr,
			Direct: true, Started: func(*os.Process) { started <- nil },
		})
		p.exit = cmp.Or(err, proc.Failure(exit))
		started <- err
	}()
	if err := <-started; err != nil {
		return err
	}
	p.grown, p.fedAll, p.exited = make(chan struct{}, 1), make(chan error, 1), exited
	go func() { p.fedAll <- errors.Join(p.copySpool(), p.feed.Close()) }()
	return nil
}

func (p *program) Write(data []byte) (int, error) {
	if p.exited == nil {
		if err := p.start(); err != nil {
			return 0, err
		}
	}
	n, err := p.spool.Write(data)
	p.written.Add(int64(n))
	select {
	case p.grown <- struct{}{}:
	default:
	}
	return n, err
}

func (p *program) copySpool() error {
	buffer := make([]byte, 16<<10)
	for range p.grown {
		for p.fed.Load() < p.written.Load() {
			n, err := p.spool.ReadAt(buffer, p.fed.Load())
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			if _, err := p.feed.Write(buffer[:n]); err != nil {
				return err
			}
			p.fed.Add(int64(n))
		}
	}
	return nil
}

// unread is how many bytes of events the program has yet to take.
func (p *program) unread() int64 { return p.written.Load() - p.fed.Load() + proc.Unread(p.stdin) }

// Close waits for the program as long as it keeps reading.
func (p *program) Close() error {
	defer p.release()
	if p.exited == nil {
		return nil
	}
	close(p.grown)
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	left, moved := p.unread(), time.Now()
	for time.Since(moved) < p.patience {
		select {
		case <-p.exited:
			return p.judgeExit()
		case <-poll.C:
			if now := p.unread(); now != left {
				left, moved = now, time.Now()
			}
		}
	}
	p.end()
	what := "did not exit after the last event"
	if left > 0 {
		what = "stopped reading"
	}
	return fmt.Errorf("%s, and was ended after %s (%s sets the wait)", what, p.patience, patienceVariable)
}

func (p *program) judgeExit() (err error) {
	if p.exit != nil {
		return fmt.Errorf("failed with %w", p.exit)
	}
	select {
	case err = <-p.fedAll:
	case <-time.After(time.Second): // the pipe is full, and nobody will empty it
	}
	if err == nil && p.unread() > 0 {
		return errors.New("stopped reading before the last event")
	}
	return err
}

// Abort ends the program at once.
func (p *program) Abort() {
	if p.exited != nil {
		close(p.grown)
		p.end()
	}
	p.release()
}

func (p *program) end() {
	p.kill()
	<-p.exited
}

func (p *program) release() {
	if p.kill != nil {
		p.kill()
	}
	_, _ = p.stdin.Close(), p.feed.Close()
	if p.spool.File != nil {
		p.spool.Discard()
	}
}
