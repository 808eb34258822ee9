package pytest

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"runparity/harness/runners/plan"
)

const pluginModule = "runparity_pytest"

//go:embed runparity_pytest.py
var plugin []byte

// pluginEnv loads the plugin through the environment, which it then restores. A flag would reach xdist's workers.
func pluginEnv(command plan.Command, path, task string) []string {
	prepend := func(variable, entry, separator string) string {
		if rest := command.Getenv(variable); rest != "" {
			entry += separator + rest
		}
		return variable + "=" + entry
	}
	return []string{
		task,
		prepend("PYTHONPATH", filepath.Dir(path), string(os.PathListSeparator)),
		prepend("PYTEST_PLUGINS", pluginModule, ","),
	}
}

var isolatingFlag = regexp.MustCompile(`^-[bBdOqsSuv]*[IE]`)

// canLoadPlugin is false where Python ignores PYTHONPATH, or a launcher sets it from a file.
func canLoadPlugin(command plan.Command) bool {
	var envFiles []string
	for i, word := range command.Launcher {
		flag, value, _ := strings.Cut(word, "=")
		switch {
		case isolatingFlag.MatchString(word):
			return false
		case filepath.Base(word) == "pipenv":
			envFiles = append(envFiles, ".env")
		case flag == "--env-file":
			envFiles = append(envFiles, cmp.Or(value, command.Launcher[i+1]))
		}
	}
	return !slices.ContainsFunc(envFiles, func(file string) bool {
		return plan.Mentions(command.Dir, file, "PYTHONPATH", "PYTEST_PLUGINS")
	})
}

// listing is what pytest collects.
type listing struct {
	Files   []string `json:"files"`
	Skipped []string `json:"skipped"`
}

func files(ctx context.Context, request *plan.Request) ([]string, error) {
	listed, err := list(ctx, request.Command, request.Command.Args)
	return slices.Concat(listed.Files, listed.Skipped), err
}

func list(ctx context.Context, command plan.Command, args []string) (listing, error) {
	var listed listing
	if !canLoadPlugin(command) {
		return listed, errors.New("cannot list pytest's files, since the command ignores or replaces PYTHONPATH")
	}
	text, err := command.AskToWrite(ctx, pluginModule+".py", plugin, func(script, answer string) ([]string, []string) {
		return withFlags(args, "--collect-only"), pluginEnv(command, script, "RUNPARITY_LIST="+answer)
	})
	// pytest also fails when it finds no test, or a file does not load, which is for the run to report.
	var failed *plan.FailedError
	if text == nil || errors.As(err, &failed) && strings.Contains(failed.Stderr, "ERROR: ") && strings.Contains(failed.Stderr, "not found: ") {
		return listed, err
	}
	err = json.Unmarshal(text, &listed)
	return listed, err
}
