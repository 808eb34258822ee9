// Package atomicfile writes files that a reader sees whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"runparity/adapters/sys/cleanup"
)

// Write replaces the file at path with what produce writes, or leaves it as it was.
func Write(path string, mode fs.FileMode, produce func(io.Writer) error) error {
	// Unlike os.CreateTemp, this lets the umask decide who may read the file.
	draft, err := cleanup.NewFile(filepath.Join(filepath.Dir(path), ".runparity-"+rand.Text()), mode)
	if err != nil {
		return err
	}
	defer draft.Discard()
	buffered := bufio.NewWriter(draft)
	if err := cmp.Or(produce(buffered), buffered.Flush(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
