package web

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"runparity/adapters/view"
	"runparity/adapters/view/progress"
	"runparity/parity/parse"
)

// followedID is no group's, since those are in capitals.
const followedID = "followed"

// followedFile is a file of check-events that another producer writes.
type followedFile struct {
	path  string
	board atomic.Pointer[progress.Board] // of what it holds now
}

// follow reads the file of the options, if they have one, until ctx ends.
func (s *site) follow(ctx context.Context) error {
	if s.Follow == "" {
		return nil
	}
	if info, err := os.Stat(s.Follow); s.Follow == "-" || err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--follow needs a file, which may be missing at first, and %s is none", s.Follow)
	}
	s.followed = &followedFile{path: s.Follow}
	go parse.Watch(ctx, s.Follow, s.session.Secrets, s.followed.board.Store)
	return nil
}

// shown cannot tell a producer that died from one that is slow, and says how long it has been silent.
func (f *followedFile) shown() watched {
	shown := watched{title: f.path, address: callAddress(followedID), until: time.Now()}
	if board := f.board.Load(); board != nil {
		shown.Snapshot = board.Snapshot()
	}
	shown.aside = "the file is not there"
	if info, err := os.Stat(f.path); err == nil {
		shown.aside = "last written " + info.ModTime().Local().Format(time.DateTime)
		if shown.Verdict == "" {
			shown.aside = "last written " + between(info.ModTime(), shown.until) + " ago"
		}
	}
	switch {
	case shown.Verdict != "":
		shown.state, shown.stopped = view.Toned(shown.Verdict), true
	case len(shown.Rows) == 0:
		shown.state = view.Faint.Of("waiting for events")
	default:
		shown.state = view.Busy.Of("unfinished")
	}
	return shown
}
