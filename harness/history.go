package harness

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"runparity/adapters/sys/shell"
	"runparity/history"
)

const (
	// lockWait is how long a process waits for others, any of which may be storing gigabytes.
	lockWait = 5 * time.Minute
	// lockPause lets readers in between two attempts.
	lockPause = 100 * time.Millisecond
)

// HistoryPath returns the file of the session's history, which may not be there yet.
func (s *Session) HistoryPath() string { return cmp.Or(s.Database, history.DefaultPath(s.Root)) }

// ReadHistory opens the history, and creates nothing.
func (s *Session) ReadHistory() (*history.History, error) {
	past, err := history.OpenToRead(s.HistoryPath(), s.Wait(context.Background()))
	if err == nil {
		past.Secrets = s.Secrets
	}
	return past, err
}

// WriteHistory opens the history for adding runs.
func (s *Session) WriteHistory(wait history.Wait) (*history.History, error) {
	if s.Database != "" {
		return history.Open(s.Database, wait)
	}
	return history.OpenDefault(s.Root, wait)
}

// ReadRun is ReadHistory with a run's number, last, last~N or a label resolved. The caller closes the history.
func (s *Session) ReadRun(reference string) (*history.History, *history.Run, error) {
	past, err := s.ReadHistory()
	if err != nil {
		return nil, nil, err
	}
	run, err := past.Resolve(reference)
	if err != nil {
		past.Close()
		return nil, nil, err
	}
	return past, run, nil
}

// Wait returns a wait for the history's lock that says that it waits, and ends with the context.
func (s *Session) Wait(ctx context.Context) history.Wait {
	return func(try func() bool) error {
		if history.Briefly(try) == nil {
			return nil
		}
		if ctx.Err() == nil {
			s.Say("waiting for the history, which another process keeps locked; Ctrl-C gives up")
		}
		deadline := time.After(lockWait)
		for {
			select {
			case <-ctx.Done():
				return fmt.Errorf("%w, and the wait was interrupted", history.ErrLocked)
			case <-deadline:
				return fmt.Errorf("%w after %v: end it, or name another file with --db", history.ErrLocked, lockWait)
			case <-time.After(lockPause):
				if try() {
					return nil
				}
			}
		}
	}
}

// OwnCommand returns a command of runparity to copy, for the session's history.
func (s *Session) OwnCommand(words ...string) string {
	if s.Database != "" {
		words = append(words, "--db", s.Database)
	}
	return shell.Join(append([]string{OwnName()}, words...))
}

// HistoryCommand is OwnCommand for `runparity history`.
func (s *Session) HistoryCommand(words ...string) string {
	return s.OwnCommand(append([]string{"history"}, words...)...)
}

// OwnName is how the user can start runparity from any folder.
var OwnName = sync.OnceValue(func() string {
	if _, err := exec.LookPath("runparity"); err == nil {
		return "runparity"
	}
	if filepath.Base(os.Args[0]) == os.Args[0] {
		return os.Args[0] // it is on PATH under another name
	}
	path, _ := filepath.Abs(os.Args[0])
	return path
})
