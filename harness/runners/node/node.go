// Package node starts node --test, and knows Node as the interpreter of other runners.
//
// Node gives each file a process, which is multi mode; single mode needs the isolation flag of 22.8. The side reporter
// is one more --test-reporter beside those of the user, or beside the one that Node would have picked. Flags differ
// between releases, so Node itself is asked about any that is not common, and about its version where that matters.
// Node sorts its files and runs tests as they are declared, so another order, like a seed, takes a script.
package node

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/sys/disk"
	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

// Runner is Node's own test runner.
var Runner = plan.Runner{
	Name:          "node",
	Called:        "node --test",
	Programs:      jsrunner.Node,
	TimeLimit:     `test timed out after`,
	Recognises:    recognises,
	Plan:          planRun,
	Files:         listFiles,
	Find:          find,
	Interpreter:   beforePackageScript,
	Reporting:     &reporting,
	TestVariables: []string{workerVariable},
	OwnOrder:      ownOrder,
	Varies:        jsrunner.Varies,
	SelectsTests:  true,
}

// workerVariable is set by node --test for its workers. It makes a run that inherits it a silent worker too.
const workerVariable = "NODE_TEST_CONTEXT"

// notARun are the flags with which Node runs no test, or never ends.
var notARun = plan.Table("--version -v --help -h --v8-options --completion-bash --watch --watch-path")

func recognises(command plan.Command) bool {
	if !isNode(command.Program) || !slices.Contains(command.Args, "--test") {
		return false
	}
	options, _ := split(context.Background(), command)
	return options.Has("--test") && !options.Has(notARun...)
}

func isNode(program string) bool { return program == "node" || program == "nodejs" }

var (
	preloadFlags = plan.Flags{"-r", "--require", "--import", "--loader", "--experimental-loader"}
	inPackage    = regexp.MustCompile(`(^|[/\\])node_modules[/\\]`)
)

// beforePackageScript sees the command of a package, as in: node node_modules/jest/bin/jest.js
func beforePackageScript(argv []string, dir string) int {
	arguments := preloadFlags.Parse(argv[1:])
	at := slices.IndexFunc(arguments, func(argument plan.Argument) bool { return argument.Flag == "" })
	if !isNode(plan.ProgramName(argv[0])) || at < 0 || arguments[:at].Has("--test") {
		return 0
	}
	// A command that was installed globally is a link into node_modules.
	script := disk.From(dir, arguments[at].Value)
	target, _ := filepath.EvalSymlinks(script)
	if !inPackage.MatchString(script) && !inPackage.MatchString(target) {
		return 0
	}
	return 1 + len(arguments[:at].Words())
}

func planRun(ctx context.Context, request *plan.Request) ([]plan.Process, error) {
	options, _ := split(ctx, request.Command)
	// As typed, files with a process each can be told to run at the same time.
	if request.Mode == capture.Single || sharesProcess(request, options) {
		if err := request.DivideForPace(); err != nil {
			return nil, err
		}
	}
	start := func(request *plan.Request) (plan.Process, error) { return planProcess(ctx, request) }
	if jsrunner.TakesTurnsUnsorted(request) && !sharesProcess(request, options) {
		return jsrunner.InTurn(request, start)
	}
	return jsrunner.One(start(request))
}

// sharesProcess reports whether the files will run without isolation.
func sharesProcess(request *plan.Request, options plan.Arguments) bool {
	if request.Mode != capture.AsTyped {
		return request.Mode == capture.Single
	}
	values := slices.Concat(nodeOptions(request.Command), options).Values(isolationFlag, oldIsolationFlag)
	return len(values) > 0 && values[len(values)-1] == "none"
}

func planProcess(ctx context.Context, request *plan.Request) (process plan.Process, err error) {
	options, operands := split(ctx, request.Command)
	// Asking costs a process, which a plain run does without.
	var installed string
	if request.Mode == capture.Single || request.Selects() {
		if installed, err = askVersion(ctx, request.Command); err != nil {
			return process, err
		}
	}
	if request.Pace != "" {
		options = options.Without(concurrencyFlag)
	}
	added, err := modeFlags(request, options, installed)
	if err != nil {
		return process, err
	}
	files, err := request.SelectedFiles()
	if err != nil {
		return process, err
	}
	if request.Pace != "" && len(files) != 1 && !sharesProcess(request, options) {
		added = append(added, concurrencyFlag+"="+jsrunner.Workers(request))
	}
	if request.Mode != capture.AsTyped {
		options = options.Without(isolationFlag, oldIsolationFlag)
	}
	options, ordering, variation := order(request, options)
	added = append(added, ordering...)
	if request.Tests != nil {
		options, added = options.Without(namePatternFlag), append(added, selection(request, installed)...)
	}
	if jsrunner.TakesTurnsUnsorted(request) {
		var imports []string
		imports, files = importFirst(files)
		added = append(added, imports...)
	}
	if files != nil {
		// A shard of the chosen files would run only some of them.
		options, operands = options.Without("--test-shard"), literalFiles(files, installed)
	}
	process.Env = []string{workerVariable}
	if request.DivertsReports() {
		options = divertReports(request, options, &process)
	}
	if request.Additions != plan.AddNothing {
		added = append(added, addSideChannel(request, options, &process)...)
	}
	process.Confirm = request.ConfirmMode(process.Side, "look for "+isolationFlag+" in its options")
	process.Argv = request.Command.With(slices.Concat(options.Words(), added, operands)...)
	err = vary(request, options, &process, variation)
	return process, err
}

func modeFlags(request *plan.Request, options plan.Arguments, installed string) ([]string, error) {
	switch {
	case request.Mode == capture.AsTyped:
		return nil, nil
	case request.Mode == capture.Multi:
		var flags []string
		if nodeOptions(request.Command).Has(isolationFlag, oldIsolationFlag) || options.Has(configFlags...) {
			flags = append(flags, oldIsolationFlag+"=process")
		}
		if !options.Has(concurrencyFlag) && request.Pace == "" {
			flags = append(flags, concurrencyFlag+"="+strconv.Itoa(request.Jobs))
		}
		return flags, nil
	case plan.AtLeast(installed, 23, 6):
		return []string{isolationFlag + "=none"}, nil
	case plan.AtLeast(installed, 22, 8):
		return []string{oldIsolationFlag + "=none"}, nil
	default:
		return nil, request.NoMode("Node " + installed + " runs each file in a process of its own; use 22.8 or later")
	}
}

var versionLine = regexp.MustCompile(`(?m)^v(\d+\.\d+)\.`)

// askVersion returns one such as 22.8.
func askVersion(ctx context.Context, command plan.Command) (string, error) {
	answer, err := plan.Remember(command, []string{"--version"}, func() (string, error) {
		return command.Ask(ctx, "--version")
	})
	match := versionLine.FindStringSubmatch(answer)
	if err != nil || match == nil {
		return "", cmp.Or(err, fmt.Errorf("node --version printed no version, but %q", strings.TrimSpace(answer)))
	}
	return match[1], nil
}
