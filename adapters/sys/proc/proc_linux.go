package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// dieWithUs also covers a process that is Joined, or that was started just before we were killed.
func dieWithUs(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

// groupsOf returns the process groups of a session. timeout and nextest start their children in new ones.
func groupsOf(leader int) []int {
	groups := []int{leader}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		// 4242 (node) S 4241 4242 4242 ...
		stat, _ := os.ReadFile(path)
		var state string
		var parent, group, session int
		_, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group, &session)
		if err == nil && session == leader && !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return groups
}

// Unread returns how many bytes wait in a pipe.
func Unread(pipe *os.File) int64 {
	n, _ := unix.IoctlGetInt(int(pipe.Fd()), unix.TIOCINQ)
	return int64(n)
}
