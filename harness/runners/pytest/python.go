package pytest

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/sys/proc"
	"runparity/harness/runners/plan"
)

var (
	python = regexp.MustCompile(`^(python|pypy|py)[\d.]*t?(\.exe)?$`)
	// pip writes the second form where the interpreter's path is long.
	pythonScript  = regexp.MustCompile(`^#!.*\b(python|pypy)|^#!/bin/sh\n'''exec'`)
	shellScript   = regexp.MustCompile(`^#!\s*\S*/(env\s+(-S\s+)?)?(ba|da|k|z)?sh\b`)
	isolatingFlag = regexp.MustCompile(`^-[bBdOqsSuv]*[IE]`)

	pythonFlags   = plan.Flags{"-X", "-W", "-m", "-c", "--check-hash-based-pycs"}
	coverageFlags = plan.Table(`-m --source --include --omit --rcfile --data-file --context --concurrency --debug`)
)

// beforeModule sees the script, or the module of -m, behind python and coverage run.
func beforeModule(argv []string, _ string) int {
	name, at, flags := plan.ProgramName(argv[0]), 1, pythonFlags
	if name == "coverage" && len(argv) > 1 && argv[1] == "run" {
		at, flags = 2, coverageFlags
	} else if !python.MatchString(name) {
		return 0
	}
	for _, argument := range flags.Parse(argv[at:]) {
		switch {
		case argument.Flag == "":
			return at
		case argument.Flag == "-m" && len(argument.Words) == 2:
			return at + 1
		case argument.Flag == "-m" || argument.Flag == "-c":
			return 0
		}
		at += len(argument.Words)
	}
	return 0
}

// startsPython reports whether nothing stands between the command and Python.
func startsPython(command plan.Command) bool {
	if script := proc.ScriptHead(command.LookPath(command.Prefix[0])); script != "" {
		return pythonScript.MatchString(script)
	}
	program := filepath.Base(command.Prefix[0])
	return python.MatchString(program) || program == "pytest.exe"
}

// isWrapped reports whether a shell script has taken the name of pytest or Python. It may set
// PYTHONPATH, on which our plugin lies, so the runner is met behind it. A version manager's
// shim, and what pip writes where the interpreter's path is long, only start the program.
func isWrapped(command plan.Command) bool {
	path := command.LookPath(command.Prefix[0])
	hasTheName := strings.HasPrefix(filepath.Base(path), "py") && filepath.Base(filepath.Dir(path)) != "shims"
	return hasTheName && shellScript.MatchString(proc.ScriptHead(path)) && !startsPython(command)
}

// canLoadPlugin is false where Python ignores PYTHONPATH.
func canLoadPlugin(command plan.Command) bool {
	return !slices.ContainsFunc(command.Prefix, isolatingFlag.MatchString)
}
