package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runparity/adapters/shell"
	"runparity/fixtures/live"
)

func open(t *testing.T, files map[string]string) *Project {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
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
			"Makefile":     ".PHONY: test lint\nbuild := out\nlint: FLAGS = -v\n# e2e: later\nall: test\n",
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

func TestOnlyAPlainRecipeIsOpenedUp(t *testing.T) {
	live.Need(t, "make", "just", "go")
	for _, c := range []struct{ file, text, want string }{
		{"Makefile", "GO = go\ntest: gen\n\t@$(GO) test \\\n\t  ./...\ngen:\n\ttouch a\n", "sh -c 'touch a'|go test ./..."},
		{"justfile", "flags := '-short'\ntest:\n  go test {{flags}} ./...\n", "go test -short ./..."},
		{"Makefile", "export A = 1\ntest:\n\tgo test\n", "make test"},
		{"Makefile", "test:\n\t-rm a\n\tgo test\n", "make test"},
		{"Makefile", "test:\n\t./run.sh\n", "make test"},
		{"justfile", "set dotenv-load\ntest:\n  go test\n", "just test"},
	} {
		project := open(t, map[string]string{c.file: c.text})
		var got []string
		for _, step := range project.Steps(t.Context(), project.Target(Phases[2])) {
			got = append(got, shell.Join(step))
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
}
