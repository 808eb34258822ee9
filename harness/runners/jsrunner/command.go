package jsrunner

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runparity/harness/runners/plan"
)

// Find returns the command of a runner that the package in dir depends on. It never downloads one.
func Find(dir, runner string, args ...string) []string {
	if manifest, err := plan.ReadPackage(dir); err != nil || !manifest.Needs(runner) {
		return nil
	}
	return append([]string{"npx", "--no-install", runner}, args...)
}

// Workers is the number to ask for in multi mode: with one, these runners may start none.
func Workers(request *plan.Request) string { return strconv.Itoa(max(request.Jobs, 2)) }

// IsOn reports whether any of the switches is given, and not as --switch=false.
func IsOn(arguments plan.Arguments, switches ...string) bool {
	return slices.ContainsFunc(arguments.Values(switches...), func(value string) bool { return value != "false" })
}

// WatchError refuses a run that would wait for changes.
func WatchError(runner string) error {
	return fmt.Errorf("%s would watch for changes and never end: leave the watch option out of the command", runner)
}

var kebab = regexp.MustCompile(`\b-[a-z]`)

func camel(flag string) string {
	return kebab.ReplaceAllStringFunc(flag, func(joint string) string { return strings.ToUpper(joint[1:]) })
}

// ParseCamel reads args for a runner that takes --max-workers for --maxWorkers. Each Flag has the second spelling.
func ParseCamel(flags plan.Flags, args []string) plan.Arguments {
	flags = slices.Clone(flags)
	for _, word := range args {
		if slices.Contains(flags, camel(word)) {
			flags = append(flags, word)
		}
	}
	arguments := flags.Parse(args)
	for i := range arguments {
		arguments[i].Flag = camel(arguments[i].Flag)
	}
	return arguments
}

// Gather gives a flag the operands after it that are its values.
func Gather(arguments plan.Arguments, takes func(flag plan.Argument, next string) bool) plan.Arguments {
	var gathered plan.Arguments
	for _, argument := range arguments {
		if last := len(gathered) - 1; last >= 0 && argument.Flag == "" && gathered[last].Flag != "" && takes(gathered[last], argument.Value) {
			gathered[last].Words = slices.Concat(gathered[last].Words, argument.Words)
		} else {
			gathered = append(gathered, argument)
		}
	}
	return gathered
}

// Add puts flags after the others, but before a "--".
func Add(args []string, flags ...string) []string {
	at := slices.Index(args, "--")
	if at < 0 {
		at = len(args)
	}
	return slices.Concat(args[:at], flags, args[at:])
}
