// Package gotest starts go test.
//
// Single mode runs one package's process at a time, and multi mode gives each top-level test a process of its own.
// There is no side channel: -json is added to a command that would not name its tests, and is shown as text again.
// Results are never taken from go's cache. Flags are read as go reads them, GOFLAGS included.
//
// A plan is always made of go test commands. For one that runs only some tests, shortcut starts the package's test
// binary as go would, and prints what go would. That binary is compiled once, and kept while its sources stay the same.
package gotest

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"runparity/adapters/capture"
	formats "runparity/adapters/formats/gotest"
	"runparity/harness/runners/plan"
)

// Runner is go test.
var Runner = plan.Runner{
	Name:       "gotest",
	Called:     "go test",
	Programs:   "go",
	TimeLimit:  `test timed out after`,
	OwnClock:   true,
	Recognises: func(command plan.Command) bool { _, ok := parseCall(command); return ok },
	Plan:       planProcesses,
	Files: func(ctx context.Context, command plan.Command) ([]string, error) {
		c, _ := parseCall(command)
		tested, _, err := c.listPackages(ctx)
		return tested, err
	},
	Find: plan.FindBy("go.mod", "go", "test", "./..."),
	Version: func(ctx context.Context, command plan.Command) string {
		c, _ := parseCall(command)
		return c.goEnv(ctx).GOVERSION
	},
	OwnOrder:     ownOrder,
	Varies:       []capture.Axis{capture.OrderAxis, capture.PaceAxis},
	Shortcut:     shortcut,
	SelectsTests: true,
}

// part is the call for one process.
type part struct {
	name string
	call
	undivided bool // a whole package in multi mode
}

func planProcesses(ctx context.Context, request *plan.Request) ([]plan.Process, error) {
	c := readCall(ctx, request.Command)
	// A cached result is no run: a flake would never show.
	if _, given := c.value("count"); !given {
		c = c.with("count", "1")
	}
	addsJSON := request.Additions <= plan.AddForPipe && !c.isOn("v") && !c.isOn("json")
	reorders := request.Order != "" && !c.replays(request.Order)
	c, err := c.paced(request).shuffled(request)
	if err != nil {
		return nil, err
	}
	if addsJSON {
		c = c.with("json", "")
	}
	parts, err := divide(ctx, request, c, reorders)
	if err != nil {
		return nil, err
	}
	processes := make([]plan.Process, len(parts))
	for i, part := range parts {
		if request.DivertsReports() {
			part.call = part.divertProfiles(request)
		}
		processes[i] = part.process(request, addsJSON)
	}
	return processes, nil
}

func (c call) divertProfiles(request *plan.Request) call {
	if !slices.ContainsFunc(profileFlags, c.isOn) {
		return c
	}
	folder := request.ReportsFolder()
	for _, flag := range profileFlags {
		if c.isOn(flag) {
			c = c.with(flag, filepath.Join(folder, flag))
		}
	}
	return c
}

func (p part) process(request *plan.Request, addsJSON bool) plan.Process {
	process := plan.Process{Name: p.name, Formats: []string{formats.Text.Name}}
	if p.undivided {
		process.Confirm = request.ConfirmUndivided(
			"go test -list does not name the tests of " + p.name + "; look at its TestMain")
	}
	if addsJSON {
		process.Display = formats.NewDisplay
		if request.Additions == plan.AddForPipe {
			process.Display = func(to io.Writer) io.WriteCloser { return formats.NewPlainDisplay(to, len(p.packages) == 0) }
		}
	}
	if p.isOn("json") {
		process.Formats = []string{formats.JSON.Name}
	}
	process.Argv, process.RanAll = p.argv(), p.ranAll
	return process
}
