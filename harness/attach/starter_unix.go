//go:build unix

package attach

import (
	"context"
	"encoding/gob"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"runparity/adapters/sys/proc"
)

// starter is a shim that runs processes in its program's place.
type starter struct {
	replies *gob.Encoder
	running sync.WaitGroup

	lock      sync.Mutex
	processes []*os.Process  // one that has been waited for takes no signal
	signalled syscall.Signal // after which nothing more starts
}

// followOrders returns false if the call is to be passed on.
func followOrders(connection io.ReadWriteCloser, start Start) (code int, ran bool) {
	defer connection.Close()
	s := &starter{replies: gob.NewEncoder(connection)}
	if s.replies.Encode(start) != nil {
		return 0, false
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer s.running.Wait()
	defer cancel()
	for decoder := gob.NewDecoder(connection); ; {
		var next order
		switch err := decoder.Decode(&next); {
		case err != nil:
			return 1, ran
		case next.End != nil:
			return endAs(*next.End), true
		case next.Print != nil && next.Print.Stderr:
			_, _ = os.Stderr.Write(next.Print.Data)
		case next.Print != nil:
			_, _ = os.Stdout.Write(next.Print.Data)
		case next.Run != nil:
			if !ran {
				ran = true
				os.Clearenv() // each process comes with its whole environment
				s.forwardSignals()
			}
			s.running.Go(func() { _ = s.replies.Encode(reply{Ended: s.run(ctx, next.Run)}) })
		}
	}
}

func (s *starter) run(ctx context.Context, wanted *process) *ending {
	printer := func(stderr bool) io.Writer {
		return writerFunc(func(data []byte) error {
			return s.replies.Encode(reply{Printed: &output{ID: wanted.ID, Stderr: stderr, Data: data}})
		})
	}
	spec := proc.Spec{
		Argv: wanted.Argv, Dir: wanted.Dir, Env: wanted.Env, Stdin: os.Stdin, Output: printer(false),
		PTY: wanted.PTY, Relayed: wanted.Relayed, Joined: true, Started: s.track,
	}
	if wanted.Split {
		spec.Stderr = printer(true)
	}
	exit, err := proc.Run(ctx, spec)
	ended := &ending{ID: wanted.ID, Code: 1, Signal: exit.Signal}
	if err != nil {
		ended.Failure = err.Error()
	} else if exit.Code != nil {
		ended.Code = *exit.Code
	}
	return ended
}

func (s *starter) track(started *os.Process) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.processes = append(s.processes, started)
	if s.signalled != 0 {
		_ = started.Signal(s.signalled)
	}
}

// forwardSignals lets `timeout 60 pytest` and `kill $!` reach the runner.
func (s *starter) forwardSignals() {
	signals := make(chan os.Signal, 1)
	for _, one := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(one) {
			signal.Notify(signals, one)
		}
	}
	go func() {
		for received := range signals {
			s.lock.Lock()
			s.signalled = received.(syscall.Signal)
			for _, process := range s.processes {
				_ = process.Signal(received)
			}
			s.lock.Unlock()
		}
	}()
}

// endAs dies of the runner's signal where Go lets a program do so quietly, and else gives a shell's code for it.
func endAs(end ending) int {
	switch died := unix.SignalNum(end.Signal); died {
	case syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL:
		signal.Reset(died)
		_ = syscall.Kill(os.Getpid(), died)
		time.Sleep(time.Second)
	default:
	}
	return end.Code
}
