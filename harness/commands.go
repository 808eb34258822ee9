package harness

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/shell"
	"runparity/harness/proc"
	"runparity/harness/runners/plan"
)

// CommandLine returns what a person in the folder from would type to run the
// suite with these options. Each process is put behind the words of wrapper.
func (s Suite) CommandLine(ctx context.Context, options Options, from string, wrapper []string) (string, error) {
	options.Liberty = plan.Plain
	runner, request := s.request(options)
	processes, err := runner.Plan(ctx, request)
	if err != nil {
		return "", err
	}
	var commands []string
	for _, process := range processes {
		if dir := cmp.Or(process.Dir, s.Dir); dir != from {
			commands, from = append(commands, "cd "+shell.Quote(nearPath(from, dir))), dir
		}
		commands = append(commands, shell.Join(slices.Concat(wrapper, typedArgv(process, request.Command))))
	}
	return strings.Join(commands, " && "), nil
}

// TypedLine is CommandLine for a wrapper that is given the suite's own command.
func (s Suite) TypedLine(from string, wrapper []string) string {
	if len(s.Env) > 0 {
		wrapper = slices.Concat([]string{"env"}, s.Env, wrapper)
	}
	line := shell.Join(slices.Concat(wrapper, s.Command))
	if s.Dir == from {
		return line
	}
	return "cd " + shell.Quote(nearPath(from, s.Dir)) + " && " + line
}

// typedArgv spells out a process's settings. A changed PATH is long, so the program's own path stands for it.
func typedArgv(process plan.Process, command plan.Command) []string {
	argv, env := slices.Clone(process.Argv), slices.Concat(command.Env, process.Env)
	found, _ := proc.LookPath(argv[0], command.Dir, proc.Environ(env))
	if usual, _ := proc.LookPath(argv[0], command.Dir, proc.Environ(nil)); found != usual && found != "" {
		argv[0] = nearPath(command.Dir, found)
	}
	settings := slices.DeleteFunc(env, func(entry string) bool { return !shell.IsAssignment(entry) || strings.HasPrefix(entry, "PATH=") })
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
