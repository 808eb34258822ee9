package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/harness"
	"runparity/history"
	"runparity/history/sources"
	"runparity/parity/cases"
)

// store puts a run in the history under --label, writes it to --save, and returns its number.
// meta has what only the caller knows: its group, its shard, and whether it is partial.
func (a *app) store(cmd *cli.Command, outcome *harness.Outcome, meta history.Meta) (int64, error) {
	id, err := a.addToHistory(cmd, outcome, meta)
	saved := *outcome.Recording
	saved.RunnerVersion = cmp.Or(saved.RunnerVersion, outcome.Report.RunnerVersion)
	return id, errors.Join(err, a.save(cmd.String("save"), &saved))
}

// postponedRun found the history locked. It is stored once the command has printed its results.
type postponedRun struct {
	history.Pending
	outcome *harness.Outcome
}

// addToHistory never waits long: a run that would have to is postponed, and has the number 0.
func (a *app) addToHistory(cmd *cli.Command, outcome *harness.Outcome, meta history.Meta) (id int64, err error) {
	root, err := projectRoot()
	if err != nil {
		return 0, notStored(1, err)
	}
	// Behind a postponed run the history is only read, so that the numbers keep their order.
	open, wait := writeHistory, history.Wait(history.Briefly)
	if len(a.postponed) > 0 {
		open, wait = readHistoryWith, nil
	}
	past, err := open(cmd, wait)
	if err == nil {
		defer past.Close()
	} else if !errors.Is(err, history.ErrLocked) {
		return 0, notStored(1, err)
	}
	state := sources.Read(root, a.outputsOf(cmd, past, outcome.Recording))
	meta.Commit, meta.Dirty, meta.Sources, meta.Edits = state.Commit, state.Dirty, state.Fingerprint, state.Edits
	meta.Label, meta.Night = cmd.String("label"), history.NightOf(os.Getenv)
	if folder, err := filepath.Rel(root, outcome.Recording.Dir); err == nil {
		meta.Folder = filepath.ToSlash(folder)
	}
	if past != nil && len(a.postponed) == 0 {
		id, err = past.Add(meta, outcome.Recording, outcome.Report)
	}
	if len(a.postponed) > 0 || errors.Is(err, history.ErrLocked) {
		outcome.Hold()
		pending := history.Postpone(meta, outcome.Recording, outcome.Report)
		a.postponed = append(a.postponed, postponedRun{pending, outcome})
		return 0, nil
	}
	return id, notStored(1, err)
}

// storePostponed waits for the history, unless the command was interrupted already.
func (a *app) storePostponed(ctx context.Context, cmd *cli.Command) error {
	runs := a.postponed
	if len(runs) == 0 {
		return nil
	}
	for _, run := range runs {
		defer run.outcome.Close()
	}
	past, err := writeHistory(cmd, waitAloud(ctx, a.stderr))
	if err != nil {
		return notStored(len(runs), err)
	}
	defer past.Close()
	for i, run := range runs {
		id, err := past.AddPending(run.Pending)
		if err != nil {
			return notStored(len(runs)-i, err)
		}
		a.say("stored as run %d", id)
	}
	return nil
}

func notStored(runs int, err error) error {
	switch {
	case err == nil:
		return nil
	case runs == 1:
		return fmt.Errorf("the run was not stored: %w", err)
	default:
		return fmt.Errorf("%d runs were not stored: %w", runs, err)
	}
}

// outputsOf tells the files that runparity or its runs wrote from the project's sources. While the
// history is locked, and past may be nil, what earlier calls wrote counts as sources: that invents no flake.
func (a *app) outputsOf(cmd *cli.Command, past *history.History, current *capture.Recording) sources.IsOutput {
	var unreadable error
	writtenByRuns := sources.WrittenByRuns(current.Started, func(moment time.Time) (end time.Time, err error) {
		for _, run := range slices.Backward(a.postponed) {
			if earlier := run.outcome.Recording; !earlier.Started.After(moment) {
				return earlier.Started.Add(earlier.Duration), nil
			}
		}
		if past != nil && unreadable == nil {
			end, unreadable = past.EndOfRunBefore(moment)
		}
		return end, unreadable
	})
	database, _ := filepath.Abs(cmd.String("db"))
	return func(path string, modified time.Time) bool {
		isHistory := path == database || path == database+"-journal" || filepath.Ext(path) == history.BundleExtension
		return isHistory || writtenByRuns(path, modified)
	}
}

func (a *app) save(folder string, recording *capture.Recording) error {
	if folder == "" {
		return nil
	}
	saved := cases.Of("", recording)
	for _, one := range saved {
		// A stored run may be from a call that did not know these secrets.
		if err := one.Mask(a.secrets); err != nil {
			return err
		}
		if err := one.Write(folder); err != nil {
			return err
		}
	}
	if len(saved) == 1 {
		a.say("saved the capture in %s", saved[0].Folder)
	} else {
		a.say("saved %d captures in %s", len(saved), folder)
	}
	return nil
}

// checkStorage fails, before anything is run, on a history or a --save that could never take a run.
func checkStorage(cmd *cli.Command) error {
	if info, err := os.Stat(cmd.String("save")); err == nil && !info.IsDir() {
		return fmt.Errorf("--save needs a folder, and %s is a file", cmd.String("save"))
	}
	past, err := readHistoryWith(cmd, nil)
	if err == nil {
		past.Close()
	} else if errors.Is(err, history.ErrLocked) {
		return nil // it is in use, and may well be free after the run
	}
	return err
}
