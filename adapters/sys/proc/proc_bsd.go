//go:build unix && !linux

package proc

import (
	"os"
	"syscall"
)

func dieWithUs(*syscall.SysProcAttr) {}

// groupsOf returns the only process group of a session that is known here.
func groupsOf(leader int) []int { return []int{leader} }

// Unread returns how many bytes wait in a pipe, which is its size here.
func Unread(pipe *os.File) int64 {
	info, err := pipe.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}
