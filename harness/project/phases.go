// Package project finds the commands that check a repository.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"runparity/adapters/lines"
	"runparity/adapters/sys/shell"
	"runparity/harness/runners/plan"
)

// Phase is one kind of check.
type Phase struct {
	Name       string
	NeedsTests bool     // it passes on results, not on its exit code alone
	targets    []string // what scripts and recipes call it, best first
}

// Phases lists the phases in the order that they run.
var Phases = []Phase{
	{Name: "typecheck", targets: []string{"typecheck", "type-check", "check-types"}},
	{Name: "lint", targets: []string{"lint"}},
	{Name: "test", NeedsTests: true, targets: []string{"test"}},
	{Name: "e2e", NeedsTests: true, targets: []string{"e2e", "test:e2e", "test-e2e"}},
	{Name: "build", targets: []string{"build"}},
}

// Sources names where targets are looked for, in order.
const Sources = "forge-ci.toml, package.json, justfile or Makefile"

// Choose returns the named phases in their order; with no name, all.
func Choose(names []string) ([]Phase, error) {
	var known []string
	for _, phase := range Phases {
		known = append(known, phase.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown phase %q: use %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(Phases), func(p Phase) bool { return len(names) > 0 && !slices.Contains(names, p.Name) }), nil
}

// source looks up a phase in one file, which was read once.
type source func(Phase) string

// Project is a folder with its targets.
type Project struct {
	Dir     string
	sources []source
}

// Open reads the nearest folder, from dir up to root, that has any file of Sources.
// With an error, the project has only its Dir.
func Open(dir, root string) (*Project, error) {
	for {
		project := &Project{Dir: dir}
		for _, read := range []func(string) (source, error){forgeSource, packageSource, justfile.source, makefile.source} {
			found, err := read(dir)
			if err == nil {
				project.sources = append(project.sources, found)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return project, err
			}
		}
		if len(project.sources) > 0 || dir == root || dir == filepath.Dir(dir) {
			return project, nil
		}
		dir = filepath.Dir(dir)
	}
}

// Target returns the phase's command line, or "". None is ever invented.
func (p *Project) Target(phase Phase) string {
	for _, lookUp := range p.sources {
		if target := lookUp(phase); target != "" {
			return target
		}
	}
	return ""
}

func forgeSource(dir string) (source, error) {
	const name = "forge-ci.toml"
	text, err := lines.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	type section struct{ Command string }
	var forge struct {
		Typecheck, Lint, Build section
		Test                   struct {
			Command     string
			Integration section
		}
	}
	var invalid *toml.DecodeError
	if err := toml.Unmarshal(text, &forge); errors.As(err, &invalid) {
		line, _ := invalid.Position()
		problem := strings.TrimPrefix(err.Error(), "toml: ")
		if strings.Contains(problem, "struct") {
			problem = `a phase is a table with one string, as in [test] and, below it, command = "pytest -q"`
		}
		return nil, fmt.Errorf("%s: line %d: %s", name, line, problem)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	commands := map[string]string{
		"typecheck": forge.Typecheck.Command, "lint": forge.Lint.Command, "test": forge.Test.Command,
		"e2e": forge.Test.Integration.Command, "build": forge.Build.Command,
	}
	return func(phase Phase) string {
		return strings.TrimSpace(strings.ReplaceAll(commands[phase.Name], "\r\n", "\n"))
	}, nil
}

func packageSource(dir string) (source, error) {
	manifest, err := plan.ReadPackage(dir)
	if err != nil {
		return nil, err
	}
	return func(phase Phase) string {
		at := slices.IndexFunc(phase.targets, manifest.HasScript)
		if at < 0 {
			return ""
		}
		return shell.Join(plan.ScriptCommand(dir, phase.targets[at]))
	}, nil
}
