//go:build unix

package reporters

import (
	"os/exec"
	"syscall"
)

// inOwnGroup lets a whole pipeline be ended, and keeps Ctrl-C from it: an interrupted run is still reported.
func inOwnGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
