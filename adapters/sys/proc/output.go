package proc

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"
)

// A detached child can hold a pipe or a pty open for ever. Once the process
// itself has ended, reading stops at the first quiet spell, or when the child
// has chattered for longer than the kernel's buffer could explain.
const (
	quietGrace   = 250 * time.Millisecond
	chatterGrace = 2 * time.Second
	kernelBuffer = 1 << 20
)

// output copies one of a process's streams.
type output struct {
	from   *os.File
	theirs *os.File // the process's end, which we too hold open until it has exited
	to     io.Writer
	exited atomic.Bool
}

func (o *output) copy() error {
	defer o.from.Close()
	buffer := make([]byte, 64<<10)
	var waited time.Duration // for a detached child; time spent on a slow writer does not count
	var late int
	var exitSeen time.Time
	for {
		exited, began := o.exited.Load(), time.Now()
		if exited {
			if exitSeen.IsZero() {
				exitSeen = began
			}
			if waited > chatterGrace || late > kernelBuffer && began.Sub(exitSeen) > chatterGrace {
				return nil
			}
			_ = o.from.SetReadDeadline(began.Add(quietGrace))
		}
		n, err := o.from.Read(buffer)
		if exited {
			waited, late = waited+time.Since(began), late+n
		}
		if n > 0 {
			if _, err := o.to.Write(buffer[:n]); err != nil {
				return err
			}
		}
		switch {
		case err == nil, errors.Is(err, os.ErrDeadlineExceeded) && !exited:
		case errors.Is(err, io.EOF), errors.Is(err, syscall.EIO), // as a pty ends
			errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, os.ErrClosed):
			return nil
		default:
			return err
		}
	}
}

// finish tells copy that the process has ended.
func (o *output) finish() {
	// Had its last descriptor closed earlier, copy would have closed a pty under a live process, which is a SIGHUP.
	_ = o.theirs.Close()
	o.exited.Store(true)
	if errors.Is(o.from.SetReadDeadline(time.Now().Add(quietGrace)), os.ErrNoDeadline) {
		// Pipes have no deadlines on Windows.
		time.AfterFunc(chatterGrace, func() { _ = o.from.Close() })
	}
}
