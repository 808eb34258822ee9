package attach

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/harness/runners"
)

// anyProgram is the shim that takes the name of its program as its first argument.
const anyProgram = "runparity-attach"

// managers of environments put their own programs before the shims on PATH. The value is the word that runs one.
var managers = map[string]string{
	"uv": "run", "poetry": "run", "pipenv": "run", "pdm": "run", "hatch": "run", "pixi": "run",
	"conda": "run", "mamba": "run", "micromamba": "run", "bundle": "exec",
}

// managerFlags can have a runner's name as their value, as in: uv run --with pytest pytest
var managerFlags = []string{
	"--with", "-w", "--from", "--group", "--only-group", "--no-group", "--extra", "--package",
	"--python", "-p", "--module", "-m", "--name", "-n", "--environment", "-e",
}

// Yarn puts a node of its own first on PATH, which starts process.execPath.
var yarn = regexp.MustCompile(`^yarn(pkg|-[\w.-]+?)?(\.c?js)?$`)

const (
	yarnPreloadName = ".yarn.cjs"
	yarnPreload     = "process.execPath = require('path').join(__dirname, 'node')\n"
)

// reachThrough changes the call of a program that would hide the shims from what it starts.
func reachThrough(folder string, argv []string) []string {
	name := filepath.Base(argv[0])
	if name == "node" && len(argv) > 1 && yarn.MatchString(filepath.Base(argv[1])) {
		return slices.Insert(slices.Clone(argv), 1, "--require", filepath.Join(folder, yarnPreloadName))
	}
	verb := slices.Index(argv, managers[name])
	if managers[name] == "" || verb < 0 {
		return argv
	}
	for at := verb + 1; at < len(argv); at++ {
		switch word := argv[at]; {
		case slices.Contains(managerFlags, word):
			at++
		case runners.Programs.MatchString(word):
			return slices.Insert(slices.Clone(argv), at, filepath.Join(folder, anyProgram))
		case !strings.HasPrefix(word, "-") && !strings.HasPrefix(argv[at-1], "-"):
			return argv // another program, whose arguments are its own
		}
	}
	return argv
}
