//go:build unix

package disk

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// An export is such a write, and a signal can end its process in the middle of it.
func TestAnInterruptedWriteLeavesNoDraft(t *testing.T) {
	const variable = "WRITE_INTO"
	if dir := os.Getenv(variable); dir != "" {
		t.Fatal(WriteWhole(filepath.Join(dir, "runs.bundle"), 0o600, func(io.Writer) error {
			_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
			time.Sleep(time.Minute)
			return nil
		}))
	}
	dir, writer := t.TempDir(), exec.Command(os.Args[0], "-test.run", t.Name())
	writer.Env = append(os.Environ(), variable+"="+dir)
	if printed, _ := writer.CombinedOutput(); writer.ProcessState.Exited() {
		t.Fatalf("the writer was not interrupted: %s", printed)
	}
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if left, _ := os.ReadDir(dir); len(left) == 0 {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("left behind: %v", left)
		}
	}
}
