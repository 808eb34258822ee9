//go:build unix

package target

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Lock keeps a file for this process until it is closed, and is false if another has it.
// A file system without locks refuses nobody.
func Lock(file *os.File) bool {
	return !errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}
