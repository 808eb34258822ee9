package harness

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
	"runparity/harness/runners/plan"
)

// CommandLine returns what a person in the folder from would type to run the suite with these options.
// Each process is put behind the words of prefix. Behind a wrapper, tests are run as its calls ran them.
func (s Suite) CommandLine(ctx context.Context, options Options, calls []*Call, from string, prefix []string) (string, error) {
	type part struct {
		suite   Suite
		options Options
	}
	var parts []part
	for i, call := range calls {
		isFirst := slices.IndexFunc(calls, func(other *Call) bool { return other.ID == call.ID && slices.Equal(other.Suite.Env, call.Suite.Env) }) == i
		if own, _ := call.share(options); isFirst && own.Tests != nil {
			parts = append(parts, part{call.Suite, own})
		}
	}
	if parts == nil || slices.ContainsFunc(options.Tests, func(test *result.Test) bool { return test.Call == 0 }) {
		parts = []part{{s, options}}
	}
	var commands []string
	for _, one := range parts {
		one.options.Additions = plan.AddNothing
		runner, request := one.suite.request(one.options)
		processes, err := runner.Processes(ctx, request)
		if err != nil {
			return "", err
		}
		for _, process := range processes {
			if dir := cmp.Or(process.Dir, one.suite.Dir); dir != from {
				commands, from = append(commands, "cd "+shell.Quote(nearPath(from, dir))), dir
			}
			commands = append(commands, one.suite.spell(slices.Concat(prefix, typedArgv(process, request.Command))))
		}
	}
	return strings.Join(commands, " && "), nil
}

// TypedLine is CommandLine for a prefix that is given the suite's own command.
func (s Suite) TypedLine(from string, prefix []string) string {
	if len(s.Env) > 0 {
		prefix = slices.Concat([]string{"env"}, s.Env, prefix)
	}
	line := s.spell(slices.Concat(prefix, s.Command))
	if s.Dir == from {
		return line
	}
	return "cd " + shell.Quote(nearPath(from, s.Dir)) + " && " + line
}

// spell is shell.Join, with variables for the shell to expand in place of their values.
func (s Suite) spell(words []string) string {
	secrets := s.secrets()
	var spelled []string
	for i, word := range words {
		source, hidden := s.line.Sources[word], secrets.Variables(word)
		switch {
		case source != "" && i > 0 && s.line.Sources[words[i-1]] == source: // one variable gave several words
		case source != "":
			spelled = append(spelled, secrets.Variables(source))
		case hidden != word:
			spelled = append(spelled, shell.QuoteAroundVariables(hidden))
		default:
			spelled = append(spelled, shell.Quote(word))
		}
	}
	return strings.Join(spelled, " ")
}

// wrappersOwn matches what npm, make, just and shells set for themselves.
var wrappersOwn = regexp.MustCompile(`^((npm_|PNPM_|YARN_|BERRY_|COREPACK_|MAKE_TERM|JUST_|BUNDLER_ORIG_|UV_RUN_)\w*|MAKEFLAGS|MAKELEVEL|MAKEOVERRIDES|MFLAGS|NODE|INIT_CWD|COLOR|EDITOR|PATH|PWD|OLDPWD|SHLVL|_)=`)

// typedArgv spells out a process's settings. A changed PATH is long, so the program's own path stands for it.
func typedArgv(process plan.Process, command plan.Command) []string {
	argv, env := slices.Clone(process.Argv), slices.Concat(command.Env, process.Env)
	found, _ := proc.LookPath(argv[0], command.Dir, proc.Environ(env))
	if usual, _ := proc.LookPath(argv[0], command.Dir, proc.Environ(nil)); found != usual && found != "" {
		argv[0] = found
	}
	for i := range min(len(command.Prefix), len(argv)) {
		argv[i] = nearPath(command.Dir, argv[i])
	}
	settings := slices.DeleteFunc(env, func(entry string) bool { return !shell.IsAssignment(entry) || wrappersOwn.MatchString(entry) })
	if len(settings) == 0 {
		return argv
	}
	return slices.Concat([]string{"env"}, settings, argv)
}

func nearPath(from, path string) string {
	if relative, err := filepath.Rel(from, path); err == nil && filepath.IsLocal(relative) {
		return "." + string(filepath.Separator) + relative
	}
	return path
}
