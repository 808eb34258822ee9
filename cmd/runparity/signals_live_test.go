//go:build unix

package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"runparity/fixtures/live"
)

func TestAnInterruptOfParseLeavesNoReporterAndNoFile(t *testing.T) {
	live.Need(t, "sh")
	dir, temporary := live.Folder(t, map[string]string{"a.log": greenTAP}), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	// The reporter and its child hold the pipe of standard output, so the call is over only when both are.
	call := program(dir, "parse", "a.log", "-r", "exec:(sleep 20; echo >outlived) & kill -INT $PPID; wait")
	finish(t, call)
	if status := call.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGINT {
		t.Errorf("runparity ended with %v", call.ProcessState)
	}
	if _, err := os.Stat(filepath.Join(dir, "outlived")); err == nil {
		t.Error("the reporter's child outlived runparity")
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("temporary files were left: %v", left)
	}
}

func TestAnInterruptLeavesNoChildOfTheParserOfAFormat(t *testing.T) {
	live.Need(t, "sh")
	// The parser inherits descriptor 3, and so keeps the call's output open for as long as any of it lives.
	const format = ` --format 'exec:(sleep 20; echo >outlived) & kill -INT $PPID; wait' `
	for command, operands := range map[string]string{"run": "-- true", "parse": "a.log", "diff": "a.log a.log"} {
		call := command + format + operands
		dir := live.Folder(t, map[string]string{"a.log": greenTAP})
		if ended := inShell(t, dir, "runparity "+call+" 3>&1"); ended.code == 0 {
			t.Errorf("%s passed", call)
		}
		if _, err := os.Stat(filepath.Join(dir, "outlived")); err == nil {
			t.Errorf("%s: the parser's child outlived runparity", call)
		}
	}
}
