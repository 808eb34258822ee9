// Package cargo starts Rust's tests, with cargo test and with cargo-nextest.
//
// In single mode the tests of a binary share one process and run one at a
// time. In multi mode each test has a process of its own.
package cargo

import (
	"context"
	"errors"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/harness/runners/plan"
)

// Runner is cargo test.
var Runner = plan.Runner{
	Name: "cargo",
	Recognises: func(command plan.Command) bool {
		_, is := cargoTest(command)
		return is
	},
	Plan: func(ctx context.Context, request *plan.Request) ([]plan.Process, error) {
		call, _ := cargoTest(request.Command)
		return planCargo(ctx, request, call)
	},
	Files: func(ctx context.Context, request *plan.Request) ([]string, error) {
		call, _ := cargoTest(request.Command)
		targets, err := call.targets(ctx)
		return filesOf(targets), err
	},
	Find: func(dir string) []string {
		if !plan.Exists(dir, manifestName) {
			return nil
		}
		return []string{"cargo", "test", "--no-fail-fast"}
	},
	Version: func(ctx context.Context, request *plan.Request) string {
		call, _ := cargoTest(request.Command)
		return call.version(ctx)
	},
	SelectsTests: true,
}

func cargoTest(command plan.Command) (invocation, bool) {
	call, is := split(command, cargoValued, []string{"test", "t"})
	return call, is && command.Program == "cargo"
}

// cargo 1.95.0 (f2d3ce0bd 2026-03-21)
// cargo-nextest 0.9.132
func (c invocation) version(ctx context.Context, subcommand ...string) string {
	text, _ := c.command.Ask(ctx, slices.Concat(c.global, subcommand, []string{"--version"})...) // the run goes on without
	if words := strings.Fields(text); len(words) > 1 {
		return words[1]
	}
	return ""
}

func planCargo(ctx context.Context, request *plan.Request, call invocation) ([]plan.Process, error) {
	if request.Additions == plan.AddAll {
		call = call.namingTests()
	}
	if request.DivertsReports() {
		call.libtest = call.libtest.Without("--logfile")
	}
	if request.Mode != capture.AsTyped {
		call = call.with("--no-fail-fast")
		call.libtest = call.libtest.Without("--test-threads")
	}
	if request.Mode == capture.Single {
		call = call.withLibtest("--test-threads=1")
	}
	whole := request.Files == nil && request.Tests == nil
	if whole && (request.Mode != capture.Multi || call.own.Has("--doc")) {
		return []plan.Process{call.process("")}, nil
	}
	targets, err := call.targets(ctx)
	if isBuildFailure(err) {
		return []plan.Process{call.buildOnly().process("")}, nil
	} else if err != nil {
		return nil, err
	}
	if whole && request.Additions != plan.AddForPipe && call.suitsNextest(ctx, targets) {
		return call.underNextest(ctx, request, targets)
	}
	parts, err := partsOf(request, targets)
	if err != nil {
		return nil, err
	}
	var processes []plan.Process
	for _, p := range parts {
		planned, err := call.planPart(ctx, request.Mode, p)
		if err != nil {
			return nil, err
		}
		processes = append(processes, planned...)
	}
	if request.Mode != capture.Multi {
		return processes, nil
	}
	if why := (plan.Shared{Reports: call.libtest.Values("--logfile")}).WhyIndivisible(request, len(processes)); why != "" {
		return nil, &plan.NoModeError{Runner: "cargo", Mode: request.Mode, Why: why}
	}
	if len(processes) == 1 && len(parts) == 1 && parts[0].custom {
		processes[0].Confirm = plan.ConfirmUndivided("cargo", parts[0].file+" has a harness of its own, which only nextest can divide")
	}
	return processes, nil
}

// A build that fails is a failed run with the compiler's words in it, and no error of the plan.
func isBuildFailure(err error) bool {
	var failed *plan.FailedError
	return errors.As(err, &failed)
}

// namingTests drops the flags with which cargo names no binary, and libtest no passing test.
func (c invocation) namingTests() invocation {
	quiet := []string{"-q", "--quiet"}
	c.global = cargoValued.Parse(c.global).Without(quiet...).Words()
	c.own = c.own.Without(quiet...)
	c.libtest = slices.DeleteFunc(c.libtest.Without(quiet...), func(a plan.Argument) bool { return a.Flag == "--format" && a.Value == "terse" })
	return c
}

func (c invocation) planPart(ctx context.Context, mode capture.Mode, p part) ([]plan.Process, error) {
	c = c.aimed(p.target)
	var names []string
	for _, test := range p.tests {
		names = append(names, test.Name)
	}
	switch {
	case p.kind == "doc" && p.tests != nil:
		return []plan.Process{c.docTests(p).process(p.name())}, nil
	// rustdoc gives each doc test a process anyway.
	case p.kind == "doc", p.custom && p.tests == nil, mode != capture.Multi && p.tests == nil:
		return []plan.Process{c.process(p.name())}, nil
	case mode != capture.Multi:
		return []plan.Process{c.exactly(names...).process(p.name())}, nil
	case p.tests == nil:
		var err error
		if names, err = c.list(ctx); err != nil {
			return nil, err
		}
	}
	var processes []plan.Process
	for _, name := range names {
		processes = append(processes, c.exactly(name).process(p.name()+" "+name))
	}
	return processes, nil
}

func (c invocation) exactly(names ...string) invocation {
	c = c.unfiltered().withLibtest("--exact")
	for _, name := range names {
		c = c.withLibtest(name)
	}
	return c
}

// docTests selects by the documented item: rustdoc splits its filters at spaces, so no name can be given whole.
func (c invocation) docTests(p part) invocation {
	c = c.unfiltered()
	for _, test := range p.tests {
		filter, _, _ := strings.Cut(test.Name, " ")
		if filter == "(line" {
			filter = test.File
		}
		c = c.withLibtest(filter)
	}
	return c
}

// list returns the tests that the filters leave.
//
//	tests::halves: test
func (c invocation) list(ctx context.Context) ([]string, error) {
	c.own, c.libtest = c.own.Without("--message-format"), c.libtest.Without("--format")
	text, err := c.command.Ask(ctx, c.withLibtest("--list").withLibtest("--format=terse").args()...)
	var names []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if at := strings.LastIndex(line, ": "); at > 0 && (line[at:] == ": test" || line[at:] == ": benchmark") {
			names = append(names, line[:at])
		}
	}
	return names, err
}
