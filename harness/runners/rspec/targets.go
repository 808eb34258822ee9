package rspec

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"runparity/adapters/capture"
	"runparity/harness/runners/plan"
)

// fileTargets is the arguments that select examples of one file.
type fileTargets struct {
	file    string
	targets []string
}

// What follows a file's name in "spec/a_spec.rb:12:30" and "spec/a_spec.rb[1:2,3:1]".
var filter = regexp.MustCompile(`(:\d+)+$|\[[\d\s:,]+\]$`)

func chosenTargets(ctx context.Context, request *plan.Request, operands []string) ([]fileTargets, error) {
	if request.Tests != nil {
		return exampleTargets(request)
	}
	chosen := request.Files
	if request.Mode == capture.Multi {
		listed, err := list(ctx, request.Command)
		if err != nil {
			return nil, err
		}
		if chosen == nil {
			chosen = listed.Files
		}
		if err := request.CheckDivisible(listed.Shared, len(chosen), ""); err != nil {
			return nil, err
		}
	}
	// A command that names single examples must not grow to their whole files.
	typed := map[string][]string{}
	for _, operand := range operands {
		file := relative(request.Command.Dir, filter.ReplaceAllString(operand, ""))
		typed[file] = append(typed[file], operand)
	}
	groups := make([]fileTargets, len(chosen))
	for i, file := range chosen {
		groups[i] = fileTargets{file, typed[relative(request.Command.Dir, file)]}
		if groups[i].targets == nil {
			groups[i].targets = plan.Operands(file)
		}
	}
	return groups, nil
}

// exampleTargets keeps the order of the files. Within one, RSpec decides.
func exampleTargets(request *plan.Request) ([]fileTargets, error) {
	files, err := request.SelectedFiles()
	if err != nil {
		return nil, err
	}
	positions, places := map[string][]string{}, map[string][]string{}
	for _, test := range request.Tests {
		switch position := filter.FindString(test.ID); {
		case strings.HasPrefix(position, "["):
			positions[test.File] = append(positions[test.File], strings.Trim(position, "[]"))
		case test.Line > 0:
			places[test.File] = append(places[test.File], fmt.Sprintf("%s:%d", operand(test.File), test.Line))
		default:
			return nil, fmt.Errorf("cannot select example %q: the output gives neither its id nor its line", test.FullName())
		}
	}
	groups := make([]fileTargets, len(files))
	for i, file := range files {
		groups[i] = fileTargets{file, places[file]}
		for some := range slices.Chunk(positions[file], positionsPerArgument) {
			groups[i].targets = append(groups[i].targets, operand(file)+"["+strings.Join(some, ",")+"]")
		}
	}
	return groups, nil
}

// Linux limits one argument to 128 KiB.
const positionsPerArgument = 2000

func operand(file string) string { return plan.Operands(file)[0] }

func relative(dir, file string) string { return filepath.ToSlash(plan.Relative(dir, file)) }

// listing is what RSpec would run.
type listing struct {
	Files []string `json:"files"`
	plan.Shared
}

func files(ctx context.Context, request *plan.Request) ([]string, error) {
	listed, err := list(ctx, request.Command)
	return listed.Files, err
}

// list asks RSpec, since options files and spec_helper.rb can set the patterns.
func list(ctx context.Context, command plan.Command) (listing, error) {
	var listed listing
	_, text, err := command.AskToWrite(ctx, func(request *plan.Request) plan.Process {
		answer := request.NewPath(".json")
		env := append(divertReports(request), "RUNPARITY_LIST="+answer)
		return plan.Process{Argv: withListener(request, command.Args), Env: env, Side: answer}
	})
	if text != nil || err == nil {
		err = json.Unmarshal(text, &listed)
	}
	if err != nil {
		return listed, fmt.Errorf("cannot list RSpec's files: %w", err)
	}
	// Ruby spells its working folder without links.
	dir, err := filepath.EvalSymlinks(command.Dir)
	for i, file := range listed.Files {
		listed.Files[i] = relative(dir, file)
	}
	return listed, err
}
