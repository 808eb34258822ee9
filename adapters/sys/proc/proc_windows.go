package proc

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"runparity/adapters/capture"
)

// CheckPTY fails where there is no pty.
func CheckPTY() error {
	return errors.New("a pty is not available on Windows: use --tty pipe, or run under WSL")
}

func openPTY() (ours, theirs *os.File, err error) { return nil, nil, CheckPTY() }

func attributes(spec Spec) *syscall.SysProcAttr {
	if spec.Joined {
		return nil
	}
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Windows has no SIGTERM. taskkill ends the whole tree.
func terminate(process *os.Process, _ bool) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(process.Pid)).Run()
}

func kill(process *os.Process, _ bool) { _ = process.Kill() }

func passOnCtrlZ() {}

func exitOf(state *os.ProcessState) capture.Exit {
	code := state.ExitCode()
	return capture.Exit{Code: &code}
}

// Unread cannot tell how many bytes wait in a pipe.
func Unread(*os.File) int64 { return 0 }
