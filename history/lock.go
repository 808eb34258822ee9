package history

import (
	"cmp"
	"database/sql"
	"errors"
	"time"

	codes "modernc.org/sqlite/lib"
)

// attemptTime is how long SQLite itself waits for a lock. It hears no signal meanwhile, so a Wait does the rest.
const attemptTime = 250 * time.Millisecond

// ErrLocked is in the error of an invocation that gave up on a lock.
var ErrLocked = errors.New("another process keeps it locked")

// Wait is called when another process holds the lock. It calls try until that
// returns true, or gives up with an error. A nil Wait gives up at once.
type Wait func(try func() bool) error

// Briefly is a Wait that outlasts the storing of an ordinary run, and no more.
func Briefly(try func() bool) error {
	for range 3 {
		if try() {
			return nil
		}
	}
	return ErrLocked
}

// database is a connection whose statements wait for their lock.
type database struct {
	*sql.DB
	wait Wait
}

func waiting[T any](wait Wait, attempt func() (T, error)) (value T, err error) {
	try := func() bool {
		value, err = attempt()
		return codeOf(err) != codes.SQLITE_BUSY
	}
	if try() {
		return value, err
	} else if wait == nil {
		return value, ErrLocked
	}
	gaveUp := wait(try)
	return value, cmp.Or(gaveUp, err)
}

func (d database) Query(query string, args ...any) (*sql.Rows, error) {
	return waiting(d.wait, func() (*sql.Rows, error) { return d.DB.Query(query, args...) })
}

func (d database) Exec(query string, args ...any) (sql.Result, error) {
	return waiting(d.wait, func() (sql.Result, error) { return d.DB.Exec(query, args...) })
}

// Begin takes the exclusive lock at once, so that nothing in the transaction has to wait.
func (d database) Begin() (*sql.Tx, error) { return waiting(d.wait, d.DB.Begin) }
