package reporters

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"runparity/adapters/target"
)

// file is the FILE of -r NAME=FILE, or standard output.
type file struct {
	to       target.Target
	stdout   io.Writer
	opened   io.Writer
	closeOut func() error
}

// newFile fails before the run on a path that could not be written after it, and leaves its content alone.
func newFile(to target.Target, input string) (*file, error) {
	info, err := os.Stat(to.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = probeFolder(filepath.Dir(to.File))
	case err != nil:
	case info.IsDir():
		err = fmt.Errorf("%s is a folder: name a file in it", to.File)
	case info.Mode().IsRegular():
		if read, err := os.Stat(input); err == nil && os.SameFile(info, read) {
			return nil, fmt.Errorf("%s is the input: write to another file", to.File)
		}
		var existing *os.File
		if existing, err = os.OpenFile(to.File, os.O_WRONLY, 0); err == nil {
			err = existing.Close()
		}
	}
	return &file{to: to}, err
}

// probeFolder tries the nearest folder that exists.
func probeFolder(dir string) error {
	probe, err := os.CreateTemp(dir, ".runparity-")
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return probeFolder(filepath.Dir(dir))
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (f *file) Write(data []byte) (n int, err error) {
	if f.opened == nil {
		if f.opened, f.closeOut, err = f.to.Open(f.stdout); err != nil {
			return 0, errors.Unwrap(err) // the set names the reporter
		}
	}
	return f.opened.Write(data)
}

// Close also empties a file that got no output, or an older report would pass for this one.
func (f *file) Close() error {
	if f.opened == nil {
		if _, err := f.Write(nil); f.opened == nil {
			return err
		}
	}
	return f.closeOut()
}

func (f *file) abort() {
	if f.opened != nil {
		_ = f.closeOut()
	}
}
