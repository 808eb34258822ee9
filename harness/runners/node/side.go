package node

import (
	_ "embed"
	"path/filepath"
	"slices"

	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

// sideReporter writes to the path in plan.SideVariable, and nothing to its destination.
//
//go:embed reporter.cjs
var sideReporter []byte

//go:embed loader.mjs
var loader []byte

//go:embed default.mjs
var defaultReporter []byte

//go:embed watch.cjs
var watcher []byte

const (
	watchVariable   = "RUNPARITY_WATCH"
	reporterFlag    = "--test-reporter"
	destinationFlag = "--test-reporter-destination"
)

// addSideChannel returns the flags that add the side reporter and leave the console as it was.
func addSideChannel(request *plan.Request, options plan.Arguments, process *plan.Process) ([]string, error) {
	all := slices.Concat(nodeOptions(request.Command), options)
	reporters, destinations := all.Values(reporterFlag), all.Values(destinationFlag)
	// A flag would override the reporters of a configuration file, and permissions would deny the side file.
	if all.Has(configFlags...) || all.Has("--permission", "--experimental-permission") {
		return nil, nil
	}
	var flags []string
	if len(reporters) == 0 && len(destinations) == 0 {
		path, err := request.Install(jsrunner.InstallFolder+"default.mjs", defaultReporter)
		if err != nil {
			return nil, err
		}
		flags, reporters = []string{reporterFlag + "=" + jsrunner.FileURL(path)}, []string{path}
	}
	if len(reporters) == 1 && len(destinations) == 0 {
		flags, destinations = append(flags, destinationFlag+"=stdout"), []string{"stdout"}
	}
	if len(reporters) != len(destinations) {
		return nil, nil // Node says what is wrong
	}
	if _, err := request.Install(jsrunner.InstallFolder+"reporter.cjs", sideReporter); err != nil {
		return nil, err
	}
	path, err := request.Install(jsrunner.InstallFolder+"loader.mjs", loader)
	if err != nil {
		return nil, err
	}
	watcherPath, err := request.Install(jsrunner.InstallFolder+"watch.cjs", watcher)
	if err != nil {
		return nil, err
	}
	// Node colours its workers' output if any destination is a terminal, so none may be added.
	destination := "stdout"
	if !slices.Contains(destinations, destination) {
		destination = filepath.Join(request.Scratch, "unused")
	}
	process.Side = request.NewPath(".jsonl")
	process.Env = append(process.Env, plan.SideVariable+"="+process.Side, watchVariable+"="+process.Side)
	return append(flags, "--require="+watcherPath, reporterFlag+"="+jsrunner.FileURL(path), destinationFlag+"="+destination), nil
}
