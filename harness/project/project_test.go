package project

import (
	"strings"
	"testing"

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
		"make typecheck|just lint|pnpm run test|go test -tags e2e|exit 0": {
			"forge-ci.toml": "\ufeff[test.integration]\r\ncommand = 'go test -tags e2e'\r\n" +
				"[build]\r\ncommand = 'exit 0'\r\n[deploy]\r\nto = 'x'\r\n",
			"package.json":   `{"scripts": {"test": "jest", "build": "tsc"}}`,
			"pnpm-lock.yaml": "",
			"justfile":       "lint *args='':\n  x\ntest:\n  y\ntypecheck := 'a variable'\n",
			"Makefile":       "lint typecheck: deps # both\n\tz\n",
		},
		"-|-|-|-|-": {
			"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`,
			"Makefile": ".PHONY: test lint\nbuild := out\nlint: FLAGS = -v\n" +
				"# e2e: later\nall: test\ndefine HELP\nlint: runs it\nendef\n",
		},
		"-|make lint|just test|-|-": {
			"justfile": "alias test := unit\n@unit:\n  x\n",
			"Makefile": "include *.mk\n", "a.mk": "lint::\r\n\tx\r\n",
		},
	} {
		project := open(t, files)
		var got []string
		for _, phase := range Phases {
			if target := project.Target(phase); target != "" {
				got = append(got, target)
			} else {
				got = append(got, "-")
			}
		}
		if strings.Join(got, "|") != want {
			t.Errorf("got %q, want %q", strings.Join(got, "|"), want)
		}
	}
}
