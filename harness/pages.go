package harness

import (
	"context"
	"fmt"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/sys/git"
	"runparity/adapters/view"
)

// What a saved page asks of the session.

// stamp names no commit where git gives none. A plus marks edits.
func (s *Session) stamp() view.Stamp {
	ask := func(args ...string) string {
		answer, _ := git.Call{Dir: s.Root}.Run(context.Background(), args...)
		return strings.TrimSpace(answer)
	}
	commit := ask("rev-parse", "--short=8", "HEAD")
	if commit != "" && ask("status", "--porcelain", "--untracked-files=no") != "" {
		commit += "+"
	}
	return view.Stamp{Time: s.Started, Commit: commit, Command: s.commandLine()}
}

// withRecording holds the history while the captures of a stored run are used.
func (s *Session) withRecording(run int64, use func(*capture.Recording) error) error {
	past, stored, err := s.ReadRun(fmt.Sprint(run))
	if err != nil {
		return err
	}
	defer past.Close()
	recording, err := past.Recording(stored)
	if err != nil {
		return err
	}
	return use(recording)
}
