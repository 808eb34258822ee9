// Package runners recognises the test runner behind a command.
package runners

import (
	"fmt"
	"os"
	"strings"

	"runparity/adapters/sys/shell"
	"runparity/harness/runners/bats"
	"runparity/harness/runners/cargo"
	"runparity/harness/runners/gotest"
	"runparity/harness/runners/jest"
	"runparity/harness/runners/mocha"
	"runparity/harness/runners/node"
	"runparity/harness/runners/plan"
	"runparity/harness/runners/prove"
	"runparity/harness/runners/pytest"
	"runparity/harness/runners/rspec"
	"runparity/harness/runners/tcltest"
	"runparity/harness/runners/vitest"
)

var registry = []plan.Runner{
	gotest.Runner,
	cargo.Nextest,
	cargo.Runner,
	pytest.Runner,
	rspec.Runner,
	vitest.Runner,
	jest.Runner,
	mocha.Runner,
	node.Runner,
	tcltest.Runner,
	prove.Runner,
	bats.Runner,
}

// Names lists the runners that are recognised.
func Names() []string {
	names := make([]string, len(registry))
	for i, runner := range registry {
		names[i] = runner.Name
	}
	return names
}

// Recognise returns the runner that argv itself is. With globs, or for
// any other program, such as a wrapper, the runner has no name.
func Recognise(argv []string, dir string, env, globs []string) (plan.Runner, plan.Command) {
	if len(globs) == 0 {
		command := commandOf(argv, dir, env)
		for _, runner := range registry {
			if runner.Recognises(command) && !isPythonWrapper(command) {
				return runner, command
			}
		}
	}
	return byFiles(globs), plan.Command{Prefix: argv[:1], Args: argv[1:], Dir: dir, Env: env}
}

// Find returns the command that runs the tests of the project in dir.
func Find(dir string) ([]string, error) {
	if manifest, err := plan.ReadPackage(dir); err == nil && manifest.HasScript("test") {
		return plan.ScriptCommand(dir, "test"), nil
	} else if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var found [][]string
	for _, runner := range registry {
		if runner.Find != nil {
			if argv := runner.Find(dir); argv != nil {
				found = append(found, argv)
			}
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("found no test runner here (looked for %s): give its command after --", strings.Join(Names(), ", "))
	case 1:
		return found[0], nil
	default:
		return nil, fmt.Errorf("found several test runners here, such as %q and %q: give one after --, or name suites in runparity.toml",
			shell.Join(found[0]), shell.Join(found[1]))
	}
}
