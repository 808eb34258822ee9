package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/casefolder"
	"runparity/cmd/runparity/config"
	"runparity/harness"
	"runparity/history"
	"runparity/history/sources"
)

// storeOption says more about a run than its outcome does.
type storeOption func(*history.Meta)

// store puts a run in the history under --label, writes it to --save, and returns its number.
// It ignores its context: an interrupted run is stored too.
func (a *app) store(_ context.Context, cmd *cli.Command, outcome *harness.Outcome, options ...storeOption) (int64, error) {
	id, err := addToHistory(cmd, outcome, options)
	if err != nil {
		err = fmt.Errorf("the run was not stored: %w", err)
	}
	saved := *outcome.Recording
	saved.RunnerVersion = cmp.Or(saved.RunnerVersion, outcome.Report.RunnerVersion)
	return id, errors.Join(err, a.save(cmd.String("save"), &saved))
}

func addToHistory(cmd *cli.Command, outcome *harness.Outcome, options []storeOption) (int64, error) {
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
	meta := history.Meta{Label: cmd.String("label"), Commit: state.Commit, Dirty: state.Dirty, Sources: state.Fingerprint}
	if folder, err := filepath.Rel(root, outcome.Recording.Dir); err == nil {
		meta.Folder = filepath.ToSlash(folder)
	}
	for _, option := range options {
		option(&meta)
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

// checkHistory fails, before anything is run, on a history that could never take a run.
func (a *app) checkHistory(_ context.Context, cmd *cli.Command) error {
	if info, err := os.Stat(cmd.String("save")); err == nil && !info.IsDir() {
		return fmt.Errorf("--save needs a folder, and %s is a file", cmd.String("save"))
	}
	past, err := readHistory(cmd)
	if err == nil {
		past.Close()
	}
	return err
}

func checkLabel(label string) error { return history.CheckLabel(label) }

func projectRoot() (string, error) {
	dir, err := os.Getwd()
	return config.Root(dir), err
}

func historyPath(cmd *cli.Command) (string, error) {
	if path := cmd.String("db"); path != "" {
		return path, nil
	}
	root, err := projectRoot()
	return history.DefaultPath(root), err
}

// readHistory opens the history of --db or of the project, and creates nothing.
func readHistory(cmd *cli.Command) (*history.History, error) {
	path, err := historyPath(cmd)
	if err != nil {
		return nil, err
	}
	return history.OpenToRead(path)
}

// writeHistory is readHistory for a command that adds runs.
func writeHistory(cmd *cli.Command) (*history.History, error) {
	if path := cmd.String("db"); path != "" {
		return history.Open(path)
	}
	root, err := projectRoot()
	if err != nil {
		return nil, err
	}
	return history.OpenDefault(root)
}

// readRun is readHistory with a RUN resolved. The caller closes the history.
func readRun(cmd *cli.Command, reference string) (*history.History, *history.Run, error) {
	past, err := readHistory(cmd)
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
