//go:build !unix

package results

import "os"

// stateOf returns the zero state for a file that cannot be reached.
func stateOf(file string) state {
	info, err := os.Stat(file)
	if err != nil {
		return state{}
	}
	return state{size: info.Size(), modified: info.ModTime().UnixNano(), changed: info.ModTime().UnixNano()}
}
