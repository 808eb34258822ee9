package project

import (
	"strings"

	"runparity/harness/proc"
	"runparity/harness/runners/plan"
)

// quietRunners name no passing test unless they are asked to.
var quietRunners = []struct{ marks, variable, flag string }{
	{"go.mod", "GOFLAGS", "-v"},
	// Unlike -v, a -q in the command does not cancel this. pytest before 8 ignores it.
	{"{pyproject.toml,pytest.ini,setup.cfg,*.py,test/*.py,tests/*.py}", "PYTEST_ADDOPTS", "-o verbosity_test_cases=1"},
}

// NamingEnv returns the variables that make a runner name its tests, for a step that may hide one from the reach of a flag.
func (s Step) NamingEnv() (env []string) {
	if s.startsRunner() || s.Command()[0] == "go" {
		return nil
	}
	for _, runner := range quietRunners {
		if found, _ := plan.Glob(s.Dir, runner.marks); len(found) > 0 {
			env = append(env, runner.variable+"="+strings.TrimSpace(proc.Getenv(proc.Environ(s.Env), runner.variable)+" "+runner.flag))
		}
	}
	return env
}
