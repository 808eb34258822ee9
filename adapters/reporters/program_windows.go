package reporters

import (
	"os/exec"
	"syscall"
)

// inOwnGroup keeps Ctrl-C from the program: an interrupted run is still reported.
func inOwnGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
