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

	"runparity/adapters/sys/proc"
	"runparity/harness/runners/plan"
)

const pluginModule = "runparity_pytest"

var (
	//go:embed runparity_pytest.py
	loader []byte
	//go:embed reporter.py
	reporter []byte
)

// installPlugin returns the environment that loads the plugin, which then restores it.
// A flag would reach xdist's workers.
func installPlugin(request *plan.Request) ([]string, error) {
	const metadata = "runparity-0.dist-info/"
	for name, content := range map[string][]byte{
		pluginModule + ".py":          loader,
		"reporter.txt":                reporter, // as a module, it could hide one of the project's
		metadata + "METADATA":         []byte("Metadata-Version: 2.1\nName: runparity\nVersion: 0\n"),
		metadata + "entry_points.txt": []byte("[pytest11]\n" + pluginModule + " = " + pluginModule + "\n"),
	} {
		if _, err := request.Install(filepath.Join("pytest", name), content); err != nil {
			return nil, err
		}
	}
	command := request.Command
	env := []string{command.Prepend("PYTHONPATH", filepath.Join(request.Scratch, "pytest"), string(os.PathListSeparator))}
	// The variable works where entry points are switched off, but ends pytest if a launcher replaces PYTHONPATH.
	if StartsPython(command) {
		env = append(env, command.Prepend("PYTEST_PLUGINS", pluginModule, ","))
	}
	return env, nil
}

// divertReports returns the environment in which pytest leaves its report files and coverage data as they are.
func divertReports(request *plan.Request) ([]string, error) {
	folder, err := request.ReportsFolder()
	return []string{plan.ReportsVariable + "=" + folder, "COVERAGE_FILE=" + filepath.Join(folder, ".coverage")}, err
}

// ask starts pytest with a question, such as --help, for which it would otherwise empty its reports.
// It returns what pytest prints, and what it collects.
func ask(ctx context.Context, command plan.Command, args []string) (printed string, collected []byte, err error) {
	return command.AskToWrite(ctx, func(request *plan.Request) (_, env []string, answer string, err error) {
		answer = request.NewPath(".json") // only --collect-only writes it
		if env, err = divertReports(request); err == nil && canLoadPlugin(command) {
			var loading []string
			loading, err = installPlugin(request)
			env = append(env, loading...)
		}
		return args, append(env, "RUNPARITY_LIST="+answer), answer, err
	})
}

var (
	// Interpreter matches the names of Python.
	Interpreter = regexp.MustCompile(`^(python|pypy|py)[\d.]*t?(\.exe)?$`)
	// pip writes the second form where the interpreter's path is long.
	pythonScript = regexp.MustCompile(`^#!.*\b(python|pypy)|^#!/bin/sh\n'''exec'`)
)

// StartsPython reports whether nothing stands between the command and Python.
func StartsPython(command plan.Command) bool {
	path, _ := proc.LookPath(command.Prefix[0], command.Dir, proc.Environ(command.Env))
	if script := proc.ScriptHead(path); strings.HasPrefix(script, "#!") {
		return pythonScript.MatchString(script)
	}
	program := filepath.Base(command.Prefix[0])
	return Interpreter.MatchString(program) || program == "pytest.exe"
}

var isolatingFlag = regexp.MustCompile(`^-[bBdOqsSuv]*[IE]`)

// canLoadPlugin is false where Python ignores PYTHONPATH.
func canLoadPlugin(command plan.Command) bool {
	return !slices.ContainsFunc(command.Prefix, isolatingFlag.MatchString)
}

// listing is what pytest collects.
type listing struct {
	Files   []string `json:"files"`
	Skipped []string `json:"skipped"`
	plan.Shared
}

var (
	errNoPlugin = errors.New("cannot list pytest's files, since the command ignores or replaces PYTHONPATH")
	notFound    = regexp.MustCompile(`ERROR: .*not found: `)
)

func files(ctx context.Context, request *plan.Request) ([]string, error) {
	listed, err := list(ctx, request.Command, request.Command.Args)
	return slices.Concat(listed.Files, listed.Skipped), err
}

func list(ctx context.Context, command plan.Command, args []string) (listing, error) {
	var listed listing
	if !canLoadPlugin(command) {
		return listed, errNoPlugin
	}
	_, text, err := ask(ctx, command, plan.AddFlags(args, "--collect-only"))
	// pytest also fails when it finds no test, or a file does not load, which is for the run to report.
	var failed *plan.FailedError
	if errors.As(err, &failed) && notFound.MatchString(failed.Stderr) {
		return listed, err
	}
	if text == nil {
		return listed, cmp.Or(err, errNoPlugin)
	}
	err = json.Unmarshal(text, &listed)
	return listed, err
}
