package proc_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestNoOtherPackageStartsAProcess(t *testing.T) {
	starts := regexp.MustCompile(`\bexec\.(Command(Context)?\(|Cmd\{)|\.(StartProcess|ForkExec)\(`)
	module := os.DirFS("../../..")
	var starters []string
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "fixtures/suites" || name == ".git"):
			return fs.SkipDir // a suite stands for a user's own code
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(module, name)
		if starts.Match(text) {
			starters = append(starters, name)
		}
		return err
	})
	// The watcher must outlive runparity, which no process of this package does.
	want := []string{
		"adapters/sys/cleanup/watcher_unix.go", "adapters/sys/proc/proc.go", "adapters/sys/proc/proc_windows.go",
	}
	if err != nil || !slices.Equal(starters, want) {
		t.Errorf("processes are started in %q (%v): use proc.Run", starters, err)
	}
}
