// Package node starts node --test.
package node

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters/capture"
	"runparity/harness/runners/plan"
)

// Runner is Node's own test runner.
var Runner = plan.Runner{
	Name:         "node",
	Recognises:   recognises,
	Plan:         planRun,
	Files:        listFiles,
	Find:         find,
	SelectsTests: true,
	Reporting:    &reporting,
}

// workerVariable is set by node --test for its workers. It makes a run that inherits it a silent worker too.
const workerVariable = "NODE_TEST_CONTEXT"

// notARun are the flags with which Node runs no test, or never ends.
var notARun = []string{"--version", "-v", "--help", "-h", "--v8-options", "--completion-bash", "--watch", "--watch-path"}

func recognises(command plan.Command) bool {
	if command.Program != "node" && command.Program != "nodejs" || !slices.Contains(command.Args, "--test") {
		return false
	}
	options, _ := split(context.Background(), command)
	return options.Has("--test") && !options.Has(notARun...)
}

func planRun(ctx context.Context, request *plan.Request) ([]plan.Process, error) {
	options, operands := split(ctx, request.Command)
	// Asking costs a process, which a plain run does without.
	var installed version
	var err error
	if request.Mode == capture.Single || request.Tests != nil || request.Files != nil {
		if installed, err = askVersion(ctx, request.Command); err != nil {
			return nil, err
		}
	}
	added, err := modeFlags(request, options, installed)
	if err != nil {
		return nil, err
	}
	if request.Mode != capture.AsTyped {
		options = options.Without(isolationFlag, oldIsolationFlag)
	}
	files := request.Files
	if request.Tests != nil {
		if files, err = plan.FilesOf(request.Tests); err != nil {
			return nil, err
		}
		options, added = options.Without(namePatternFlag), append(added, selection(request.Tests, installed)...)
	}
	if request.Tests != nil || request.Files != nil {
		if len(files) == 0 {
			return nil, nil
		}
		// A shard of the chosen files would run only some of them.
		options, operands = options.Without("--test-shard"), literalFiles(files, installed)
	}
	process := plan.Process{Env: []string{workerVariable}}
	if request.DivertsReports() {
		options = divertReports(request, options, &process)
	}
	if request.Additions != plan.AddNothing {
		reporters, err := addSideChannel(request, options, &process)
		if err != nil {
			return nil, err
		}
		added = append(added, reporters...)
	}
	process.Confirm = request.ConfirmMode("node", process.Side, "look for "+isolationFlag+" in its options")
	process.Argv = request.Command.With(slices.Concat(options.Words(), added, operands)...)
	return []plan.Process{process}, nil
}

func modeFlags(request *plan.Request, options plan.Arguments, installed version) ([]string, error) {
	switch {
	case request.Mode == capture.AsTyped:
		return nil, nil
	case request.Mode == capture.Multi:
		var flags []string
		if nodeOptions(request.Command).Has(isolationFlag, oldIsolationFlag) || options.Has(configFlags...) {
			flags = append(flags, oldIsolationFlag+"=process")
		}
		if !options.Has("--test-concurrency") {
			flags = append(flags, "--test-concurrency="+strconv.Itoa(request.Jobs))
		}
		return flags, nil
	case installed.atLeast(23, 6):
		return []string{isolationFlag + "=none"}, nil
	case installed.atLeast(22, 8):
		return []string{oldIsolationFlag + "=none"}, nil
	default:
		return nil, &plan.NoModeError{
			Runner: "node", Mode: capture.Single,
			Why: fmt.Sprintf("Node %d.%d runs each file in a process of its own; use 22.8 or later", installed.major, installed.minor),
		}
	}
}

type version struct{ major, minor int }

func (v version) atLeast(major, minor int) bool {
	return v.major > major || v.major == major && v.minor >= minor
}

var versionLine = regexp.MustCompile(`(?m)^v(\d+)\.(\d+)\.`)

func askVersion(ctx context.Context, command plan.Command) (version, error) {
	answer, err := command.Ask(ctx, "--version")
	if err != nil {
		return version{}, err
	}
	match := versionLine.FindStringSubmatch(answer)
	if match == nil {
		return version{}, errors.New("node --version printed no version, but " + strconv.Quote(strings.TrimSpace(answer)))
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return version{major, minor}, nil
}
