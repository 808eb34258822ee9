package stored

import (
	"context"

	"runparity/harness"
	"runparity/history"
)

// Pruned is what was dropped from the history, or would be.
type Pruned struct {
	Dropped     []ListedRun `json:"dropped"`
	Spared      int         `json:"spared"`
	BytesBefore int64       `json:"bytesBefore"`
	BytesAfter  int64       `json:"bytesAfter"`
	DryRun      bool        `json:"dryRun"`
	labelled    bool
}

// Prune drops the oldest runs.
func Prune(ctx context.Context, session *harness.Session, pruning history.Pruning) (*Pruned, error) {
	done, err := history.Prune(session.HistoryPath(), pruning, session.Wait(ctx))
	return &Pruned{
		Dropped: listed(done.Dropped), Spared: done.Spared, BytesBefore: done.BytesBefore, BytesAfter: done.BytesAfter,
		DryRun: pruning.DryRun, labelled: pruning.Labelled,
	}, err
}
