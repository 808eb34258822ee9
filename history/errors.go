package history

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const useAnother = "name another file with --db"

var (
	errDamaged = errors.New("it is damaged")
	errForeign = errors.New("it is damaged or is no runparity history, and was left as it is: " +
		"move it away, or " + useAnother)
	errFolder = errors.New("it is a folder: name a file in it with --db")
)

// codeOf returns SQLite's code for an error, without the extended part, or 0.
func codeOf(err error) int {
	if failure := new(sqlite.Error); errors.As(err, &failure) {
		return failure.Code() & 0xff
	}
	return 0
}

// explain turns an error into one line that names the file and says what to do.
func (h *History) explain(err error) error {
	if err == nil {
		return nil
	}
	code := codeOf(err)
	switch {
	case code == codes.SQLITE_NOTADB:
		err = errForeign
	case code == codes.SQLITE_CORRUPT, errors.Is(err, errDamaged):
		err = fmt.Errorf("%w, and was left as it is: move it away, or %s", errDamaged, useAnother)
	case code == codes.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		err = errors.New("the disk is full: free some space, or " + useAnother)
	case code == codes.SQLITE_IOERR:
		err = fmt.Errorf("%w: see whether the disk is full or failing, or %s", err, useAnother)
	case code == codes.SQLITE_READONLY, code == codes.SQLITE_CANTOPEN,
		errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		err = errors.New("it or its folder is read-only, or another user's: change the permissions, or " + useAnother)
	}
	return fmt.Errorf("history %s: %w", h.path, err)
}
