//go:build unix

package main

import (
	"bufio"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"runparity/fixtures/live"
)

const (
	readLock  = "BEGIN; SELECT count(*) FROM runs"
	writeLock = "BEGIN EXCLUSIVE"
)

// whileLocked starts runparity on a locked history. Once that says that it waits, it gets
// the signal or, for none, the lock. The invocation has what stdout held at that moment.
func whileLocked(t *testing.T, dir, lock string, signal os.Signal, args ...string) invocation {
	t.Helper()
	invoke(t, dir, "history", "import", "green.tap").exits(0)
	holder, err := sql.Open("sqlite", filepath.Join(dir, ".runparity", "history.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	if _, err := holder.Exec(lock); err != nil {
		t.Fatal(err)
	}
	stdout, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer stdout.Close()
	spool := t.TempDir()
	cmd := program(dir, args...)
	cmd.Stdout, cmd.Env = stdout, append(os.Environ(), "TMPDIR="+spool)
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var early []byte
	var said strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		said.WriteString(lines.Text() + "\n")
		if !strings.Contains(lines.Text(), "waiting for the history") {
			continue
		}
		early, _ = os.ReadFile(stdout.Name())
		if signal == nil {
			_ = holder.Close()
		} else {
			_ = cmd.Process.Signal(signal)
		}
	}
	_ = cmd.Wait()
	if left, _ := os.ReadDir(spool); len(left) > 0 {
		t.Errorf("%v is left in TMPDIR", left)
	}
	return invocation{t, string(early), said.String(), cmd.ProcessState.ExitCode()}.says("waiting for the history")
}

func TestResultsComeBeforeAWaitForTheHistory(t *testing.T) {
	live.Slow(t)
	t.Parallel()
	for name, test := range map[string]struct {
		lock, args, prints string
		code, runs         int
	}{
		"run":                 {readLock, "run -- cat red.tap", "1 failed", 1, 1},
		"run behind a writer": {writeLock, "run -- cat green.tap", "2 passed", 0, 1},

		"check":  {readLock, "check", "2 passed", 0, 1},
		"matrix": {writeLock, "matrix -- cat green.tap", "2 passed  2 passed", 0, 2},
		"flaky":  {readLock, "flaky --repeat 2 -r json -- cat green.tap", `"tests"`, 0, 2},
		"verify": {readLock, "verify --before-parser cat --after-parser builtin -- cat green.tap", "holds", 0, 2},
		"import": {readLock, "history import red.tap", "", 0, 1},
		"list":   {writeLock, "history", "", 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := live.Folder(t, map[string]string{
				"green.tap": greenTAP, "red.tap": redTAP, "forge-ci.toml": "[test]\ncommand = 'cat green.tap'\n",
			})
			whileLocked(t, dir, test.lock, nil, strings.Fields(test.args)...).exits(test.code).prints(test.prints)
			if runs := storedRuns(t, dir); len(runs) < 1+test.runs {
				t.Errorf("%d runs are stored", len(runs))
			}
			invoke(t, dir, "history", "raw", "last").exits(0).prints("ok 1 - adds")
		})
	}
}

func TestPostponedRunsKeepTheirOwnResults(t *testing.T) {
	t.Parallel()
	dir := live.Folder(t, map[string]string{"green.tap": greenTAP, "red.tap": redTAP})
	const suite = "if [ -e ran ]; then cat red.tap; else touch ran; cat green.tap; fi"
	whileLocked(t, dir, readLock, nil, "run", "--repeat", "2", "--", "sh", "-c", suite).exits(1)
	invoke(t, dir, "history", "show", "2").exits(0)
	invoke(t, dir, "history", "show", "3").exits(1)
}

func TestASignalEndsTheWaitForTheHistory(t *testing.T) {
	t.Parallel()
	dir := live.Folder(t, map[string]string{"green.tap": greenTAP})
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		whileLocked(t, dir, readLock, signal, "run", "--", "cat", "green.tap").
			exits(2).prints("2 passed").says("the run was not stored", "interrupted")
	}
	if runs := storedRuns(t, dir); len(runs) != 1 {
		t.Errorf("%d runs are stored", len(runs))
	}
}
