package target

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"runparity/adapters/sys/disk"
)

// IsBehind reports whether an open stream was redirected from or to the file at path.
func IsBehind(stream *os.File, path string) bool {
	open, err := stream.Stat()
	named, namedErr := os.Stat(path)
	return err == nil && namedErr == nil && open.Mode().IsRegular() && os.SameFile(open, named)
}

// Appends reports whether others write to the file too: the commands of a step share its job summary, and their log.
func (t Target) Appends() bool {
	return disk.Same(t.File, os.Getenv("GITHUB_STEP_SUMMARY")) || IsBehind(os.Stderr, t.File)
}

// Prepare fails on a file that could not be written later, and takes away the report of an earlier call,
// which would pass for this one's if this call came to no report.
func (t Target) Prepare() error {
	info, err := os.Stat(t.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = probeFolder(filepath.Dir(t.File))
	case err != nil:
	case info.IsDir():
		err = fmt.Errorf("%s is a folder: name a file in it", t.File)
	case info.Mode().IsRegular() && holdsDatabase(t.File):
		err = fmt.Errorf("%s=%s would overwrite a database: write to another file", t.Name, t.File)
	case info.Mode().IsRegular():
		err = t.clear(info)
	}
	if err != nil {
		return fmt.Errorf("reporter %s: %w", t.Name, err)
	}
	return nil
}

func (t Target) clear(info fs.FileInfo) error {
	file, err := os.OpenFile(t.File, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || info.Size() == 0 || t.Appends() {
		return err
	}
	// Removal spares a program that is still reading, as in cat FILE | runparity. But a link
	// must stay a link, a private file private, and whoever follows events keeps the file open.
	_, notLink := os.Readlink(t.File)
	isPublic := info.Mode().Perm()&0o004 != 0
	if notLink != nil && isPublic && t.Name != "events" && os.Remove(t.File) == nil {
		return nil
	}
	return os.Truncate(t.File, 0)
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

// holdsDatabase keeps a slip between -r NAME=FILE and --db FILE from costing a history.
func holdsDatabase(path string) bool {
	const magic = "SQLite format 3\x00"
	return disk.Head(path, int64(len(magic))) == magic
}
