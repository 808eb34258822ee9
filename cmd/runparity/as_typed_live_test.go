package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"runparity/adapters/sys/proc"
	"runparity/fixtures/live"
)

// Each test below notes in ran.txt that it ran, with what it saw of $SEEN. One that is named bad fails.
const (
	noteInNode = `const note = name => {
	require('fs').appendFileSync('ran.txt', name + ' ' + (process.env.SEEN ?? '') + '\n');
	if (name == 'bad') throw new Error('no');
};
`
	noteInPython = `import os
def note(name):
    open('ran.txt', 'a').write(name + ' ' + os.environ.get('SEEN', '') + '\n')
    assert name != 'bad'
`
	goModule = "module shop\n\ngo 1.21\n"
)

func nodeTest(name string) string {
	return noteInNode + `require('node:test').test('` + name + `', () => note('` + name + `'))`
}

func itTest(name string) string { return noteInNode + `it('` + name + `', () => note('` + name + `'))` }

func pyTest(name string) string {
	return noteInPython + "def test_" + name + "(): note('" + name + "')\n"
}

func goTest(name string) string {
	return `package shop
import ("os"; "testing")
func Test_` + name + `(t *testing.T) {
	file, _ := os.OpenFile("ran.txt", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	file.WriteString("` + name + ` " + os.Getenv("SEEN") + "\n")
	if t.Name() == "Test_bad" { t.Error("no") }
}`
}

func batsTest(name string) string {
	return `@test "` + name + `" { echo "` + name + ` $SEEN" >>ran.txt; [ ` + name + ` != bad ]; }` + "\n"
}

func npmScript(script string) string {
	return `{"name": "shop", "config": {"extra": "b.js"}, "scripts": {"test": ` + strconv.Quote(script) + `}}`
}

var typedProjects = []struct {
	name, command, needs string
	files                tree
	passed, failed       int
	fromConsole          bool // no runner is attached to
}{
	{name: "npm's config variables", command: "npm test", needs: "npm", passed: 1, failed: 1, files: tree{
		"package.json": npmScript("node --test a.js $npm_package_config_extra"),
		"a.js":         nodeTest("good"), "b.js": nodeTest("bad"),
	}},
	{name: "node-options of .npmrc", command: "npm test", needs: "npm", failed: 1, files: tree{
		"package.json": npmScript("node --test a.js"), ".npmrc": "node-options=--throw-deprecation",
		"a.js": noteInNode + `require('node:test').test('warns', async () => {
			note('warns');
			process.emitWarning('old', 'DeprecationWarning');
			await new Promise(go => setTimeout(go, 50));
		})`,
	}},
	{name: "a posttest that fails", command: "npm test", needs: "npm", passed: 1, files: tree{
		"package.json": `{"scripts": {"pretest": "echo pre >pre.txt", "test": "node --test a.js", "posttest": "exit 3"}}`,
		"a.js":         nodeTest("good"),
	}},
	{name: "workspaces with namesakes", command: "npm test --workspaces", needs: "npm", passed: 2, files: tree{
		"package.json": `{"workspaces": ["api", "web"]}`, "api/a.js": nodeTest("same"), "web/a.js": nodeTest("same"),
		"api/package.json": `{"name": "api", "scripts": {"test": "node --test a.js"}}`,
		"web/package.json": `{"name": "web", "scripts": {"test": "node --test a.js"}}`,
	}},
	{name: "mocha behind npm", command: "npm test", needs: "npm mocha", passed: 1, failed: 1, files: tree{
		"package.json": npmScript("SEEN=$npm_lifecycle_event mocha"),
		"test/a.js":    itTest("good"), "test/b.js": itTest("bad"),
	}},
	{name: "mocha behind pnpm", command: "pnpm test", needs: "pnpm mocha", passed: 1,
		files: tree{"package.json": npmScript("SEEN=$npm_package_name mocha"), "test/a.js": itTest("good")}},
	{name: "mocha behind yarn", command: "yarn test", needs: "yarn mocha", failed: 1,
		files: tree{"package.json": npmScript("mocha"), "test/a.js": itTest("bad")}},
	{name: "jest behind npx", command: "npx jest", needs: "npx jest", passed: 1,
		files: tree{"package.json": "{}", "a.test.js": itTest("good")}},
	{name: "vitest behind npm", command: "npm test", needs: "npm vitest", failed: 1,
		files: tree{"package.json": npmScript("vitest run --globals"), "a.test.js": itTest("bad")}},
	{name: "a flag of node with a value", command: "node --test --max-http-header-size 32768 a.js",
		needs: "node", passed: 1, files: tree{"a.js": nodeTest("good")}},
	{name: "NODE_OPTIONS with a default", command: "make test", needs: "make node", passed: 1, files: tree{
		"Makefile": "export NODE_OPTIONS ?= --require ./setup.js\ntest:\n\tnode --test a.js\n",
		"setup.js": "process.env.SEEN = 'setup'", "a.js": nodeTest("good"),
	}},
	{name: "GOFLAGS in a recursive Makefile", command: "make test", needs: "make go", passed: 1, failed: 1, files: tree{
		"Makefile": "export GOFLAGS ?= -tags=integration\ntest:\n\t$(MAKE) inner\ninner:\n\tgo test -count=1 ./...\n",
		"go.mod":   goModule, "a_test.go": goTest("good"), "b_test.go": "//go:build integration\n\n" + goTest("bad"),
	}},
	{name: "go test into a pipe", command: "./test.sh", needs: "go", passed: 1, failed: 1, files: tree{
		"test.sh": "#!/bin/sh\ngo test -count=1 ./... | sed 's/[0-9.]*s)*$//' | tee log.txt\n",
		"go.mod":  goModule, "a_test.go": goTest("good"), "b_test.go": goTest("bad"),
	}},
	{name: "MAKECMDGOALS", command: "make test", needs: "make bats", passed: 1, files: tree{
		"a.bats": batsTest("good"),
		"Makefile": `export SEEN = dev.db
ifeq ($(MAKECMDGOALS),test)
SEEN = test.db
endif
test:
	bats a.bats
`,
	}},
	{name: "DELETE_ON_ERROR", command: "make test", needs: "make bats", fromConsole: true, files: tree{
		"a.bats": batsTest("good"),
		"Makefile": `.DELETE_ON_ERROR:
test: made.txt
	bats a.bats
made.txt:
	echo half >$@; false
`,
	}},
	{name: "a variable that make works out once", command: "make test", needs: "make bats", passed: 1, files: tree{
		"Makefile": "export SEEN := $(shell echo x >>asked.txt; wc -l <asked.txt)\ntest:\n\tbats a.bats\n",
		"a.bats":   batsTest("good"),
	}},
	{name: "a failure that make ignores", command: "make test", needs: "make bats", failed: 1,
		files: tree{"Makefile": "test:\n\t-bats a.bats\n\ttouch after.txt\n", "a.bats": batsTest("bad")}},
	{name: "targets at once", command: "make -j2 test", needs: "make node bats", passed: 2, files: tree{
		"Makefile": "test: js sh\njs:\n\tnode --test a.js\nsh:\n\tbats a.bats\n",
		"a.js":     nodeTest("js"), "a.bats": batsTest("sh"),
	}},
	{name: "PYTHONPATH with a default", command: "make test", needs: "make pytest", passed: 1, files: tree{
		"Makefile":    "export PYTHONPATH ?= lib\ntest:\n\tpython -m pytest -q\n",
		"lib/cart.py": "", "test_a.py": "import cart\n" + pyTest("good"),
	}},
	{name: "a wrapper named pytest", command: "bin/pytest", needs: "pytest", passed: 1, files: tree{
		"bin/pytest":  "#!/bin/sh\nPYTHONPATH=lib exec python -m pytest \"$@\"\n",
		"lib/cart.py": "", "test_a.py": "import cart\n" + pyTest("good"),
	}},
	{name: "a coverage threshold", command: "pytest --cov --cov-fail-under=60", needs: "pytest", passed: 1, files: tree{
		"test_a.py": pyTest("good") + "def unused():\n" + strings.Repeat("    print()\n", 30),
	}},
	{name: "pytest behind just, with dotenv", command: "just test", needs: "just pytest", passed: 1, failed: 1,
		files: tree{
			"justfile": "set dotenv-load\ntest:\n  pytest -q --junitxml=report.xml\n", ".env": "SEEN=dotenv",
			"test_a.py": pyTest("good"), "test_b.py": pyTest("bad"),
		}},
	{name: "pytest behind uv", command: "uv run --no-project --offline --no-cache pytest", needs: "uv pytest", passed: 1,
		files: tree{"test_a.py": pyTest("good")}},
	{name: "a runner that a test starts", command: "make test", needs: "make pytest node", passed: 1, files: tree{
		"Makefile": "test:\n\tpytest -qs\n", "a.js": nodeTest("bad"),
		"test_a.py": `import subprocess
def test_inner_fails(): assert subprocess.run(['node', '--test', 'a.js']).returncode == 1
`,
	}},
	{name: "a runner that the test of an unknown one starts", command: "./test.sh", needs: "node", passed: 1,
		fromConsole: true, files: tree{
			"test.sh": "#!/bin/sh\nnode own.js\n", "a.js": nodeTest("bad"),
			"own.js": `if (require('child_process').spawnSync('node', ['--test', 'a.js']).status)
				console.log('1..2\nok 1 - the inner run fails\nok 2 - later # SKIP')`,
		}},
	{name: "a program that make has looked up", command: "make test", needs: "make node", passed: 1, files: tree{
		"Makefile": "NODE := $(shell command -v node)\ntest:\n\tenv -i SEEN=bare $(NODE) --test a.js\n",
		"a.js":     nodeTest("good"),
	}},
	{name: "a loop whose first run fails", command: "./test.sh", needs: "node", passed: 1, failed: 1, files: tree{
		"test.sh": "#!/bin/sh\nfor SEEN in postgres sqlite; do export SEEN; node --test a.js; done\n",
		"a.js": noteInNode + `require('node:test').test('query', () =>
			note(process.env.SEEN == 'postgres' ? 'bad' : 'good'))`,
	}},
	{name: "output into a file", command: "./test.sh", needs: "bats", failed: 1,
		files: tree{"test.sh": "#!/bin/sh\nbats a.bats >/dev/null 2>&1 || true\n", "a.bats": batsTest("bad")}},
	{name: "a runner that reads its input", command: "./test.sh", needs: "prove", passed: 1, files: tree{
		"test.sh": "#!/bin/sh\necho t/b.t | prove -\n", "t/a.t": "exit 1",
		"t/b.t": `open my $f, '>>', 'ran.txt'; print $f "b\n"; print "1..1\nok 1 - b\n"`,
	}},
	{name: "a script that outlasts its output", command: "./test.sh", passed: 1, fromConsole: true,
		files: tree{"test.sh": "#!/bin/sh\necho 1..1; echo ok 1; exec >log.txt 2>&1; sleep .3; echo done\n"}},
	{name: "a script that looks for a missing runner", command: "./test.sh", needs: "bats", passed: 1, files: tree{
		"test.sh": "#!/bin/sh\ncommand -v pypy2.1 >found.txt; bats --version >/dev/null && bats a.bats\n",
		"a.bats":  batsTest("good"),
	}},
	{name: "rspec behind bundler", command: "bundle exec rspec", needs: "bundle rspec", passed: 1, files: tree{
		"Gemfile":        "gem 'rspec'\n",
		"spec/a_spec.rb": "RSpec.describe('cart') { it('adds') { File.write('ran.txt', 'adds') } }",
	}},
	{name: "tcltest behind make", command: "make test", needs: "make tclsh", failed: 1, files: tree{
		"Makefile": "test:\n\ttclsh a.test\n",
		"a.test": `package require tcltest
tcltest::test a-1 {} -body { close [open ran.txt w]; return 1 } -result 2
tcltest::cleanupTests
`,
	}},
	{name: "cargo behind make", command: "make test", needs: "make cargo", passed: 1, files: tree{
		"Makefile":   "test:\n\tcargo test --offline --lib\n",
		"Cargo.toml": "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n",
		"src/lib.rs": `#[test] fn good() { std::fs::write("ran.txt", "good").unwrap() }`,
	}},
}

// written lists the files of a project, with the sorted lines of those that its tests and scripts wrote.
func written(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch name := strings.TrimPrefix(path, dir); {
		case err != nil:
			return err
		case slices.Contains([]string{".runparity", ".fg", "target", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case filepath.Ext(name) == ".txt":
			text, _ := os.ReadFile(path)
			files[name] = strings.Join(slices.Sorted(strings.Lines(string(text))), "")
		default:
			files[name] = ""
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestACommandDoesTheSameUnderRunAndCheck(t *testing.T) {
	t.Parallel()
	type report struct {
		Results struct {
			Summary struct {
				Passed int `json:"passed"`
				Failed int `json:"failed"`
			} `json:"summary"`
			Extra struct {
				Run struct {
					ExitCode int `json:"exitCode"`
				} `json:"runparity.run"`
			} `json:"extra"`
		} `json:"results"`
	}
	for i, project := range typedProjects {
		t.Run(project.name, func(t *testing.T) {
			if i%4 != 0 {
				live.Slow(t)
			}
			t.Parallel()
			live.Need(t, strings.Fields(project.needs)...)
			folder := func() string {
				dir := live.Folder(t, project.files)
				live.Write(t, dir, "forge-ci.toml", "[test]\ncommand = "+strconv.Quote(project.command))
				if runner := strings.TrimPrefix(project.needs, "npx "); runner != project.needs {
					live.LinkPackages(t, dir, runner)
				}
				return dir
			}
			typed := exec.Command("sh", "-c", project.command)
			typed.Dir, typed.Env = folder(), proc.Environ([]string{"GOFLAGS"})
			plain := finish(t, typed)
			want := written(t, typed.Dir)
			run := append([]string{"run", "-r", "json", "--"}, strings.Fields(project.command)...)
			for _, args := range [][]string{run, {"check", "-r", "json"}} {
				call := program(folder(), args...)
				call.Env = typed.Env
				under := finish(t, call)
				got := printed[report](under).Results
				if files := written(t, call.Dir); !maps.Equal(files, want) {
					t.Errorf("%s leaves %q\nthe plain command leaves %q", args[0], files, want)
				}
				rightCounts := got.Summary.Passed == project.passed && got.Summary.Failed == project.failed
				if got.Extra.Run.ExitCode != plain.code || !rightCounts {
					t.Errorf("%s gives %+v, and the plain command exits %d\n%s", args[0], got, plain.code, under.stderr)
				}
				if green := plain.code == 0 && project.failed == 0; (under.code == 0) != green {
					t.Errorf("%s exits %d\n%s\n%s", args[0], under.code, under.stdout, under.stderr)
				}
				if strings.Contains(under.stderr, "no known runner") != project.fromConsole {
					t.Errorf("%s says:\n%s", args[0], under.stderr)
				}
			}
		})
	}
}
