package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"
)

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	t.Parallel()
	var visit func(path []string, cmd *cli.Command)
	visit = func(path []string, cmd *cli.Command) {
		invoke(t, "", append(path, "--help")...).exits(0).prints("Example", strings.Join(append([]string{"   runparity"}, path...), " "))
		for _, child := range cmd.Commands {
			visit(append(path[:len(path):len(path)], child.Name), child)
		}
	}
	visit(nil, (&app{}).root())
	invoke(t, "", "--version").exits(0).prints("runparity version ")
}

func TestCompletionListsWordsAndStartsNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	invoke(t, dir, "completion", "bash").exits(0).prints(completionFlag)
	invoke(t, dir, completionFlag).exits(0).prints("verify", "matrix")
	invoke(t, dir, "run", "--", completionFlag).exits(0).prints("--mode")
	invoke(t, dir, "run", "--", "touch", "ran", "--", completionFlag).exits(0)
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("completing a command ran it")
	}
}
