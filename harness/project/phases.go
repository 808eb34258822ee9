// Package project finds the commands that check a repository.
//
// A Phase, such as lint or test, has a few usual names. Open reads what the repository defines under any name, in
// forge-ci.toml, package.json, a justfile and a Makefile, and a phase takes the first file that has one of its names.
// The files are only read: neither make nor just is asked.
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
	unnamed := func(phase Phase) bool { return len(names) > 0 && !slices.Contains(names, phase.Name) }
	return slices.DeleteFunc(slices.Clone(Phases), unnamed), nil
}

// source is the command line of each target that one file defines.
type source map[string]string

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
	for _, commands := range p.sources {
		for _, name := range phase.targets {
			if command := commands[name]; command != "" {
				return command
			}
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
	commands := source{
		"typecheck": forge.Typecheck.Command, "lint": forge.Lint.Command, "test": forge.Test.Command,
		"e2e": forge.Test.Integration.Command, "build": forge.Build.Command,
	}
	for name, command := range commands {
		commands[name] = strings.TrimSpace(strings.ReplaceAll(command, "\r\n", "\n"))
	}
	return commands, nil
}

func packageSource(dir string) (source, error) {
	manifest, err := plan.ReadPackage(dir)
	if err != nil {
		return nil, err
	}
	commands, run := source{}, shell.Join(plan.ScriptRunner(dir))
	for name := range manifest.Scripts {
		if manifest.HasScript(name) {
			commands[name] = run + " " + name
		}
	}
	return commands, nil
}
