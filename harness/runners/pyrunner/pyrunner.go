// Package pyrunner is what the runners of pytest, unittest and Django know of Python.
//
// It finds the runner behind python and coverage run, tells whether PYTHONPATH can bring a side reporter in, and
// finds the environment that a project's commands run in.
package pyrunner

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/proc"
	"runparity/harness/runners/plan"
)

// Programs is a plan.Runner.Programs for the interpreters.
const Programs = `(python|pypy)[\d.]*t?|coverage`

var (
	python = regexp.MustCompile(`^(python|pypy|py)[\d.]*t?(\.exe)?$`)
	// pip writes the second form where the interpreter's path is long.
	pythonScript  = regexp.MustCompile(`^#!.*\b(python|pypy)|^#!/bin/sh\n'''exec'`)
	shellScript   = regexp.MustCompile(`^#!\s*\S*/(env\s+(-S\s+)?)?(ba|da|k|z)?sh\b`)
	isolatingFlag = regexp.MustCompile(`^-[bBdOqsSuv]*[IE]`)

	pythonFlags   = plan.Flags{"-X", "-W", "-m", "-c", "--check-hash-based-pycs"}
	coverageFlags = plan.Table(`-m --source --include --omit --rcfile --data-file --context --concurrency --debug`)
)

// BeforeModule sees the script, or the module of -m, behind python and coverage run.
func BeforeModule(argv []string, _ string) int {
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

// StartsPython reports whether nothing stands between the command and Python.
func StartsPython(command plan.Command) bool {
	if script := proc.ScriptHead(command.LookPath(command.Prefix[0])); script != "" {
		return pythonScript.MatchString(script)
	}
	program := filepath.Base(command.Prefix[0])
	return python.MatchString(program) || program == "pytest.exe"
}

// IsWrapped reports whether a shell script has taken the name of pytest or Python. It may set
// PYTHONPATH, on which our reporter lies, so the runner is met behind it. A version manager's
// shim, and what pip writes where the interpreter's path is long, only start the program.
func IsWrapped(command plan.Command) bool {
	path := command.LookPath(command.Prefix[0])
	hasTheName := strings.HasPrefix(filepath.Base(path), "py") && filepath.Base(filepath.Dir(path)) != "shims"
	return hasTheName && shellScript.MatchString(proc.ScriptHead(path)) && !StartsPython(command)
}

// ReadsPythonPath is false where Python ignores PYTHONPATH.
func ReadsPythonPath(command plan.Command) bool {
	return !slices.ContainsFunc(command.Prefix, isolatingFlag.MatchString)
}

// IsScript reports whether the runner's own program is a script for Python, or is given to Python.
func IsScript(command plan.Command) bool {
	return len(command.Prefix) > 1 || pythonScript.MatchString(proc.ScriptHead(command.LookPath(command.Prefix[0])))
}

// InEnvironment returns the words that start a program in the environment of the project in dir.
func InEnvironment(dir, program string) []string {
	for _, manager := range [...]struct{ lock, program string }{
		{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"pdm.lock", "pdm"}, {"Pipfile.lock", "pipenv"},
	} {
		if _, err := exec.LookPath(manager.program); err == nil && disk.Exists(dir, manager.lock) {
			return []string{manager.program, "run", program}
		}
	}
	for _, path := range InVirtualEnvironment(program) {
		if disk.Exists(dir, path) {
			return []string{filepath.FromSlash(path)}
		}
	}
	return []string{program}
}

// InVirtualEnvironment lists where a project usually keeps a program.
func InVirtualEnvironment(program string) []string {
	return []string{".venv/bin/" + program, "venv/bin/" + program, ".venv/Scripts/" + program + ".exe"}
}

// UsesPytest reports whether the manifests of the project in dir name pytest.
func UsesPytest(dir string) bool {
	if plan.Holds(dir, "{,.}pytest.{ini,toml}", "{,tests/,test/}conftest.py") {
		return true
	}
	manifests, _ := plan.Glob(dir, "{pyproject.toml,tox.ini,setup.cfg,setup.py,Pipfile,*requirements*.txt}",
		"requirements/*.txt")
	return slices.ContainsFunc(manifests, func(name string) bool { return plan.Mentions(dir, name, "pytest") })
}
