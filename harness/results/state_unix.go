//go:build unix

package results

import "golang.org/x/sys/unix"

// stateOf returns the zero state for a file that cannot be reached.
func stateOf(file string) state {
	var info unix.Stat_t
	if unix.Stat(file, &info) != nil {
		return state{}
	}
	return state{size: info.Size, inode: info.Ino, modified: info.Mtim.Nano(), changed: info.Ctim.Nano()}
}
