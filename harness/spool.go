package harness

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
)

// maxUnspooled is how much of a run's output may stay in memory when the disk takes no more.
const maxUnspooled = 64 << 20

// spool is the console of one process: a file, and in memory whatever the disk
// refused, so that a full disk does not cost the results of a run under way.
type spool struct {
	lock      sync.Mutex // the calls behind a wrapper write to its console too
	file      *os.File
	written   int64
	refusal   error
	rest      []byte
	unspooled *atomic.Int64 // by all processes of the run
}

func newSpool(folder string, unspooled *atomic.Int64) *spool {
	file, err := os.CreateTemp(folder, "console-*.log")
	return &spool{file: file, refusal: err, unspooled: unspooled}
}

func (s *spool) Write(data []byte) (n int, err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.refusal == nil {
		n, s.refusal = s.file.Write(data)
		s.written += int64(n)
	}
	if s.refusal == nil {
		return n, nil
	}
	if s.unspooled.Add(int64(len(data)-n)) > maxUnspooled {
		return n, fmt.Errorf("the output has no room (free some space, or set TMPDIR to another disk): %w", s.refusal)
	}
	s.rest = append(s.rest, data[n:]...)
	return len(data), nil
}

func (s *spool) Close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// Open reads all that was written.
func (s *spool) Open() (io.ReadCloser, error) {
	if s.written == 0 {
		return io.NopCloser(bytes.NewReader(s.rest)), nil
	}
	file, err := os.Open(s.file.Name())
	if err != nil || s.rest == nil {
		return file, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(file, bytes.NewReader(s.rest)), file}, nil
}
