package reporters

import (
	"os"

	"golang.org/x/sys/unix"
)

// bytesIn returns how much waits in a pipe.
func bytesIn(pipe *os.File) int64 {
	n, _ := unix.IoctlGetInt(int(pipe.Fd()), unix.TIOCINQ)
	return int64(n)
}
