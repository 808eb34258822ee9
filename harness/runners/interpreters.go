package runners

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/pytest"
)

var (
	pythonFlags   = plan.Flags{"-X", "-W", "-m", "-c", "--check-hash-based-pycs"}
	coverageFlags = plan.Flags{"-m", "--source", "--include", "--omit", "--rcfile", "--data-file", "--context", "--concurrency", "--debug"}
	// The script of a package's command, as in: node node_modules/jest/bin/jest.js
	packageScript = regexp.MustCompile(`(^|[/\\])node_modules[/\\]`)
	shellScript   = regexp.MustCompile(`^#!\s*\S*/(env\s+(-S\s+)?)?(ba|da|k|z)?sh\b`)
)

// commandOf finds the program in argv: behind the settings of env, and behind its interpreter.
func commandOf(argv []string, dir string, env []string) plan.Command {
	// The settings move to Command.Env, where a runner can add to them.
	settings := leadingSettings(argv)
	if len(settings) > 0 {
		argv = argv[1+len(settings):]
	}
	at := 0
	for {
		skipped := interpreterWords(argv[at:], dir)
		if skipped == 0 || at+skipped >= len(argv) {
			break
		}
		at += skipped
	}
	return plan.Command{Program: programName(argv[at]), Prefix: argv[:at+1], Args: argv[at+1:], Dir: dir, Env: slices.Concat(env, settings)}
}

func leadingSettings(argv []string) []string {
	end := slices.IndexFunc(argv[1:], func(word string) bool { return !shell.IsAssignment(word) })
	if programName(argv[0]) != "env" || end < 0 {
		return nil
	}
	return argv[1 : 1+end]
}

// interpreterWords returns how many words come before the interpreted program, or 0.
func interpreterWords(argv []string, dir string) int {
	switch name := programName(argv[0]); {
	case pytest.Interpreter.MatchString(name):
		return beforeModule(argv, 1, pythonFlags)
	case name == "coverage" && len(argv) > 1 && argv[1] == "run":
		return beforeModule(argv, 2, coverageFlags)
	case name == "node" || name == "nodejs":
		return beforePackageScript(argv, dir)
	default:
		return 0
	}
}

func beforeModule(argv []string, at int, flags plan.Flags) int {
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

func beforePackageScript(argv []string, dir string) int {
	at := 1
	for _, argument := range (plan.Flags{"-r", "--require", "--import", "--loader", "--experimental-loader"}).Parse(argv[1:]) {
		if argument.Flag == "--test" {
			return 0
		}
		if argument.Flag == "" {
			if isOfAPackage(argument.Value, dir) {
				return at
			}
			return 0
		}
		at += len(argument.Words)
	}
	return 0
}

// isOfAPackage also knows a command that was installed globally, which is a link into node_modules.
func isOfAPackage(script, dir string) bool {
	script = disk.From(dir, script)
	target, _ := filepath.EvalSymlinks(script)
	return packageScript.MatchString(script) || packageScript.MatchString(target)
}

// isPythonWrapper reports whether a shell script has taken the name of pytest or Python. It may set
// PYTHONPATH, on which our plugin lies, so the runner is met behind it. A version manager's
// shim, and what pip writes where the interpreter's path is long, only start the program.
func isPythonWrapper(command plan.Command) bool {
	first := command.Prefix[0]
	if name := programName(first); !pytest.Interpreter.MatchString(name) && !strings.HasPrefix(name, "py") {
		return false
	}
	path, _ := proc.LookPath(first, command.Dir, proc.Environ(command.Env))
	return shellScript.MatchString(proc.ScriptHead(path)) && !pytest.StartsPython(command) && filepath.Base(filepath.Dir(path)) != "shims"
}

func programName(word string) string {
	name := filepath.Base(word)
	for _, extension := range []string{".exe", ".cmd", ".js", ".mjs", ".cjs"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}
