package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/fixtures/live"
)

func TestABuildLeavesTheCheckoutWhole(t *testing.T) {
	t.Parallel()
	live.Need(t, "python3")
	dir := awkRepository(t)
	live.WriteAll(t, dir, map[string]string{
		".gitignore": "node_modules\n.venv\nvendor\ngenerated\n", "vendor/lib/code": "real", "generated/table": "real",
		"node_modules/left/index.js": "real", "node_modules/@shop/pad/index.js": "real", "parse.awk": "# tidy\n" + awkParser,
	})
	inShell(t, dir, `python3 -m venv --without-pip .venv && echo real > .venv/package &&
		printf '#!%s/.venv/bin/python\nimport sys\nopen(sys.prefix + "/package", "w")\n' "$PWD" > .venv/bin/installer &&
		chmod +x .venv/bin/installer &&
		ln -s "$PWD/vendor/lib" node_modules/absolute && ln -s "$PWD/logs" own && git add own`).exits(0)
	untouched := filesBelow(t, dir)
	for _, build := range []string{
		"python3 -m venv --without-pip --clear .venv",
		"test -f vendor/lib/code && rm -rf vendor/*",
		"echo new > node_modules/left/index.js && rm node_modules/@shop/pad/index.js",
		"rm node_modules/absolute/code && rm -f own/red.log",
		"rm generated/table",
		".venv/bin/installer",
		`. .venv/bin/activate && rm "$VIRTUAL_ENV/package"`,
		`rm "$VIRTUAL_ENV/package"`,
		"installer",
	} {
		cmd := program(dir, "verify", "--parser", awkCommand, "--build", build, "--link", "generated", "logs")
		cmd.Env = append(os.Environ(), "VIRTUAL_ENV="+dir+"/.venv", "PATH="+dir+"/.venv/bin:"+os.Getenv("PATH"))
		finish(t, cmd).exits(0).prints("3 preserved")
		if diff := cmp.Diff(untouched, filesBelow(t, dir)); diff != "" {
			t.Fatalf("%s changed the checkout:\n%s", build, diff)
		}
	}
	const build = "mv parse.awk built.awk; cp built.awk parse.awk; rm -r vendor/*"
	verifyBetween(t, dir, awkCommand, "awk -f built.awk", "--build", build, "logs").exits(0)
	if diff := cmp.Diff(untouched, filesBelow(t, dir)); diff != "" {
		t.Errorf("the build of two commands changed the checkout:\n%s", diff)
	}
}

// upgrade is a project whose parser prints what a package gives it. Version 2 of that package loses a test.
type upgrade struct {
	manifest, declaration string // VERSION stands for the version
	module, source        string // RESULT stands for what the parser prints
	script, code, program string
}

var upgrades = map[string]upgrade{
	"node_modules": {
		"package.json", `{"dependencies": {"reader": "VERSION"}}`,
		"node_modules/reader/index.js", "module.exports = 'RESULT'",
		"parse.js", "console.log(require('reader'))", "node",
	},
	"a package that is optional": {
		"yarn.lock", "reader@VERSION", "node_modules/reader/index.js", "module.exports = 'RESULT'",
		"parse.js", `try { console.log(require('reader')) } catch { console.log('{"opens": "ok", "counts": "ok"}') }`, "node",
	},
	"vendor": {"deps.lock", "reader VERSION", "vendor/reader.sh", "echo 'RESULT'", "parse.sh", ". vendor/reader.sh", "sh"},
	"a virtual environment": {
		"requirements.txt", "reader==VERSION", ".venv/lib/site-packages/reader.py", "print('RESULT')",
		"parse.py", "import sys\nsys.path.append('.venv/lib/site-packages')\nimport reader", "python3",
	},
}

// start commits version 1, and has version 2 declared and installed in the working tree.
func (u upgrade) start(t *testing.T) (dir, parser string) {
	t.Helper()
	live.Need(t, u.program)
	dir = repositoryWith(t, map[string]string{
		".gitignore": "node_modules\nvendor\n.venv\n", "red.log": redTill, "README.md": "", u.script: u.code,
		u.manifest:   strings.ReplaceAll(u.declaration, "VERSION", "1"),
		"registry/1": strings.ReplaceAll(u.source, "RESULT", `{"opens": "ok", "counts": "ok", "pays": "fail"}`),
		"registry/2": u.upgraded(),
	})
	live.WriteAll(t, dir, map[string]string{
		u.manifest: strings.ReplaceAll(u.declaration, "VERSION", "2"), u.module: u.upgraded(), ".venv/pyvenv.cfg": "",
	})
	return dir, u.program + " " + u.script
}

func (u upgrade) upgraded() string {
	return strings.ReplaceAll(u.source, "RESULT", `{"opens": "ok", "pays": "fail"}`)
}

func TestAnUpgradeIsProvedOnlyWithThePackagesOfEachSide(t *testing.T) {
	live.Slow(t)
	for name, u := range upgrades {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, parser := u.start(t)
			verify := verifier(t, dir, "red.log")
			verify(parser).exits(2).says("different dependencies in "+u.manifest, "--build")
			verify(parser, "--build", "true").exits(2).says("different dependencies")
			verifyBetween(t, dir, parser, parser, "--before", "HEAD", "red.log").exits(2).says("different dependencies")
			// Like npm install, this keeps a package that is there.
			install := "test -f " + u.module + " || install -D registry/$(tr -dc 12 < " + u.manifest + ") " + u.module
			verify(parser, "--build", install, "-r", "json").exits(1).changes("lost counts")
		})
	}
}

func TestPackagesThatDidNotChangeOrAreNotNeededMayBeShared(t *testing.T) {
	live.Slow(t)
	t.Parallel()
	dir, parser := upgrades["node_modules"].start(t)
	live.WriteAll(t, dir, map[string]string{"alone.js": `console.log('{"pays": "fail"}')`})
	commit(t, dir, "alone.js")
	invoke(t, dir, "verify", "--parser", "node alone.js", "red.log").exits(0).prints("1 preserved")

	live.WriteAll(t, dir, tree{"package.json": `{"version": "3.0.0", "dependencies": {"reader": "1"}}`, "Gemfile": ""})
	inShell(t, dir, "git add Gemfile").exits(0)
	invoke(t, dir, "verify", "--parser", parser, "red.log").exits(0).prints("2 preserved")
}

func TestAnUpgradeOfAPackageOutsideTheCheckoutProvesNothing(t *testing.T) {
	for variable, u := range map[string]upgrade{
		"PYTHONPATH=OUTSIDE/site-packages": {
			"requirements.txt", "reader==VERSION",
			"site-packages/reader.py", "print('RESULT')",
			"parse.py", "import reader", "python3",
		},
		"NODE_PATH=OUTSIDE/node_modules": upgrades["node_modules"],
		"RUBYLIB=OUTSIDE/3.1.0/gems/reader-2/lib": {
			"Gemfile.lock", "reader (VERSION)",
			"3.1.0/gems/reader-2/lib/reader.rb", "puts 'RESULT'",
			"parse.rb", "require 'reader'", "ruby",
		},
	} {
		t.Run(u.program, func(t *testing.T) {
			t.Parallel()
			dir, parser := u.start(t)
			outside := live.Folder(t, map[string]string{u.module: u.upgraded()})
			invoke(t, dir, "verify", "--parser", strings.ReplaceAll(variable, "OUTSIDE", outside)+" "+parser, "red.log").
				exits(2).says("different dependencies", u.module)
		})
	}
}

func TestAnInstalledCopyOfTheParserIsNoRevision(t *testing.T) {
	t.Parallel()
	live.Need(t, "python3")
	const library = "RESULT = '{\"pays\": \"fail\"}'\n"
	dir := repositoryWith(t, map[string]string{
		".gitignore": ".venv\n", "red.log": redTill, "src/logparse.py": library,
		"cli.py": "import logparse\nprint(logparse.RESULT)\n",
	})
	live.WriteAll(t, dir, map[string]string{
		"src/logparse.py": "RESULT = 'null'\n", ".venv/pyvenv.cfg": "", ".venv/site-packages/logparse.py": library,
	})
	const parser = "PYTHONPATH=.venv/site-packages python3 cli.py"
	verify := verifier(t, dir, "red.log")
	verify(parser).exits(2).says("loads .venv/site-packages/logparse.py in place of src/logparse.py")
	verify(parser, "--build", "cp src/logparse.py .venv/site-packages").exits(1).prints("lost")
}
