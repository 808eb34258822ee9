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

// attributes gives a process that is not Joined a session, and so a group, of its own:
// on a pipe it cannot reach the user's terminal, and a pty becomes its controlling one.
func attributes(spec Spec) *syscall.SysProcAttr {
	wanted := &syscall.SysProcAttr{Setsid: !spec.Joined, Setctty: spec.PTY && !spec.Joined, Ctty: 1}
	dieWithUs(wanted)
	return wanted
}

// terminate signals only the leader's group, as Ctrl-C would. A runner ends its other groups itself.
func terminate(process *os.Process, joined bool) {
	if joined {
		_ = process.Signal(unix.SIGTERM)
	} else {
		_ = unix.Kill(-process.Pid, unix.SIGTERM)
	}
}

func kill(process *os.Process, joined bool) {
	if joined {
		_ = process.Kill()
	} else {
		signalSession(process.Pid, unix.SIGKILL)
	}
}

func signalSession(leader int, sent unix.Signal) {
	for _, group := range groupsOf(leader) {
		_ = unix.Kill(-group, sent)
	}
}

func exitOf(state *os.ProcessState) capture.Exit {
	code := state.ExitCode()
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		code = signalled + int(status.Signal())
		return capture.Exit{Code: &code, Signal: unix.SignalName(status.Signal())}
	}
	return capture.Exit{Code: &code}
}
