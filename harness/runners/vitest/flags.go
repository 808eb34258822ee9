package vitest

import (
	"slices"
	"strings"

	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

var valueFlags = plan.Flags{
	"--root", "-r", "--config", "-c", "--testNamePattern", "-t", "--dir", "--reporter", "--outputFile", "--mode", "--workspace",
	"--pool", "--execArgv", "--vmMemoryLimit", "--maxWorkers", "--minWorkers", "--environment", "--shard", "--testTimeout",
	"--hookTimeout", "--retry", "--repeats", "--diff", "--exclude", "--project", "-p", "--slowTestThreshold", "--teardownTimeout",
	"--maxConcurrency", "--attachmentsDir", "--configLoader", "--tagsFilter", "--browser", "--fsModuleCachePath",
}

// These take the next word if there is one.
var optionalValueFlags = []string{"--bail", "--changed", "--silent", "--api", "--inspect", "--inspectBrk", "--mergeReports"}

var subcommands = []string{"run", "related", "watch", "dev", "bench", "init", "list", "doctor", "complete"}

func parse(args []string) plan.Arguments {
	return jsrunner.Gather(jsrunner.ParseCamel(valueFlags, args), func(flag plan.Argument, next string) bool {
		if len(flag.Words) > 1 || strings.Contains(flag.Words[0], "=") || slices.Contains(subcommands, next) {
			return false
		}
		// Of the options within a group, such as --coverage.provider, most take a value.
		return slices.Contains(optionalValueFlags, flag.Flag) || strings.Contains(flag.Flag, ".") && !strings.HasSuffix(flag.Flag, ".enabled")
	})
}

func cutSubcommand(arguments plan.Arguments) (verb string, rest plan.Arguments) {
	at := slices.IndexFunc(arguments, func(argument plan.Argument) bool { return argument.Flag == "" })
	if at < 0 || !slices.Contains(subcommands, arguments[at].Value) {
		return "", arguments
	}
	return arguments[at].Value, slices.Concat(arguments[:at], arguments[at+1:])
}

func subcommand(arguments plan.Arguments) string {
	verb, _ := cutSubcommand(arguments)
	return verb
}
