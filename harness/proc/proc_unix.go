//go:build unix

package proc

import (
	"os"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"runparity/adapters/capture"
)

// A fixed size, so that wrapping is the same on every machine.
var window = pty.Winsize{Cols: 120, Rows: 40}

// CheckPTY fails where there is no pty.
func CheckPTY() error { return nil }

func openPTY() (ours, theirs *os.File, err error) {
	master, theirs, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer master.Close()
	defer func() {
		if err != nil {
			_ = theirs.Close()
		}
	}()
	if err = pty.Setsize(master, &window); err != nil {
		return nil, theirs, err
	}
	// pty.Open leaves the master blocking, and no deadline ends a blocked read.
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, theirs, err
	}
	if err = unix.SetNonblock(fd, true); err != nil {
		_ = unix.Close(fd)
		return nil, theirs, err
	}
	return os.NewFile(uintptr(fd), master.Name()), theirs, nil
}

// isolated gives the process a session, and so a group, of its own: on a pipe
// it cannot reach the user's terminal, and a pty becomes its controlling one.
func isolated(onPTY bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Setctty: onPTY, Ctty: 1}
}

func terminateGroup(process *os.Process) { _ = unix.Kill(-process.Pid, unix.SIGTERM) }

func killGroup(process *os.Process) { _ = unix.Kill(-process.Pid, unix.SIGKILL) }

func exitOf(state *os.ProcessState) capture.Exit {
	code := state.ExitCode()
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		code = 128 + int(status.Signal())
		return capture.Exit{Code: &code, Signal: unix.SignalName(status.Signal())}
	}
	return capture.Exit{Code: &code}
}
