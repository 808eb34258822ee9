// Package pytest starts pytest: in one process, under xdist, or as a process for each file.
package pytest

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/capture"
	"runparity/harness/runners/plan"
)

// Runner is pytest.
var Runner = plan.Runner{
	Name:         "pytest",
	Recognises:   recognises,
	Plan:         planRun,
	Files:        files,
	Find:         find,
	SelectsTests: true,
}

// With these, pytest answers a question and runs no test.
var questions = []string{
	"-h", "--help", "-V", "-VV", "--version", "--co", "--collect-only", "--collectonly", "--fixtures", "--funcargs",
	"--fixtures-per-test", "--markers", "--setup-plan", "--setup-only", "--cache-show",
}

func recognises(command plan.Command) bool {
	if !slices.Contains([]string{"pytest", "py.test", "pytest-3", "py.test-3"}, command.Program) {
		return false
	}
	args := slices.Concat(strings.Fields(command.Getenv("PYTEST_ADDOPTS")), command.Args)
	return !plan.Flags{}.Parse(args).Has(questions...)
}

func planRun(ctx context.Context, request *plan.Request) ([]plan.Process, error) {
	if request.Mode == capture.AsTyped && request.Files == nil && request.Tests == nil {
		process, err := newProcess(request, "", request.Command.Args)
		return []plan.Process{process}, err
	}
	options, err := askOptions(ctx, request.Command)
	if err != nil {
		return nil, err
	}
	arguments := options.parse(request.Command.Args)
	targets, err := chosenTargets(request, arguments.Operands())
	if err != nil {
		return nil, err
	}
	var added []string
	if request.Tests != nil && options.has("--randomly-dont-reorganize") {
		added = append(added, "--randomly-dont-reorganize")
	}
	// The last -n wins over any in the command, in addopts or in PYTEST_ADDOPTS.
	switch hasXdist := options.has("--numprocesses"); {
	case request.Mode == capture.Single && hasXdist:
		added = append(added, "-n", "0")
	case request.Mode == capture.Multi && !hasXdist:
		return processPerFile(ctx, request, arguments, targets, added)
	case request.Mode == capture.Multi && !canLoadPlugin(request.Command):
		return nil, &plan.NoModeError{
			Runner: "pytest", Mode: request.Mode,
			Why: "the command ignores or replaces PYTHONPATH, so runparity cannot see which process runs a test",
		}
	case request.Mode == capture.Multi:
		added = append(added, "-n", strconv.Itoa(workers(request, arguments)))
	}
	args, err := compose(request, arguments, targets, added)
	if err != nil {
		return nil, err
	}
	process, err := newProcess(request, "", args)
	process.Confirm = request.ConfirmMode("pytest", process.Side, "look for --maxprocesses, --dist or --forked in its settings")
	return []plan.Process{process}, err
}

// workers keeps a number that the command gives, if that is several.
func workers(request *plan.Request, arguments plan.Arguments) int {
	if typed := arguments.Values("-n", "--numprocesses"); len(typed) > 0 {
		if count, _ := strconv.Atoi(typed[len(typed)-1]); count > 1 {
			return count
		}
	}
	return max(request.Jobs, 2)
}

func processPerFile(ctx context.Context, request *plan.Request, arguments plan.Arguments, targets, added []string) ([]plan.Process, error) {
	args, err := compose(request, arguments, targets, nil)
	if err != nil {
		return nil, err
	}
	listed, err := list(ctx, request.Command, args)
	if err != nil {
		return nil, fmt.Errorf("without pytest-xdist, multi mode is a process for each file: %w", err)
	}
	if why := listed.WhyIndivisible(request, len(listed.Files)); why != "" {
		return nil, &plan.NoModeError{Runner: "pytest", Mode: request.Mode, Why: why + ", or install pytest-xdist"}
	}
	if targets == nil {
		targets = arguments.Operands()
	}
	byFile := groupByFile(request.Command.Dir, targets)
	var processes []plan.Process
	for i, file := range listed.Files {
		own := byFile.of(file)
		// Alone, a module that is skipped whole would exit 5.
		if i == 0 {
			own = append(own, listed.Skipped...)
		}
		if args, err = compose(request, arguments, own, added); err != nil {
			return nil, err
		}
		process, err := newProcess(request, file, args)
		if err != nil {
			return nil, err
		}
		processes = append(processes, process)
	}
	return processes, nil
}

func newProcess(request *plan.Request, name string, args []string) (plan.Process, error) {
	process := plan.Process{Name: name}
	switch {
	case request.Additions == plan.AddNothing:
	case canLoadPlugin(request.Command):
		env, err := installPlugin(request)
		if err != nil {
			return process, err
		}
		process.Side = request.NewPath(".jsonl")
		process.Env = slices.Concat(env, []string{plan.SideVariable + "=" + process.Side})
	case request.Additions == plan.AddAll:
		args = plan.AddFlags(args, "--verbosity=1")
	}
	if request.DivertsReports() {
		env, err := divertReports(request)
		if err != nil {
			return process, err
		}
		process.Env = append(process.Env, env...)
		if process.Side == "" {
			args = plan.AddFlags(args, "--junitxml=")
		}
	}
	process.Argv = request.Command.With(args...)
	return process, nil
}
