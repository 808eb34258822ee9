package runners

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/shell"
	"runparity/harness/proc"
	"runparity/harness/runners/plan"
)

// launcher is a program that starts another, named after its own flags.
type launcher struct {
	words []string
	flags plan.Flags
}

var npxFlags = plan.Flags{"-p", "--package", "--prefix", "-w", "--workspace"}

var launchers = []launcher{
	{[]string{"npx"}, npxFlags},
	{[]string{"npm", "exec"}, npxFlags},
	{[]string{"pnpm", "exec"}, nil},
	{[]string{"yarn", "exec"}, nil},
	{[]string{"bunx"}, nil},
	{[]string{"bundle", "exec"}, nil},
	{[]string{"poetry", "run"}, nil},
	{[]string{"pipenv", "run"}, nil},
	{[]string{"pdm", "run"}, nil},
	{[]string{"uv", "run"}, plan.Flags{
		"--with", "--with-editable", "--with-requirements", "-p", "--python", "--extra", "--group", "--only-group",
		"--no-group", "--package", "--project", "--env-file", "--index",
	}},
}

var (
	python      = regexp.MustCompile(`^(python|pypy|py)[\d.]*$`)
	pythonFlags = plan.Flags{"-X", "-W", "-m"}
	// The script of a package's command, as in: node node_modules/jest/bin/jest.js
	packageScript = regexp.MustCompile(`(^|[/\\])node_modules[/\\]`)
)

// unwrap looks through launchers and simple package scripts to the runner.
func unwrap(argv []string, dir string, env []string) plan.Command {
	command := plan.Command{Dir: dir, Env: slices.Clone(env)}
	at := 0
	for at < len(argv) {
		if words := script(argv[at:], dir, command.Env); words != nil && at == 0 && command.Script == nil {
			command.Script, argv = argv, words
			command.Env = append(command.Env, "PATH="+plan.PackageBins(dir)+command.Getenv("PATH"))
			continue
		}
		// The settings of env move to Command.Env, where a runner can add to them.
		if settings := leadingSettings(argv[at:]); len(settings) > 0 && at == 0 {
			command.Env, argv, command.Script = append(command.Env, settings...), argv[1+len(settings):], nil
			continue
		}
		skipped := launcherWords(argv[at:])
		if skipped == 0 || at+skipped >= len(argv) {
			break
		}
		at += skipped
	}
	command.Program, command.Launcher, command.Args = programName(argv[at]), argv[:at+1], argv[at+1:]
	return command
}

func leadingSettings(argv []string) []string {
	if name := programName(argv[0]); name != "env" && name != "cross-env" {
		return nil
	}
	end := slices.IndexFunc(argv[1:], func(word string) bool { return !shell.IsAssignment(word) })
	if end < 0 {
		return nil
	}
	return argv[1 : 1+end]
}

// launcherWords returns how many words come before the launched program, or 0.
func launcherWords(argv []string) int {
	name := programName(argv[0])
	if python.MatchString(name) {
		if at, first := firstOperand(argv[1:], pythonFlags, "-m"); first.Flag == "-m" && len(first.Words) == 2 {
			return at + 2
		}
		return 0
	}
	if name == "node" {
		at, first := firstOperand(argv[1:], plan.Flags{"-r", "--require", "--import", "--loader"}, "--test")
		if first.Flag == "" && packageScript.MatchString(first.Value) {
			return at + 1
		}
		return 0
	}
	for _, candidate := range launchers {
		n := len(candidate.words)
		if name == candidate.words[0] && len(argv) > n && slices.Equal(argv[1:n], candidate.words[1:]) {
			at, _ := firstOperand(argv[n:], candidate.flags, "")
			return n + at
		}
	}
	return 0
}

// firstOperand returns the first argument that is an operand or the flag, and the index of its first word.
func firstOperand(args []string, flags plan.Flags, flag string) (int, plan.Argument) {
	at := 0
	for _, argument := range flags.Parse(args) {
		if argument.Flag == "" || argument.Flag == flag {
			return at, argument
		}
		at += len(argument.Words)
	}
	return at, plan.Argument{}
}

// script returns the words of the package script that argv runs, if it is one
// simple command with no script before or after it.
func script(argv []string, dir string, env []string) []string {
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, argv[0]) || len(argv) < 2 {
		return nil
	}
	name, extra := argv[1], argv[2:]
	switch {
	case (name == "run" || name == "run-script") && len(extra) > 0:
		name, extra = extra[0], extra[1:]
	case (name == "test" || name == "t") && argv[0] != "bun":
		name = "test"
	default:
		return nil
	}
	if argv[0] == "npm" && len(extra) > 0 {
		if extra[0] != "--" {
			return nil
		}
		extra = extra[1:]
	}
	manifest, err := plan.ReadPackage(dir)
	if err != nil || !manifest.HasScript(name) || manifest.HasScript("pre"+name) || manifest.HasScript("post"+name) {
		return nil
	}
	words, simple := shell.Words(manifest.Scripts[name], dir, proc.Environ(env))
	if !simple {
		return nil
	}
	return append(words, extra...)
}

func programName(word string) string {
	name := filepath.Base(word)
	for _, extension := range []string{".exe", ".cmd", ".js", ".mjs", ".cjs"} {
		name = strings.TrimSuffix(name, extension)
	}
	name, _, _ = strings.Cut(name, "@")
	return name
}
