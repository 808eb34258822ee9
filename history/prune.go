package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Pruning says which runs may go. The oldest go first, each with all the runs of its night.
type Pruning struct {
	Before    time.Time // all that started earlier; zero for none
	MaxBytes  int64     // and more, until the history is no larger; 0 for any size
	Labelled  bool      // also runs with a label, except the label's Baseline
	Baselines bool      // and those too
	DryRun    bool
}

// Pruned is what Prune did, or would do.
type Pruned struct {
	Dropped                 []*Run
	Spared                  int // labelled runs that would otherwise have gone
	BytesBefore, BytesAfter int64
}

var errDryRun = errors.New("dry run")

// Prune drops runs from the history at path, if there is one, and gives their space back to the disk.
func Prune(path string, pruning Pruning, wait Wait) (pruned Pruned, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return pruned, nil
	}
	h, err := Open(path, wait)
	if err != nil {
		return pruned, err
	}
	defer h.Close()
	err = h.write(func(w *writer) (err error) {
		if pruned, err = w.prune(pruning); err == nil && pruning.DryRun {
			return errDryRun
		}
		return err
	})
	if errors.Is(err, errDryRun) {
		return pruned, nil
	} else if err != nil || pruned.BytesAfter == pruned.BytesBefore && len(pruned.Dropped) == 0 {
		return pruned, h.explain(err)
	}
	if _, err := h.db.Exec("VACUUM"); err != nil {
		return pruned, fmt.Errorf("the runs are dropped, but the file could not shrink: %w", h.explain(err))
	}
	pruned.BytesAfter, _, err = sizeOf(h.db)
	return pruned, h.explain(err)
}

// sizeOf returns the bytes of the file, and of its pages in use.
func sizeOf(db querier) (total, used int64, err error) {
	err = oneRow(db, `SELECT page_count * page_size, (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_page_size, pragma_freelist_count`, nil, &total, &used)
	return total, used, err
}

func (w *writer) prune(pruning Pruning) (pruned Pruned, err error) {
	runs, err := selectRuns(w.tx, newestFirst)
	if err != nil {
		return pruned, err
	}
	if pruned.BytesBefore, pruned.BytesAfter, err = sizeOf(w.tx); err != nil {
		return pruned, err
	}
	merged, err := mergedRuns(w.tx)
	if err != nil {
		return pruned, err
	}
	protected := pruning.protected(runs, merged)
	// A night goes whole or stays whole: what is left of one could agree where the whole did not.
	for _, runs := range nightsOf(runs, merged) {
		tooLarge := pruning.MaxBytes > 0 && pruned.BytesAfter > pruning.MaxBytes
		if !tooLarge && !runs.newest().Started.Before(pruning.Before) {
			break
		} else if slices.ContainsFunc(runs, func(run *Run) bool { return protected[run] }) {
			pruned.Spared += len(runs)
			continue
		}
		for _, run := range runs {
			if pruned.BytesAfter, err = w.drop(run); err != nil {
				return pruned, err
			}
		}
		pruned.Dropped = append(pruned.Dropped, runs...)
	}
	if len(pruned.Dropped) > 0 {
		err = w.dropUnusedTests()
	}
	return pruned, err
}

// protected takes runs with the newest first.
func (p Pruning) protected(runs []*Run, merged map[string]bool) map[*Run]bool {
	protected := map[*Run]bool{}
	if p.Baselines {
		return protected
	}
	if p.Labelled {
		noBaseline := func(run *Run) bool { return run.Partial || merged[run.UID] }
		runs = firstOfEachJob(slices.DeleteFunc(slices.Clone(runs), noBaseline))
	}
	for _, run := range runs {
		protected[run] = run.Label != ""
	}
	return protected
}

// drop returns the bytes that are in use afterwards.
func (w *writer) drop(run *Run) (int64, error) {
	for _, rows := range []string{
		"runs WHERE id", "merged_shards WHERE run", "captures WHERE run",
		"chunks WHERE run", "outcomes WHERE run", "messages WHERE run",
	} {
		if err := w.exec("DELETE FROM "+rows+" = ?", run.ID); err != nil {
			return 0, err
		}
	}
	_, used, err := sizeOf(w.tx)
	return used, err
}

func (w *writer) dropUnusedTests() error {
	seen := paged[bool]{}
	used := []int64{}
	err := eachPage(w.tx, func(number int64, letters string) {
		page := seen.page(number)
		for place := range len(letters) {
			if letters[place] != absent && !page[place] {
				page[place], used = true, append(used, number*pageSize+int64(place))
			}
		}
	})
	if err != nil {
		return err
	}
	return w.exec("DELETE FROM tests WHERE id NOT IN (SELECT value FROM json_each(?))", inJSON(&used))
}
