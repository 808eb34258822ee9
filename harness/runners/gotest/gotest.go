// Package gotest starts go test. Single mode runs one package's process at a
// time, and multi mode gives each top-level test a process of its own.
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

const name = "gotest"

// Runner is go test.
var Runner = plan.Runner{
	Name:       name,
	Recognises: func(command plan.Command) bool { _, ok := parseCall(command); return ok },
	Plan:       planProcesses,
	Files: func(ctx context.Context, request *plan.Request) ([]string, error) {
		c, _ := parseCall(request.Command)
		tested, _, err := c.listPackages(ctx)
		return tested, err
	},
	Find: func(dir string) []string {
		if !plan.Exists(dir, "go.mod") {
			return nil
		}
		return []string{"go", "test", "./..."}
	},
	Version: func(ctx context.Context, request *plan.Request) string {
		c, _ := parseCall(request.Command)
		return c.goEnv(ctx, "GOVERSION")
	},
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
	if request.Mode == capture.Single {
		c = c.with("p", "1")
	}
	parts, err := divide(ctx, request, c)
	if err != nil {
		return nil, err
	}
	processes := make([]plan.Process, len(parts))
	for i, part := range parts {
		if request.DivertsReports() {
			if part.call, err = part.divertProfiles(request); err != nil {
				return nil, err
			}
		}
		processes[i] = part.process(request.Additions)
	}
	return processes, nil
}

func (c call) divertProfiles(request *plan.Request) (call, error) {
	if !slices.ContainsFunc(profileFlags, c.isOn) {
		return c, nil
	}
	folder, err := request.ReportsFolder()
	for _, flag := range profileFlags {
		if c.isOn(flag) {
			c = c.with(flag, filepath.Join(folder, flag))
		}
	}
	return c, err
}

func divide(ctx context.Context, request *plan.Request, c call) ([]part, error) {
	if request.Mode == capture.Multi {
		if err := c.checkDivisible(); err != nil {
			return nil, err
		}
	}
	if request.Tests != nil {
		return selectTests(c, request.Tests, request.Mode == capture.Multi), nil
	}
	if request.Files != nil {
		if len(request.Files) == 0 {
			return nil, nil
		}
		tested, untested, err := c.listPackages(ctx)
		if err != nil {
			return nil, err
		}
		// Packages without tests can fail to build or vet, but cannot be a shard that passes. They go with the first package.
		if len(tested) == 0 || !slices.Contains(request.Files, slices.Min(tested)) {
			untested = nil
		}
		c = c.inPackages(slices.Concat(request.Files, untested)...)
	}
	if request.Mode == capture.Multi {
		return eachTest(ctx, request, c)
	}
	return []part{{call: c}}, nil
}

func (p part) process(additions plan.Additions) plan.Process {
	process := plan.Process{Name: p.name, Formats: []string{formats.Text.Name}}
	if p.undivided {
		process.Confirm = plan.ConfirmUndivided(name, "go test -list does not name the tests of "+p.name+"; look at its TestMain")
	}
	if additions <= plan.AddForPipe && !p.isOn("v") && !p.isOn("json") {
		p.call = p.with("json", "")
		if process.Display = formats.NewDisplay; additions == plan.AddForPipe {
			process.Display = func(to io.Writer) io.WriteCloser { return formats.NewPlainDisplay(to, len(p.packages) == 0) }
		}
	}
	if p.isOn("json") {
		process.Formats = []string{formats.JSON.Name}
	}
	process.Argv, process.RanAll = p.argv(), p.ranAll
	return process
}
