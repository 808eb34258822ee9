package stored

import (
	"fmt"
	"strings"

	"runparity/adapters/secret"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view"
	"runparity/history"
)

// StampOf says on a page when, at which commit and by which command a run was made.
func StampOf(run *history.Run, secrets *secret.Masker) view.Stamp {
	return view.Stamp{
		Time: run.Started, Commit: ShortCommit(run.Commit, run.Dirty), Command: shell.Join(secrets.Command(run.Command)),
	}
}

// MomentOf is a run on the axis of a picture.
func MomentOf(run *history.Run) view.Moment {
	return view.Moment{Time: run.Started, Commit: ShortCommit(run.Commit, run.Dirty), Link: view.RunAddress(run.ID)}
}

// Title names a run, as in "run 7 (single/pty nightly)".
func Title(run *history.Run) string {
	about := strings.TrimSpace(placeOf(run.Cell, run.Meta) + " " + run.Label)
	return strings.TrimSuffix(fmt.Sprintf("run %d (%s)", run.ID, about), " ()")
}
