//go:build unix && !linux

package proc

import "syscall"

func dieWithUs(*syscall.SysProcAttr) {}

// groupsOf returns the only process group of a session that is known here.
func groupsOf(leader int) []int { return []int{leader} }
