// Package cleanup sees to it that temporary files and child processes do not
// outlast runparity, however it ends.
//
// A process that is killed runs no code of its own. So each path and process is
// also told to a watcher, which waits on a pipe that only runparity holds open,
// and clears away what is left when that pipe closes.
package cleanup

import (
	"crypto/rand"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"runparity/adapters/capture"
)

// leftover is a path to remove, or the leader of a session to kill. The zero value is neither.
type leftover struct {
	path   string
	leader int
}

var pending struct {
	sync.Mutex
	slots   []leftover // a free one is used again, so that the watcher's list stays short
	watcher watcher
}

// replace needs the lock.
func replace(old, now leftover) {
	slot := slices.Index(pending.slots, old)
	if slot < 0 && now == (leftover{}) {
		return
	}
	if slot < 0 {
		slot, pending.slots = len(pending.slots), append(pending.slots, now)
	}
	pending.slots[slot] = now
	pending.watcher.tell(slot, len(pending.slots), now)
}

func forget(done leftover) {
	pending.Lock()
	defer pending.Unlock()
	replace(done, leftover{})
}

// track makes something, with no moment in which Finish could miss it.
func track(create func() (leftover, error)) (leftover, error) {
	pending.Lock()
	defer pending.Unlock()
	pending.watcher.start()
	made, err := create()
	if err == nil {
		replace(leftover{}, made)
	}
	return made, err
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// TempDir is os.MkdirTemp for a folder that lasts until Remove, or until this process ends.
func TempDir(pattern string) (string, error) { return TempDirIn(os.TempDir(), pattern) }

// TempDirIn is TempDir in a folder of the caller's choice.
func TempDirIn(parent, pattern string) (string, error) {
	made, err := track(func() (leftover, error) {
		path, err := os.MkdirTemp(absolute(parent), pattern)
		return leftover{path: path}, err
	})
	return made.path, err
}

// Remove removes a temporary folder or file, and follows no link.
func Remove(path string) {
	removeAll(path)
	forget(leftover{path: absolute(path)})
}

func removeAll(path string) {
	if os.RemoveAll(path) == nil {
		return
	}
	// A build may leave folders that cannot be written, as Go's module cache does.
	_ = filepath.WalkDir(path, func(folder string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(folder, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(path)
}

// File lasts until Discard, or until this process ends. What it is renamed to stays.
type File struct{ *os.File }

// TempFile is os.CreateTemp for such a file.
func TempFile(pattern string) (File, error) {
	return open(func() (*os.File, error) { return os.CreateTemp(absolute(os.TempDir()), pattern) })
}

// Draft creates such a file beside path, to be renamed to it. Unlike os.CreateTemp, it lets the umask decide its mode.
func Draft(path string, mode fs.FileMode) (File, error) {
	path = filepath.Join(filepath.Dir(path), ".runparity-"+rand.Text())
	return open(func() (*os.File, error) { return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode) })
}

func open(openIt func() (*os.File, error)) (file File, err error) {
	_, err = track(func() (leftover, error) {
		if file.File, err = openIt(); err != nil {
			return leftover{}, err
		}
		return leftover{path: absolute(file.Name())}, nil
	})
	return file, err
}

// Blob returns what has been written.
func (f File) Blob() capture.File { return capture.File(f.Name()) }

// Discard closes and removes the file.
func (f File) Discard() {
	_ = f.Close()
	Remove(f.Name())
}

// Start starts a command that leads a session of its own. Until release, that
// session is killed when this process ends. On Windows nothing is.
func Start(cmd *exec.Cmd) (release func(), err error) {
	session, err := track(func() (leftover, error) {
		if err := cmd.Start(); err != nil {
			return leftover{}, err
		}
		return leftover{leader: cmd.Process.Pid}, nil
	})
	return func() { forget(session) }, err
}

// Sessions gives use the leaders of the sessions that Start has begun. None starts, or is released, meanwhile.
func Sessions(use func(leaders []int)) {
	pending.Lock()
	defer pending.Unlock()
	var leaders []int
	for _, left := range pending.slots {
		if left.leader > 0 {
			leaders = append(leaders, left.leader)
		}
	}
	use(leaders)
}

// Finish clears away all that is left, and waits for that. It is a process's
// last step: whoever uses this package afterwards waits for ever.
func Finish() {
	pending.Lock()
	pending.watcher.finish()
	for _, left := range pending.slots {
		if left.path != "" {
			removeAll(left.path)
		}
	}
}
