package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/view/progress"
	"runparity/history"
	"runparity/history/ongoing"
	"runparity/history/sources"
)

// CheckStorage fails, before anything is run, on a history or a Saver that could never take a run.
func (s *Session) CheckStorage() error {
	if s.Saver != nil {
		if err := s.Saver.Check(); err != nil {
			return err
		}
	}
	past, err := history.OpenToRead(s.HistoryPath(), nil)
	if err == nil {
		past.Close()
	} else if errors.Is(err, history.ErrLocked) {
		return nil // it is in use, and may well be free after the run
	}
	return err
}

// store keeps its first error for Close, so that the results are still shown.
func (s *Session) store(execution *Execution, bar *progress.Bar) {
	s.storing.Lock()
	defer s.storing.Unlock()
	err := notStored(1, s.addToHistory(execution, bar))
	if s.Saver != nil {
		saved := *execution.Recording
		saved.RunnerVersion = cmp.Or(saved.RunnerVersion, execution.Report.RunnerVersion)
		err = errors.Join(err, s.Saver.Save(&saved))
	}
	s.storeErr = cmp.Or(s.storeErr, err)
}

// postponedRun found the history locked. Close stores it, once the results are printed.
type postponedRun struct {
	history.Pending
	execution *Execution
	bar       *progress.Bar
}

// addToHistory never waits long: a run that would have to is postponed.
func (s *Session) addToHistory(execution *Execution, bar *progress.Bar) (err error) {
	var past *history.History
	// Behind a postponed run the history is only read, so that the numbers keep their order.
	postpone := len(s.postponed) > 0
	if postpone {
		past, err = history.OpenToRead(s.HistoryPath(), nil)
	} else {
		past, err = s.WriteHistory(history.Briefly)
	}
	if err == nil {
		defer past.Close()
	} else if !errors.Is(err, history.ErrLocked) {
		return err
	}
	meta := s.metaOf(execution, past)
	if past != nil && !postpone {
		execution.ID, err = past.Add(meta, execution.Recording, execution.Report)
	}
	if !postpone && !errors.Is(err, history.ErrLocked) {
		return err
	}
	execution.holds++
	pending := history.Postpone(meta, execution.Recording, execution.Report)
	s.postponed = append(s.postponed, postponedRun{pending, execution, bar})
	return nil
}

func (s *Session) metaOf(execution *Execution, past *history.History) history.Meta {
	s.group = cmp.Or(s.group, history.NewGroup())
	state := sources.Read(s.Root, s.outputsOf(past, execution.Recording))
	meta := history.Meta{
		Label: s.Label, Group: s.group, Shard: execution.Shard, Partial: execution.Partial, Night: history.NightOf(os.Getenv),
		Commit: state.Commit, Dirty: state.Dirty, Sources: state.Fingerprint, Edits: state.Edits,
	}
	if folder, err := filepath.Rel(s.Root, execution.Recording.Dir); err == nil {
		meta.Folder = filepath.ToSlash(folder)
	}
	return meta
}

// outputsOf tells the files that runparity or its runs wrote from the project's sources. While the
// history is locked, and past may be nil, what earlier calls wrote counts as sources: that invents no flake.
func (s *Session) outputsOf(past *history.History, current *capture.Recording) sources.IsOutput {
	var unreadable error
	writtenByRuns := sources.WrittenByRuns(current.Started, func(moment time.Time) (end time.Time, err error) {
		for _, run := range slices.Backward(s.postponed) {
			if earlier := run.execution.Recording; !earlier.Started.After(moment) {
				return earlier.Started.Add(earlier.Duration), nil
			}
		}
		if past != nil && unreadable == nil {
			end, unreadable = past.EndOfRunBefore(moment)
		}
		return end, unreadable
	})
	database, _ := filepath.Abs(s.HistoryPath())
	return func(path string, modified time.Time) bool {
		isHistory := path == database || path == database+"-journal" || filepath.Ext(path) == history.BundleExtension
		return isHistory || ongoing.Owns(path) || writtenByRuns(path, modified)
	}
}

// Close stores the runs that had to wait for the history, unless ctx has ended. It fails if any run was not stored.
func (s *Session) Close(ctx context.Context) error {
	err := errors.Join(s.storeErr, s.storePostponed(ctx))
	if s.publisher != nil {
		s.publisher.End(err)
		s.publisher = nil
	}
	return err
}

func (s *Session) storePostponed(ctx context.Context) error {
	if len(s.postponed) == 0 {
		return nil
	}
	for _, run := range s.postponed {
		defer run.execution.Close()
	}
	past, err := s.WriteHistory(s.Wait(ctx))
	if err != nil {
		return notStored(len(s.postponed), err)
	}
	defer past.Close()
	for i, run := range s.postponed {
		id, err := past.AddPending(run.Pending)
		if err != nil {
			return notStored(len(s.postponed)-i, err)
		}
		run.bar.StoredAs(id)
		s.Say("stored as run %d", id)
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
