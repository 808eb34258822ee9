// Package mocha starts Mocha.
package mocha

import (
	"context"
	_ "embed"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/sys/proc"
	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

var (
	//go:embed listener.cjs
	listener []byte
	//go:embed files.cjs
	fileLister []byte
)

// Runner is Mocha.
var Runner = plan.Runner{
	Name:         "mocha",
	Recognises:   recognises,
	Plan:         planRun,
	Files:        files,
	Find:         func(dir string) []string { return jsrunner.Find(dir, "mocha") },
	SelectsTests: true,
}

var syntax = jsrunner.Syntax{
	Switches: []string{
		"--allowUncaught", "--asyncOnly", "-A", "--bail", "-b", "--checkLeaks", "--color", "--colors", "-c", "-C", "--delay", "--diff",
		"--dryRun", "--exit", "--failHookAffectedTests", "--failZero", "--forbidOnly", "--forbidPending", "--fullTrace",
		"--inlineDiffs", "--invert", "-i", "--parallel", "-p", "--passOnFailingTestSuite", "--posixExitCodes", "--recursive",
		"--sort", "-S", "--watch", "-w",
	},
	Valued: plan.Flags{"-f", "-g", "-j", "-n", "-O", "-R", "-r", "-s", "-t", "-u"},
}

// notARun are the flags with which Mocha runs no test, or never ends. --dry-run is not among them: its console shows passes.
var notARun = []string{"--version", "-V", "--help", "-h", "--listReporters", "--listInterfaces", "--watch", "-w"}

func recognises(command plan.Command) bool {
	arguments := syntax.Parse(command.Args)
	return (command.Program == "mocha" || command.Program == "_mocha") &&
		slices.Index(arguments.Operands(), "init") != 0 && !jsrunner.IsOn(arguments, notARun...)
}

func planRun(ctx context.Context, request *plan.Request) ([]plan.Process, error) {
	arguments := syntax.Parse(request.Command.Args)
	if request.Mode != capture.AsTyped {
		arguments = arguments.Without("--parallel", "-p", "--noParallel", "--jobs", "-j")
	}
	args, err := selection(ctx, request, arguments)
	if err != nil {
		return nil, err
	}
	switch old := lacksParallel(request.Command); {
	case request.Mode == capture.Single && !old:
		args = plan.AddFlags(args, "--no-parallel")
	case request.Mode == capture.Multi && old:
		return nil, &plan.NoModeError{Runner: "mocha", Mode: request.Mode, Why: "--parallel needs version 8"}
	case request.Mode == capture.Multi:
		if arguments.Has("--file", "--sort", "-S") {
			return nil, &plan.NoModeError{Runner: "mocha", Mode: request.Mode, Why: "--parallel cannot keep the order that --file and --sort ask for"}
		}
		args = plan.AddFlags(args, "--parallel", "--jobs", jsrunner.Workers(request))
	}
	return jsrunner.Script{Name: "mocha.cjs", Content: listener}.Plan(request, args, "look for parallel or jobs in its configuration")
}

var beforeVersion8 = regexp.MustCompile(`^[0-7]\.`)

// lacksParallel reads the version of the package whose bin folder holds the program.
func lacksParallel(command plan.Command) bool {
	path, _ := proc.LookPath(command.Prefix[len(command.Prefix)-1], command.Dir, proc.Environ(command.Env))
	path, _ = filepath.EvalSymlinks(path)
	manifest, err := plan.ReadPackage(filepath.Dir(filepath.Dir(path)))
	return err == nil && manifest.Name == "mocha" && beforeVersion8.MatchString(manifest.Version)
}

func selection(ctx context.Context, request *plan.Request, arguments plan.Arguments) ([]string, error) {
	wanted, err := jsrunner.SelectedFiles(request)
	if err != nil || wanted == nil {
		return arguments.Words(), err
	}
	arguments = arguments.WithoutOperands().Without("--spec")
	var filter []string
	if request.Tests != nil {
		pattern, err := jsrunner.NamePattern(request.Tests, " ")
		if err != nil {
			return nil, err
		}
		arguments, filter = arguments.Without("--grep", "-g", "--fgrep", "-f", "--invert", "-i"), []string{"--grep", pattern}
	}
	wanted = jsrunner.Relative(request.Command.Dir, wanted)
	// The files come first, since a flag may take the word after it.
	args := slices.Concat(plan.Operands(wanted), arguments.Words(), filter)
	// Mocha adds the spec of its configuration to the files of the command.
	loaded, err := list(ctx, request.Command, args)
	for _, file := range loaded {
		if !slices.Contains(wanted, file) {
			args = append(args, "--ignore", jsrunner.Literal(file))
		}
	}
	return args, err
}

func files(ctx context.Context, request *plan.Request) ([]string, error) {
	return list(ctx, request.Command, request.Command.Args)
}

func list(ctx context.Context, command plan.Command, args []string) ([]string, error) {
	_, listed, err := command.AskToWrite(ctx, func(request *plan.Request) (_, env []string, answer string, err error) {
		env, answer, err = jsrunner.Script{Name: "mocha-files.cjs", Content: fileLister}.Preload(request)
		return args, env, answer, err
	})
	if err != nil {
		return nil, err
	} else if listed == nil {
		return nil, errors.New("mocha did not list its files")
	}
	return jsrunner.Relative(command.Dir, strings.FieldsFunc(string(listed), func(r rune) bool { return r == 0 })), nil
}
