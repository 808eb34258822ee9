package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/casefolder"
	"runparity/harness"
	"runparity/history"
	"runparity/history/sources"
)

// store puts a run in the history under --label, writes it to --save, and returns its number.
// meta has what only the caller knows: its group, its shard, and whether it is partial.
func (a *app) store(cmd *cli.Command, outcome *harness.Outcome, meta history.Meta) (int64, error) {
	id, err := addToHistory(cmd, outcome, meta)
	saved := *outcome.Recording
	saved.RunnerVersion = cmp.Or(saved.RunnerVersion, outcome.Report.RunnerVersion)
	return id, errors.Join(err, a.save(cmd.String("save"), &saved))
}

func addToHistory(cmd *cli.Command, outcome *harness.Outcome, meta history.Meta) (id int64, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("the run was not stored: %w", err)
		}
	}()
	root, err := projectRoot()
	if err != nil {
		return 0, err
	}
	past, err := writeHistory(cmd)
	if err != nil {
		return 0, err
	}
	defer past.Close()
	state := sources.Read(root, outputsOf(cmd, past, outcome.Recording))
	meta.Label, meta.Commit, meta.Dirty, meta.Sources = cmd.String("label"), state.Commit, state.Dirty, state.Fingerprint
	if folder, err := filepath.Rel(root, outcome.Recording.Dir); err == nil {
		meta.Folder = filepath.ToSlash(folder)
	}
	return past.Add(meta, outcome.Recording, outcome.Report)
}

// outputsOf tells the files that runparity or its runs wrote from the project's sources.
func outputsOf(cmd *cli.Command, past *history.History, current *capture.Recording) sources.IsOutput {
	database, _ := filepath.Abs(cmd.String("db"))
	writtenByRuns := sources.WrittenByRuns(current.Started, past.EndOfRunBefore)
	return func(path string, modified time.Time) bool {
		return path == database || path == database+"-journal" || filepath.Ext(path) == history.BundleExtension || writtenByRuns(path, modified)
	}
}

func (a *app) save(folder string, recording *capture.Recording) error {
	if folder == "" {
		return nil
	}
	cases := casefolder.Cases("", recording)
	for _, one := range cases {
		if err := one.Write(folder); err != nil {
			return err
		}
	}
	if len(cases) == 1 {
		a.say("saved the capture in %s", cases[0].Folder)
	} else {
		a.say("saved %d captures in %s", len(cases), folder)
	}
	return nil
}

// checkStorage fails, before anything is run, on a history or a --save that could never take a run.
func checkStorage(cmd *cli.Command) error {
	if info, err := os.Stat(cmd.String("save")); err == nil && !info.IsDir() {
		return fmt.Errorf("--save needs a folder, and %s is a file", cmd.String("save"))
	}
	past, err := readHistory(cmd)
	if err == nil {
		past.Close()
	}
	return err
}
