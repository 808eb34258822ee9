//go:build !linux

package reporters

import "os"

// bytesIn returns how much waits in a pipe: its size on macOS and the BSDs, and 0 on Windows.
func bytesIn(pipe *os.File) int64 {
	info, err := pipe.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}
