package harness

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// FollowInterval is how often a growing file is worth looking at.
const FollowInterval = 20 * time.Millisecond

// ErrStartedOver says that a followed file was emptied or replaced.
var ErrStartedOver = errors.New("the file was started over")

// Follower reads a file that another process is writing, or is yet to create.
type Follower struct {
	Path   string
	file   *os.File
	offset int64
	tail   []byte // the last bytes read
}

// Enough to tell a file that was emptied, and has already outgrown its old length.
const tailBytes = 256

// CatchUp copies what was written since the last call, and returns its size.
func (f *Follower) CatchUp(to io.Writer) (int64, error) {
	now, err := os.Stat(f.Path)
	if errors.Is(err, fs.ErrNotExist) && f.file == nil {
		return 0, nil
	}
	if f.file == nil {
		if f.file, err = os.Open(f.Path); err != nil {
			return 0, err
		}
	} else if err == nil && f.startedOver(now) {
		f.Close()
		return 0, ErrStartedOver
	}
	n, err := io.Copy(to, f.file)
	f.offset += n
	if n > 0 {
		f.tail = f.readTail()
	}
	return n, err
}

func (f *Follower) startedOver(now fs.FileInfo) bool {
	opened, _ := f.file.Stat()
	return !os.SameFile(now, opened) || now.Size() < f.offset || !bytes.Equal(f.tail, f.readTail())
}

func (f *Follower) readTail() []byte {
	tail := make([]byte, min(f.offset, tailBytes))
	n, _ := f.file.ReadAt(tail, f.offset-int64(len(tail)))
	return tail[:n]
}

// Close lets go of the file. A later CatchUp starts from its beginning.
func (f *Follower) Close() {
	_ = f.file.Close() // which a nil file allows
	f.file, f.offset, f.tail = nil, 0, nil
}

// follow copies a side file as it grows, until stop has copied the rest and closed the writer.
func follow(path string, to io.WriteCloser) (stop func() error) {
	stopping, done := make(chan struct{}), make(chan error)
	go func() {
		follower := &Follower{Path: path}
		defer follower.Close()
		for last := false; ; {
			select {
			case <-stopping:
				last = true
			case <-time.After(FollowInterval):
			}
			if _, err := follower.CatchUp(to); last || err != nil && !errors.Is(err, ErrStartedOver) {
				done <- err
				return
			}
		}
	}()
	return func() error {
		close(stopping)
		return cmp.Or(<-done, to.Close())
	}
}
