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
	Name: "node",
	Recognises: func(command plan.Command) bool {
		options, _ := split(command.Args)
		return (command.Program == "node" || command.Program == "nodejs") && options.Has("--test")
	},
	Plan:         planRun,
	Files:        listFiles,
	Find:         find,
	SelectsTests: true,
}

var valued = plan.Flags{
	"-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions", "--env-file",
	"--env-file-if-exists", "--input-type", "--title", "--disable-warning", "--redirect-warnings", "--unhandled-rejections",
	"--dns-result-order", "--inspect-port", "--watch-path", "--localstorage-file", "--icu-data-dir", "--openssl-config",
	"--allow-fs-read", "--allow-fs-write", "--experimental-default-type", "--experimental-config-file",
	"--test-concurrency", "--test-coverage-branches", "--test-coverage-exclude", "--test-coverage-functions",
	"--test-coverage-include", "--test-coverage-lines", "--test-global-setup", "--test-rerun-failures", "--test-shard",
	"--test-timeout", "--test-random-seed",
	isolationFlag, oldIsolationFlag, namePatternFlag, skipPatternFlag, reporterFlag, destinationFlag,
}

const (
	isolationFlag    = "--test-isolation"
	oldIsolationFlag = "--experimental-test-isolation"
)

// split cuts the arguments at the first file: Node takes no flag after it.
func split(args []string) (options plan.Arguments, operands []string) {
	all := valued.Parse(args)
	at := slices.IndexFunc(all, func(argument plan.Argument) bool { return argument.Flag == "" || argument.Flag == "--" })
	if at < 0 {
		return all, nil
	}
	return all[:at], all[at:].Words()
}

func planRun(ctx context.Context, request *plan.Request) ([]plan.Process, error) {
	options, operands := split(request.Command.Args)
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
	// Under another node --test, this variable makes the run a silent worker.
	process := plan.Process{Env: []string{"NODE_TEST_CONTEXT"}}
	if request.Liberty != plan.Plain {
		reporters, err := addSideChannel(request, options, &process)
		if err != nil {
			return nil, err
		}
		added = append(added, reporters...)
	}
	process.Argv = request.Command.With(slices.Concat(options.Words(), added, operands)...)
	return []plan.Process{process}, nil
}

func modeFlags(request *plan.Request, options plan.Arguments, installed version) ([]string, error) {
	switch {
	case request.Mode == capture.AsTyped:
		return nil, nil
	case request.Mode == capture.Multi:
		var flags []string
		if nodeOptions(request.Command).Has(isolationFlag, oldIsolationFlag) {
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
