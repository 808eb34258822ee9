// Package rspec starts RSpec: in one process, or as a process for each file.
package rspec

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/harness/runners/plan"
)

// Runner is RSpec.
var Runner = plan.Runner{
	Name:         "rspec",
	Recognises:   recognises,
	Plan:         planRun,
	Files:        files,
	Find:         find,
	SelectsTests: true,
}

var (
	//go:embed runparity_rspec.rb
	listener []byte
	//go:embed runparity_reports.rb
	diverter []byte
)

const listenerFile = "runparity_rspec.rb"

var valued = plan.Flags{
	"-I", "-r", "--require", "-O", "--options", "--order", "--seed", "--failure-exit-code", "--error-exit-code",
	"--drb-port", "-f", "--format", "-o", "--out", "--deprecation-out", "-P", "--pattern", "--exclude-pattern",
	"-e", "--example", "-E", "--example-matches", "-t", "--tag", "--default-path",
}

func parse(args []string) plan.Arguments {
	flags := valued
	// --profile takes a count, or nothing.
	if at := slices.IndexFunc(args, func(word string) bool { return word == "-p" || word == "--profile" }); at >= 0 &&
		at+1 < len(args) && strings.Trim(args[at+1], "0123456789") == "" {
		flags = append(slices.Clone(valued), args[at])
	}
	return flags.Parse(args)
}

// With these RSpec runs no example, or, with --bisect, many runs of its own choice.
var noRun = []string{"-h", "--help", "-v", "--version", "--init", "--dry-run", "--bisect"}

func recognises(command plan.Command) bool {
	if command.Program != "rspec" {
		return false
	}
	return !parse(command.Args).Has(noRun...) && !parse(strings.Fields(command.Getenv("SPEC_OPTS"))).Has(noRun...)
}

func planRun(ctx context.Context, request *plan.Request) ([]plan.Process, error) {
	if request.Mode != capture.Multi && request.Files == nil && request.Tests == nil {
		process, err := newProcess(request, "", request.Command.Args)
		return []plan.Process{process}, err
	}
	arguments := parse(request.Command.Args)
	groups, err := chosenTargets(ctx, request, arguments.Operands())
	if err != nil || len(groups) == 0 {
		return nil, err
	}
	if request.Mode != capture.Multi {
		var all fileTargets
		for _, group := range groups {
			all.targets = append(all.targets, group.targets...)
		}
		groups = []fileTargets{all}
	}
	flags := flagsForTargets(request, arguments)
	processes := make([]plan.Process, len(groups))
	for i, group := range groups {
		if processes[i], err = newProcess(request, group.file, slices.Concat(group.targets, flags)); err != nil {
			return nil, err
		}
	}
	return processes, nil
}

func flagsForTargets(request *plan.Request, arguments plan.Arguments) []string {
	flags := arguments.WithoutOperands().Without("-P", "--pattern").Words()
	// RSpec adds the files of a pattern such as spec/**/*.rb to those named, unless it opens with **.
	if request.Additions != plan.AddNothing || plan.Mentions(request.Command.Dir, ".rspec", "--pattern", "-P") {
		flags = append(flags, "--pattern", "**/*_spec.rb")
	}
	// A seed keeps the order of any subset.
	if request.Tests != nil && !arguments.Has("--order", "--seed") {
		flags = append(flags, "--order", "defined")
	}
	return flags
}

func newProcess(request *plan.Request, name string, args []string) (plan.Process, error) {
	if request.Additions == plan.AddNothing {
		return plan.Process{Name: name, Argv: request.Command.With(args...)}, nil
	}
	path, err := request.Install(listenerFile, listener)
	if err != nil {
		return plan.Process{}, err
	}
	side := request.NewPath(".jsonl")
	var env []string
	if request.DivertsReports() {
		env, err = divertReports(request)
	}
	return plan.Process{
		Name: name, Argv: request.Command.With(requiring(path, args)...),
		Env: append(env, plan.SideVariable+"="+side), Side: side,
	}, err
}

// divertReports returns the environment in which one RSpec leaves its report files and SimpleCov's as they are.
func divertReports(request *plan.Request) ([]string, error) {
	path, err := request.Install(filepath.Join("ruby", "runparity_reports.rb"), diverter)
	return []string{
		plan.ReportsVariable + "=" + request.NewPath(".reports"),
		request.Command.Prepend("RUBYLIB", filepath.Dir(path), string(os.PathListSeparator)),
		request.Command.Prepend("RUBYOPT", "-rrunparity_reports", " "),
	}, err
}

func requiring(path string, args []string) []string {
	return slices.Concat([]string{"--require", path}, args)
}

func find(dir string) []string {
	if specs, _ := plan.Glob(dir, "spec/**/*_spec.rb"); len(specs) == 0 {
		return nil
	}
	bundled := plan.Mentions(dir, "Gemfile", "rspec") || plan.Mentions(dir, "Gemfile.lock", "rspec-core")
	switch {
	case bundled:
		return []string{"bundle", "exec", "rspec"}
	case plan.Exists(dir, ".rspec") || plan.Mentions(dir, "spec/spec_helper.rb", "RSpec") || !plan.Exists(dir, "Gemfile"):
		return []string{"rspec"}
	default:
		return nil
	}
}
