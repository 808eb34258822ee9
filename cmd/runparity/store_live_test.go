//go:build unix

package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"runparity/fixtures/live"
	"runparity/parity/cases"
)

func TestARunIsStoredPrivatelyAndSaved(t *testing.T) {
	dir := live.Folder(t, map[string]string{"red.tap": redTAP})
	call := program(dir, "run", "--label", "first", "--save", "cases", "--", "cat", "red.tap")
	call.Env = append(os.Environ(), "CI=true", "API_TOKEN=hunter2")
	finish(t, call).exits(1).says("saved the capture")
	run := storedRuns(t, dir)[0]
	if run.Label != "first" || run.CellName != "pipe" || run.Counts.Failed != 1 {
		t.Errorf("stored %+v", run)
	}
	if run.Env["CI"] != "true" || run.Env["API_TOKEN"] != "" {
		t.Errorf("stored the environment %v", run.Env)
	}
	for name, want := range map[string]fs.FileMode{".runparity": 0o700, ".runparity/history.db": 0o600} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
	saved, err := cases.Find(filepath.Join(dir, "cases"))
	if err != nil || len(saved) != 1 || saved[0].Expect.Counts["failed"] != 1 {
		t.Errorf("saved %+v (%v)", saved, err)
	}
}

func TestAChosenFolderIsLeftAsItIs(t *testing.T) {
	dir := live.Folder(t, map[string]string{"green.tap": greenTAP, "mine/notes": ""})
	before, _ := os.Stat(filepath.Join(dir, "mine"))
	invoke(t, dir, "run", "--db", "mine/runs.db", "--", "cat", "green.tap").exits(0)
	after, _ := os.Stat(filepath.Join(dir, "mine"))
	if entries, _ := os.ReadDir(filepath.Join(dir, "mine")); len(entries) != 2 || after.Mode() != before.Mode() {
		t.Errorf("the folder holds %v, with the mode %v", entries, after.Mode())
	}
}

func TestOnlyEditsChangeTheSources(t *testing.T) {
	// The suite leaves a new file behind each time, and passes every other time.
	const suite = `#!/bin/sh
sleep 0.02; touch left.$$
if rm flip 2>/dev/null; then cat red.tap; else touch flip; cat green.tap; fi
`
	dir := repositoryWith(t, tree{"green.tap": greenTAP, "red.tap": redTAP, "suite": suite})
	invoke(t, dir, "run", "-r", "junit=one.xml", "--save", "cases", "--", "./suite").exits(0)
	invoke(t, dir, "run", "--", "./suite").exits(1)
	live.WriteAll(t, dir, map[string]string{"green.tap": greenTAP + "# edited\n"})
	invoke(t, dir, "run", "--", "./suite").exits(0)
	runs := storedRuns(t, dir)
	edited, second, first := runs[0], runs[1], runs[2]
	clean := first.Commit != "" && !first.Dirty && !second.Dirty
	editSeen := edited.Dirty && edited.Sources != first.Sources
	if !clean || second.Sources != first.Sources || !editSeen {
		t.Errorf("stored %+v", runs)
	}
	invoke(t, dir, "history", "test", "rounds").exits(0).prints("flaky")
	if status := inShell(t, dir, "git status --short").exits(0).stdout; strings.Contains(status, ".runparity") {
		t.Errorf("git shows %s", status)
	}
}

func TestSixteenProcessesStartOneHistory(t *testing.T) {
	dir := live.Folder(t, map[string]string{"green.tap": greenTAP})
	var calls errgroup.Group
	for range 16 {
		calls.Go(program(dir, "run", "--", "cat", "green.tap").Run)
	}
	if err := calls.Wait(); err != nil {
		t.Error(err)
	}
	if runs := storedRuns(t, dir, "--verdict", "passed"); len(runs) != 16 {
		t.Errorf("%d runs are stored", len(runs))
	}
}

func TestKillingAWriterLosesNoEarlierRun(t *testing.T) {
	dir := live.Folder(t, map[string]string{"green.tap": greenTAP})
	invoke(t, dir, "run", "--", "cat", "green.tap").exits(0)
	writer := program(dir, "run", "--format", "tap", "--", "sh", "-c", "head -c 40000000 /dev/urandom | base64")
	writer.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	if err := writer.Start(); err != nil {
		t.Fatal(err)
	}
	// The file grows once the open transaction has outgrown SQLite's cache.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if info, err := os.Stat(filepath.Join(dir, ".runparity", "history.db")); err == nil && info.Size() > 1<<20 {
			break
		}
	}
	_ = writer.Process.Kill()
	_ = writer.Wait()
	if runs := storedRuns(t, dir, "--verdict", "passed"); len(runs) != 1 {
		t.Fatalf("the passed runs are %+v", runs)
	}
	invoke(t, dir, "history", "raw", "1").exits(0).prints(greenTAP)
	invoke(t, dir, "run", "--", "cat", "green.tap").exits(0)
	invoke(t, dir, "history", "export", "all.bundle").exits(0)
}

func TestResultsArePrintedWhenTheyCannotBeStored(t *testing.T) {
	dir := live.Folder(t, map[string]string{"green.tap": greenTAP})
	const noRoom = "trap '' XFSZ; ulimit -f 16; exec runparity run -- "
	t.Run("no room", func(t *testing.T) {
		inShell(t, dir, noRoom+"cat green.tap").exits(2).prints("2 passed").says("the run was not stored", "disk is full")
		invoke(t, dir, "run", "--", "cat", "green.tap").exits(0)
	})
	t.Run("no room for the output either", func(t *testing.T) {
		inShell(t, dir, noRoom+"sh -c 'yes | head -n 50000; cat green.tap'").exits(2).
			prints("2 passed").says("the run was not stored")
	})
	t.Run("a file in the folder's place", func(t *testing.T) {
		invoke(t, dir, "run", "--db", "green.tap/history.db", "--", "cat", "green.tap").exits(2).
			prints("2 passed").says("the run was not stored")
	})
	t.Run("a read-only folder", func(t *testing.T) {
		dir, unprivileged := lockedFolder(t)
		call := func(line string) invocation { return finish(t, unprivileged(strings.Fields(line)...)) }
		call("run -- cat green.tap").exits(2).prints("2 passed").says("the run was not stored", "read-only")
		call("run --db old.db -- cat green.tap").exits(2).prints("2 passed").says("read-only")
		call("check").exits(2).prints("2 passed").says("files were not written", "the run was not stored")
		call("matrix -- cat green.tap").exits(2).prints("2 passed  2 passed").says("the run was not stored")
		call("history --db old.db show last").exits(0).prints("2 passed")
		if runs := storedRuns(t, dir, "--db", "old.db"); len(runs) != 1 {
			t.Errorf("%d runs are stored", len(runs))
		}
	})
}

// lockedFolder returns a read-only folder with green.tap and old.db, and a way to start
// runparity there. Root may write anywhere, so it starts a copy of the program as nobody.
func lockedFolder(t *testing.T) (string, func(args ...string) *exec.Cmd) {
	const nobody = 65534
	self, err := os.ReadFile(program("").Path)
	if err != nil {
		t.Fatal(err)
	}
	// TMPDIR and the folders of t.TempDir may be private.
	dir, err := os.MkdirTemp("/tmp", "runparity-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(os.Chmod(dir, 0o700), os.RemoveAll(dir)) })
	live.WriteAll(t, dir, map[string]string{"green.tap": greenTAP, "runparity": string(self), "runparity.toml": "",
		"forge-ci.toml": "[test]\ncommand = 'cat green.tap'\n"})
	invoke(t, dir, "run", "--db", "old.db", "--", "cat", "green.tap").exits(0)
	for _, name := range []string{"green.tap", "runparity", "runparity.toml", "forge-ci.toml", "old.db", "."} {
		if err := os.Chmod(filepath.Join(dir, name), 0o555); err != nil {
			t.Fatal(err)
		}
	}
	return dir, func(args ...string) *exec.Cmd {
		call := program(dir, args...)
		if os.Geteuid() == 0 {
			call.Path, call.Env = filepath.Join(dir, "runparity"), append(os.Environ(), "TMPDIR=/tmp")
			call.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return call
	}
}
