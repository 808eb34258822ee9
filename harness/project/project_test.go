package project

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runparity/adapters/shell"
	"runparity/fixtures/live"
)

func open(t *testing.T, files map[string]string) *Project {
	t.Helper()
	dir := live.Folder(t, files)
	project, err := Open(dir, dir)
	if err != nil {
		t.Fatal(err)
	}
	return project
}

func TestEachPhaseTakesTheFirstSourceThatHasIt(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"make typecheck|just lint|pnpm run test|go test -tags e2e|sh -c 'exit 0'": {
			"forge-ci.toml":  "\ufeff[test.integration]\r\ncommand = 'go test -tags e2e'\r\n[build]\r\ncommand = 'exit 0'\r\n[deploy]\r\nto = 'x'\r\n",
			"package.json":   `{"scripts": {"test": "jest", "build": "tsc"}}`,
			"pnpm-lock.yaml": "",
			"justfile":       "lint *args='':\n  x\ntest:\n  y\ntypecheck := 'a variable'\n",
			"Makefile":       "lint typecheck: deps # both\n\tz\n",
		},
		"-|-|-|-|-": {
			"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`,
			"Makefile":     ".PHONY: test lint\nbuild := out\nlint: FLAGS = -v\n# e2e: later\nall: test\ndefine HELP\nlint: runs it\nendef\n",
		},
		"-|make lint|just test|-|-": {
			"justfile": "alias test := unit\n@unit:\n  x\n",
			"Makefile": "include *.mk\n", "a.mk": "lint::\r\n\tx\r\n",
		},
	} {
		project := open(t, files)
		var got []string
		for _, phase := range Phases {
			if target := project.Target(phase); target != nil {
				got = append(got, shell.Join(target.Command))
			} else {
				got = append(got, "-")
			}
		}
		if strings.Join(got, "|") != want {
			t.Errorf("got %q, want %q", strings.Join(got, "|"), want)
		}
	}
}

// describe lists a target's producers between & or ;, and their steps between |.
func describe(t *testing.T, files map[string]string) string {
	t.Helper()
	project := open(t, files)
	work := project.Work(t.Context(), project.Target(Phases[2]))
	var producers []string
	for _, producer := range work.Producers {
		var steps []string
		for _, step := range producer.Steps {
			text := shell.Join(step.Command())
			if slices.Contains(step.Env, "A=1") {
				text = "A=1 " + text
			}
			if step.Dir != project.Dir {
				text = filepath.Base(step.Dir) + "> " + text
			}
			steps = append(steps, text)
		}
		producers = append(producers, strings.Join(steps, "|"))
	}
	return strings.Join(producers, map[bool]string{true: " & ", false: " ; "}[work.Together])
}

func TestOnlyAPlainRecipeIsOpenedUp(t *testing.T) {
	live.Need(t, "make", "just", "go")
	for _, c := range []struct{ file, text, want string }{
		{"Makefile", "GO = go\ntest: gen\n\t@$(GO) test \\\n\t  ./...\ngen:\n\ttouch a\n", "touch a|go test ./..."},
		{"justfile", "flags := '-short'\n[group('ci')]\ntest:\n  go test {{flags}} ./...\n", "go test -short ./..."},
		{"Makefile", "# include all\n-include .env\nexport\nSHELL := /bin/bash\ntest: ## a=b\n\techo a | cat\n\tcd api && go test\n", "A=1 /bin/bash -c 'echo a | cat'|api> A=1 go test"},
		{"justfile", "set dotenv-load\ntest:\n  go test\n", "A=1 go test"},
		{"Makefile", "P = $(shell echo ./a)\ntest:\n\tgo test $(P)\n", "go test ./a"},
		{"Makefile", "P = $(shell echo ./a)\ntest: gen\n\tgo test $(P)\ngen:\n", "make test"},
		{"Makefile", "test: export A = 1\ntest:\n\tgo test\n", "make test"},
		{"Makefile", "include $(X)\ntest:\n\tgo test\n", "make test"},
		{"Makefile", "test:\n\t-rm a\n\tgo test\n", "make test"},
		{"Makefile", "test:\n\t$(MAKE) unit\nunit:\n\tgo test\n", "make test"},
		{"Makefile", "test:\n\t./run.sh\n", "make test"},
		{"Makefile", ".PHONY: test clean docs\ntest:\n\tgo test\nclean:\n\t-rm a\n\ndocs:\n\t$(MAKE) -C docs\n", "go test"},
		{"Makefile", "test: gen\n\tgo test\ngen: \\\n\tclean\nclean:\n\t-rm a\n", "make test"},
		{"Makefile", "test: $(addsuffix an,cle)\n\tgo test\nclean:\n\t-rm a\n", "make test"},
		{"Makefile", "clean:\n\trm a\n.ONESHELL:\ntest:\n\tcd api\n\tgo test\n", "make test"},
		{"justfile", "release:\n  #!/bin/sh\n\n  echo `date`\ntest:\n  go test", "go test"},
		{"justfile", "alias test := unit\nunit:\n  -false\n  go test\n", "just test"},
		{"justfile", "set working-directory := 'api'\ntest:\n  go test\n", "just test"},
	} {
		if got := describe(t, map[string]string{c.file: c.text, ".env": "A=1\n", "api/a": ""}); got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
}

func TestScriptsAreTakenApartOnlyWhereThatMeansTheSame(t *testing.T) {
	live.Need(t, "npm", "go")
	for script, want := range map[string]string{
		"go vet && npm run t:a && (cd api && go test)": "go vet|npm run t:a|api> go test",
		"npm run hooked":                            "go vet|go test",
		"npm run t:a & npm run t:b & wait":          "npm run t:a & npm run t:b",
		"concurrently -n a,b npm:t:a 'go test ./x'": "npm run t:a & go test ./x",
		"run-p t:*":                          "npm run t:a & npm run t:b",
		"npm test --workspaces --if-present": "api> npm run test ; web> npm run test",
		"npm test --workspaces":              "npm run test",
		"concurrently -k npm:t:a npm:t:b":    "npm run test",
		"./serve & npm run t:a & wait":       "npm run test",
		"export A=1 && go test":              "npm run test",
		"go test && go vet || true":          "npm run test",
		"go test ./a; (cd api && go test)":   "go test ./a ; api> go test",
		"cd api && go test; go test":         "npm run test",
		"go vet; go test":                    "npm run test",
		"go vet && go test $npm_config_x":    "npm run test",
		"npm test":                           "npm run test",
	} {
		const member = `{"scripts": {"test": "node --test"}}`
		got := describe(t, map[string]string{
			"package.json": `{"workspaces": ["*"], "scripts": {"test": "` + script + `",
				"t:a": "node --test a", "t:b": "node --test b", "prehooked": "go vet", "hooked": "go test"}}`,
			"api/package.json": member, "web/package.json": member, "docs/package.json": "{}",
		})
		if got != want {
			t.Errorf("%s gives %q, want %q", script, got, want)
		}
	}
}
