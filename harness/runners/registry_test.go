package runners

import (
	"errors"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness/runners/plan"
)

func TestOnlyInterpretersAreSeenThrough(t *testing.T) {
	dir := live.Folder(t, map[string]string{
		"bin/pytest":   "#!/bin/sh\nPYTHONPATH=lib exec python -m pytest\n",
		"shims/pytest": "#!/usr/bin/env bash\nexec pyenv exec pytest\n",
		"long/pytest":  "#!/bin/sh\n'''exec' /long/python \"$0\" \"$@\"\n' '''\n",
	})
	for typed, want := range map[string]struct{ runner, args string }{
		"/opt/bin/pytest -q":                           {"pytest", "-q"},
		"python3.12 -X dev -m pytest -m slow":          {"pytest", "-m slow"},
		"python -m coverage run --source a -m pytest":  {"pytest", ""},
		"python /usr/bin/pytest -q":                    {"pytest", "-q"},
		"shims/pytest":                                 {"pytest", ""},
		"long/pytest":                                  {"pytest", ""},
		"env A=1 node --test node_modules/x.js":        {"node", "--test node_modules/x.js"},
		"node --expose-gc node_modules/jest/jest.js a": {"jest", "a"},
		"python script.py -m pytest":                   {"", "script.py -m pytest"},
		"python -c pass pytest":                        {"", "-c pass pytest"},
		"node scripts/jest.js":                         {"", "scripts/jest.js"},
		"bin/pytest -q":                                {"", "-q"},
		"npx jest":                                     {"", "jest"},
		"npm test":                                     {"", "test"},
	} {
		runner, command := Recognise(strings.Fields(typed), dir, nil, nil)
		if !strings.HasPrefix(runner.Name, want.runner) || (runner.Name == "") != (want.runner == "") ||
			strings.Join(command.Args, " ") != want.args {
			t.Errorf("%s: runner %q, arguments %q", typed, runner.Name, command.Args)
		}
	}
}

func TestShimsCoverEachNameThatARunnerStartsUnder(t *testing.T) {
	const shimmed = "node nodejs python3.13t pypy3 tclsh8.6 pytest py.test-3 coverage rspec go cargo " +
		"cargo-nextest prove bats"
	for name := range strings.FieldsSeq(shimmed) {
		if !Programs.MatchString(name) {
			t.Errorf("%s gets no shim", name)
		}
	}
	for _, name := range []string{"", "sh", "gofmt", "django", "python3-config"} {
		if Programs.MatchString(name) {
			t.Errorf("%q gets a shim", name)
		}
	}
}

func TestEachRunnerHasWhatIsRequired(t *testing.T) {
	for _, r := range registry {
		canRun := r.Recognises != nil && r.Plan != nil && r.Files != nil
		if r.Name == "" || !canRun {
			t.Errorf("incomplete: %+v", r)
		}
	}
}

func TestAnEmptySelectionRunsNothing(t *testing.T) {
	for _, runner := range registry {
		for _, request := range []plan.Request{{Files: []string{}}, {Tests: []*result.Test{}}} {
			if processes, err := runner.Processes(t.Context(), &request); processes != nil || err != nil {
				t.Errorf("%s plans %+v, %v", runner.Name, processes, err)
			}
		}
	}
}

func TestAReporterThatCannotBeInstalledFailsThePlan(t *testing.T) {
	dir := live.Folder(t, map[string]string{"no folder": ""})
	for _, typed := range []string{
		"pytest", "python -m unittest", "rspec", "jest", "mocha", "vitest run", "node --test", "playwright test",
	} {
		runner, command := Recognise(strings.Fields(typed), dir, nil, nil)
		request := &plan.Request{Command: command, Jobs: 1, Scratch: filepath.Join(dir, "no folder")}
		if _, err := runner.Processes(t.Context(), request); !errors.Is(err, syscall.ENOTDIR) {
			t.Errorf("%s: %v", typed, err)
		}
	}
}

func TestARefusalNamesTheRunnerAsUsersDo(t *testing.T) {
	runner, command := Recognise([]string{"go", "test"}, t.TempDir(), nil, nil)
	_, err := runner.Processes(t.Context(), &plan.Request{Command: command, Seed: "1"})
	if refusal := plan.RefusalIn(err); refusal == nil || refusal.Runner != "go test" {
		t.Errorf("got %v", err)
	}
}
