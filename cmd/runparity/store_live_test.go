//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"runparity/adapters/casefolder"
	"runparity/fixtures/live"
)

func TestARunIsStoredPrivatelyAndSaved(t *testing.T) {
	dir := folder(t, map[string]string{"red.tap": redTAP})
	call := program(dir, "run", "--label", "first", "--save", "cases", "--", "cat", "red.tap")
	call.Env = append(os.Environ(), "CI=true", "API_TOKEN=hunter2")
	finish(t, call).exits(1).says("saved the capture")
	run := storedRuns(t, dir)[0]
	if run.Label != "first" || run.CellName != "pipe" || run.Env["CI"] != "true" || run.Env["API_TOKEN"] != "" || run.Counts.Failed != 1 {
		t.Errorf("stored %+v", run)
	}
	for name, want := range map[string]fs.FileMode{".runparity": 0o700, ".runparity/history.db": 0o600} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
	if cases, err := casefolder.Find(filepath.Join(dir, "cases")); err != nil || len(cases) != 1 || cases[0].Expect.Counts["failed"] != 1 {
		t.Errorf("saved %+v (%v)", cases, err)
	}
}

func TestAChosenFolderIsLeftAsItIs(t *testing.T) {
	dir := folder(t, map[string]string{"green.tap": greenTAP, "mine/notes": ""})
	before, _ := os.Stat(filepath.Join(dir, "mine"))
	invoke(t, dir, "run", "--db", "mine/runs.db", "--", "cat", "green.tap").exits(0)
	after, _ := os.Stat(filepath.Join(dir, "mine"))
	if entries, _ := os.ReadDir(filepath.Join(dir, "mine")); len(entries) != 2 || after.Mode() != before.Mode() {
		t.Errorf("the folder holds %v, with the mode %v", entries, after.Mode())
	}
}

func TestOnlyEditsChangeTheSources(t *testing.T) {
	live.Need(t, "git")
	// The suite leaves a new file behind each time, and passes every other time.
	dir := folder(t, map[string]string{
		"green.tap": greenTAP, "red.tap": redTAP,
		"suite": "#!/bin/sh\nsleep 0.02; touch left.$$; if rm flip 2>/dev/null; then cat red.tap; else touch flip; cat green.tap; fi\n",
	})
	for _, args := range []string{"init -q", "add .", "-c user.name=dev -c user.email=dev@example.com commit -qm start"} {
		if output, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
	invoke(t, dir, "run", "-r", "junit=one.xml", "--save", "cases", "--", "./suite").exits(0)
	invoke(t, dir, "run", "--", "./suite").exits(1)
	writeFiles(t, dir, map[string]string{"green.tap": greenTAP + "# edited\n"})
	invoke(t, dir, "run", "--", "./suite").exits(0)
	runs := storedRuns(t, dir)
	edited, second, first := runs[0], runs[1], runs[2]
	if first.Commit == "" || first.Dirty || second.Dirty || second.Sources != first.Sources || !edited.Dirty || edited.Sources == first.Sources {
		t.Errorf("stored %+v", runs)
	}
	invoke(t, dir, "history", "test", "rounds").exits(0).prints("flaky")
	if status, err := exec.Command("git", "-C", dir, "status", "--short").Output(); err != nil || strings.Contains(string(status), ".runparity") {
		t.Errorf("git shows %s (%v)", status, err)
	}
}

func TestSixteenProcessesStartOneHistory(t *testing.T) {
	dir := folder(t, map[string]string{"green.tap": greenTAP})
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
	dir := folder(t, map[string]string{"green.tap": greenTAP})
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

func TestADamagedHistoryStopsARunBeforeItStarts(t *testing.T) {
	dir := folder(t, map[string]string{".runparity/history.db": "not a database"})
	invoke(t, dir, "run", "--", "touch", "ran").exits(2).says("history.db", "damaged", "--db")
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("the command ran")
	}
}

func TestResultsArePrintedWhenTheyCannotBeStored(t *testing.T) {
	dir := folder(t, map[string]string{"green.tap": greenTAP})
	t.Run("no room", func(t *testing.T) {
		call := exec.Command("sh", "-c", "trap '' XFSZ; ulimit -f 16; exec runparity run -- cat green.tap")
		call.Dir = dir
		finish(t, call).exits(2).prints("2 passed").says("the run was not stored", "disk is full")
		invoke(t, dir, "run", "--", "cat", "green.tap").exits(0)
	})
	t.Run("a file in the folder's place", func(t *testing.T) {
		invoke(t, dir, "run", "--db", "green.tap/history.db", "--", "cat", "green.tap").exits(2).prints("2 passed").says("the run was not stored")
	})
	t.Run("a read-only folder", func(t *testing.T) {
		if os.Geteuid() == 0 {
			t.Skip("no folder is read-only to root")
		}
		if err := os.Mkdir(filepath.Join(dir, "locked"), 0o500); err != nil {
			t.Fatal(err)
		}
		invoke(t, dir, "run", "--db", "locked/history.db", "--", "cat", "green.tap").exits(2).prints("2 passed").says("read-only")
	})
}
