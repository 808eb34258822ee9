package node

import (
	_ "embed"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

var (
	//go:embed reporter.cjs
	sideReporter []byte // writes to the side file, and nothing to its destination
	//go:embed loader.mjs
	loader []byte
	//go:embed default.mjs
	defaultReporter []byte
	//go:embed watch.cjs
	watcher []byte
)

const (
	reporterFlag    = "--test-reporter"
	destinationFlag = "--test-reporter-destination"
)

// addSideChannel returns the flags that add the side reporter and leave the console as it was.
func addSideChannel(request *plan.Request, options plan.Arguments, process *plan.Process) []string {
	all := slices.Concat(nodeOptions(request.Command), options)
	reporters, destinations := all.Values(reporterFlag), all.Values(destinationFlag)
	// A flag would override the reporters of a configuration file, and permissions would deny the side file.
	if all.Has(configFlags...) || all.Has(permissionFlags...) {
		return nil
	}
	var flags []string
	if len(reporters) == 0 && len(destinations) == 0 {
		path := jsrunner.Install(request, "default.mjs", defaultReporter)
		flags, reporters = []string{reporterFlag + "=" + jsrunner.FileURL(path)}, []string{path}
	}
	if len(reporters) == 1 && len(destinations) == 0 {
		flags, destinations = append(flags, destinationFlag+"=stdout"), []string{"stdout"}
	}
	if len(reporters) != len(destinations) {
		return nil // Node says what is wrong
	}
	jsrunner.Install(request, "reporter.cjs", sideReporter)
	flags = append(flags, "--require="+jsrunner.Install(request, "watch.cjs", watcher),
		reporterFlag+"="+jsrunner.FileURL(jsrunner.Install(request, "loader.mjs", loader)))
	// Node colours its workers' output if any destination is a terminal, so none may be added.
	destination := "stdout"
	if !slices.Contains(destinations, destination) {
		destination = filepath.Join(request.Scratch, "unused")
	}
	request.AddSide(process)
	process.Env = append(process.Env, "RUNPARITY_WATCH="+process.Side)
	return append(flags, destinationFlag+"="+destination)
}

var coverageLimits = []string{"--test-coverage-lines", "--test-coverage-branches", "--test-coverage-functions"}

// divertReports returns the options of a retry, and gives the process its NODE_OPTIONS.
func divertReports(request *plan.Request, options plan.Arguments, process *plan.Process) plan.Arguments {
	inherited := nodeOptions(request.Command)
	if diverted := forRetry(request, inherited).Words(); !slices.Equal(diverted, inherited.Words()) {
		for i, word := range diverted {
			diverted[i] = jsrunner.QuoteOption(word)
		}
		process.Env = append(process.Env, "NODE_OPTIONS="+strings.Join(diverted, " "))
	}
	return forRetry(request, options)
}

func forRetry(request *plan.Request, options plan.Arguments) plan.Arguments {
	options = options.Without("--test-rerun-failures")
	// The first attempt has judged the coverage, which a few tests cannot reach.
	if request.Tests != nil {
		options = options.Without(coverageLimits...)
	}
	for i, option := range options {
		if option.Flag == destinationFlag && option.Value != "stdout" && option.Value != "stderr" {
			path := request.NewPath("")
			options[i] = plan.Argument{Flag: destinationFlag, Value: path, Words: []string{destinationFlag + "=" + path}}
		}
	}
	return options
}

var reporting = plan.Reporting{
	Plan: func(request *plan.Request, trial plan.Trial) (plan.Process, error) {
		reporter := trial.Reporter
		if trial.IsPath() {
			reporter = jsrunner.FileURL(reporter)
		}
		truth := jsrunner.FileURL(request.Install("truth.cjs", sideReporter))
		process := plan.Process{Env: []string{workerVariable}, Argv: slices.Concat([]string{
			"node", "--test", reporterFlag + "=" + reporter, destinationFlag + "=stdout",
			reporterFlag + "=" + truth, destinationFlag + "=" + request.NewPath(""),
		}, request.Command.Args)}
		request.AddSide(&process)
		return process, jsrunner.LinkPackage(request, trial)
	},
	EndedWell: plan.ExitsOneIfRed,
	NotFound:  jsrunner.NotFound("ERR_MODULE_NOT_FOUND"),
	Installer: jsrunner.Installer,
	// Node counts a file that crashes as a failed test. A reporter may as well show it as an error of the run.
	Correct: func(truth *result.Report, crashes []result.RunError) {
		for _, crash := range crashes {
			isFile := func(test *result.Test) bool { return result.SameFile(test.Name, crash.File) }
			truth.Tests = slices.DeleteFunc(truth.Tests, isFile)
			truth.Counts, truth.Errors = result.Tally(truth.Tests), append(truth.Errors, crash)
		}
	},
}
