// Package history keeps runs in SQLite: their reports, their raw bytes, and an
// index of every test's outcomes.
//
// A run is one transaction. Its report is packed, and kept with its captures in compressed chunks. Questions
// across runs read only the index. A bundle holds the same chunks, and moves runs between histories.
package history

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"runparity/adapters/secret"
)

// History is an open history. It may be used from several goroutines.
type History struct {
	// Secrets are masked in the reports and messages that are loaded. Whoever stored a run may not have known
	// them, and a view that shortens or escapes a text leaves nothing that a later mask would find. It may be nil.
	Secrets *secret.Masker

	db   database
	path string
}

// Open opens a history for writing, and creates it if it is missing.
func Open(path string, wait Wait) (*History, error) {
	h := &History{path: path, db: database{wait: wait}}
	if err := createPrivately(path); err != nil {
		return nil, h.explain(err)
	}
	return h.orClose(h.connect(h.migrate))
}

// DefaultPath is the history of the project at root.
func DefaultPath(root string) string { return filepath.Join(root, ".runparity", "history.db") }

// OpenDefault is Open for the project's own history, in a folder that is
// private to the user and ignores itself in git.
func OpenDefault(root string, wait Wait) (*History, error) {
	path := DefaultPath(root)
	if err := makeOwnFolder(filepath.Dir(path)); err != nil {
		return nil, (&History{path: path}).explain(err)
	}
	return Open(path, wait)
}

func makeOwnFolder(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	// A restored CI cache loses the mode. Some file systems have none, so a failure is no reason to lose a run.
	if info, err := os.Stat(folder); err == nil && info.Mode().Perm()&0o077 != 0 {
		_ = os.Chmod(folder, info.Mode().Perm()&0o700)
	}
	ignore := filepath.Join(folder, ".gitignore")
	if info, err := os.Stat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

// OpenToRead opens a history and creates nothing. A missing one holds no runs.
func OpenToRead(path string, wait Wait) (*History, error) {
	h := &History{path: path, db: database{wait: wait}}
	version := 0
	err := h.connect(func() (err error) {
		if version, err = versionOf(h.db); err != nil {
			return err
		}
		return h.readOnly(version)
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && version == 0 {
		h.Close()
		err = h.start(":memory:", h.migrate)
	}
	return h.orClose(err)
}

// Close ends the use of the history, and of the captures that were loaded from it.
func (h *History) Close() {
	if h.db.DB != nil {
		_ = h.db.Close() // every write was committed, or reported, before
	}
}

func (h *History) orClose(err error) (*History, error) {
	if err != nil {
		h.Close()
		return nil, h.explain(err)
	}
	return h, nil
}

// createPrivately makes the file before SQLite does, which would let everyone read it.
func createPrivately(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// Closing a file drops the process's locks on it, so one that exists is not opened.
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600) // without O_EXCL, to follow a link
	if err != nil {
		return err
	}
	return file.Close()
}

// connect keeps SQLite's rollback journal. With WAL, readers would create files
// and need a writable folder, and a copy of the one file could lack runs.
// Readers also ask for mode=rw, to undo what a killed writer left; SQLite falls back to reading only.
func (h *History) connect(prepare func() error) error {
	info, err := os.Stat(h.path)
	switch _, name := filepath.Split(h.path); {
	case name == "":
		return errFolder
	case err != nil:
		return err
	case info.IsDir():
		return errFolder
	case !info.Mode().IsRegular(), info.Size() == 1: // SQLite would overwrite one byte as if it were none
		return errForeign
	}
	absolute, err := filepath.Abs(h.path)
	if err != nil {
		return err
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: fmt.Sprintf("mode=rw&_txlock=exclusive&_pragma=busy_timeout(%d)", attemptTime.Milliseconds()),
	}
	return h.start(address.String(), prepare)
}

func (h *History) start(address string, prepare func() error) (err error) {
	if h.db.DB, err = sql.Open("sqlite", address); err != nil {
		return err
	}
	h.db.SetMaxOpenConns(1)
	return prepare()
}

// write commits all that change does, or nothing.
func (h *History) write(change func(*writer) error) error {
	tx, err := h.db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	if err := change(&writer{tx: tx, prepared: map[string]*sql.Stmt{}}); err != nil {
		return err
	}
	return tx.Commit()
}

// querier is a database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// writer is a transaction that prepares each statement once.
type writer struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

func (w *writer) statement(query string) (statement *sql.Stmt, err error) {
	statement = w.prepared[query]
	if statement == nil {
		statement, err = w.tx.Prepare(query)
		w.prepared[query] = statement
	}
	return statement, err
}

func (w *writer) Query(query string, args ...any) (*sql.Rows, error) {
	statement, err := w.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.Query(args...)
}

func (w *writer) exec(query string, args ...any) error {
	statement, err := w.statement(query)
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

// eachRow scans every row of a query into the targets, and calls visit after each.
func eachRow(db querier, query string, args, targets []any, visit func()) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return cmp.Or(rows.Close(), fmt.Errorf("%w: %w", errDamaged, err))
		}
		visit()
	}
	return rows.Err()
}

// oneRow scans the row of a query that must have one.
func oneRow(db querier, query string, args []any, targets ...any) error {
	missing := sql.ErrNoRows
	err := eachRow(db, query, args, targets, func() { missing = nil })
	return cmp.Or(err, missing)
}
