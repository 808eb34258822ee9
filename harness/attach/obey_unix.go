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
	reply   sender[reply]
	running sync.WaitGroup

	lock      sync.Mutex
	processes map[int]*os.Process
	signalled syscall.Signal // after which nothing more starts
}

// obey carries out runparity's orders. It returns false if the call is to be passed on.
func obey(connection io.ReadWriteCloser, start Start) (code int, ran bool) {
	defer connection.Close()
	s := &starter{reply: sender[reply]{encoder: gob.NewEncoder(connection)}, processes: map[int]*os.Process{}}
	if s.reply.encoder.Encode(start) != nil {
		return 0, false
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer s.running.Wait()
	defer cancel()
	for decoder := gob.NewDecoder(connection); ; {
		var next order
		switch err := decoder.Decode(&next); {
		case err != nil, next.Pass:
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
			s.running.Go(func() { _ = s.reply.send(reply{Ended: s.run(ctx, next.Run)}) })
		}
	}
}

func (s *starter) run(ctx context.Context, wanted *process) *ending {
	printer := func(stderr bool) io.Writer {
		return writerFunc(func(data []byte) error {
			return s.reply.send(reply{Printed: &output{ID: wanted.ID, Stderr: stderr, Data: data}})
		})
	}
	spec := proc.Spec{
		Argv: wanted.Argv, Dir: wanted.Dir, Env: wanted.Env, Stdin: os.Stdin, Output: printer(false),
		PTY: wanted.PTY, Relayed: wanted.Relayed, Joined: true,
		Started: func(started *os.Process) { s.track(wanted.ID, started) },
	}
	if wanted.Split {
		spec.Stderr = printer(true)
	}
	exit, err := proc.Run(ctx, spec)
	s.track(wanted.ID, nil)
	ended := &ending{ID: wanted.ID, Code: 1, Signal: exit.Signal}
	if err != nil {
		ended.Failure = err.Error()
	} else if exit.Code != nil {
		ended.Code = *exit.Code
	}
	return ended
}

func (s *starter) track(id int, started *os.Process) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if started == nil {
		delete(s.processes, id)
	} else if s.processes[id] = started; s.signalled != 0 {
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
