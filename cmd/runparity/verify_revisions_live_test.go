package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/fixtures/live"
	"runparity/parity/compare"
)

// filesBelow reads a tree, .git included.
func filesBelow(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// verifyHistory judges a change of fixtures/histories, and checks that the checkout is left as it was.
func verifyHistory(t *testing.T, name string, args ...string) invocation {
	t.Helper()
	dir := repositoryWith(t, filesBelow(t, live.Path("histories", name, "before")))
	live.WriteAll(t, dir, filesBelow(t, live.Path("histories", name, "after")))
	shims := filesBelow(t, live.Path("histories"))
	live.Write(t, dir, "shim.py", shims["shim.py"])
	untouched := filesBelow(t, dir)
	call := invoke(t, dir, append([]string{"verify", live.Path("histories", name, "captures")}, args...)...)
	if diff := cmp.Diff(untouched, filesBelow(t, dir)); diff != "" {
		t.Errorf("the checkout changed:\n%s", diff)
	}
	return call
}

const (
	pythonShim   = `python3 "$RUNPARITY_ROOT/shim.py"`
	pythonLoader = "python:logparse.py:parse"
	nodeLoader   = "node:logparse.mjs:parse"
)

func TestMoreEntriesOfWhichFewerAreRightBreakParity(t *testing.T) {
	live.Need(t, "python3")
	result := printed[judgement](verifyHistory(t, "more-entries", "--parser", pythonLoader, "-r", "json").exits(1))
	before, after := compare.Score{Right: 5, Missed: 1, Invented: 1}, compare.Score{Right: 1, Missed: 5, Invented: 6}
	if result.Scores.Before != before || result.Scores.After != after {
		t.Errorf("scores: %+v", result.Scores)
	}
	for _, change := range result.Changes {
		cutShort := change.Class == "lost" && strings.HasSuffix(change.ReplacedBy, "[size")
		if strings.HasSuffix(change.Name, "[size [large] jar]") && !cutShort {
			t.Errorf("%+v", change)
		}
	}
}

func TestEqualTotalsHideNoBrokenTest(t *testing.T) {
	call := verifyHistory(t, "equal-totals", "--build", "go build -o logparse .", "--parser", "./logparse", "-r", "json")
	call.exits(1).changes(
		"recovered ExampleTotal", "recovered ExampleTotal_rounded",
		"lost TestTotal/gift/wrapped", "lost TestTotal/empty_cart#01",
	)
}

func TestRemovingAPhantomKeepsParity(t *testing.T) {
	live.Need(t, "python3")
	verifyHistory(t, "phantom-removed", "--parser", pythonShim).exits(0).
		prints("Parity holds: 3 preserved, 1 recovered").
		prints("inspection (was passed): a phantom that is gone", "by runparity's own reading")
}

func TestAResultThatTurnsGreenAgainstARedWitnessIsTheFirstLine(t *testing.T) {
	live.Need(t, "node")
	call := verifyHistory(t, "null-to-green", "--parser", nodeLoader, "--allow", "regressed", "--allow", "invented").
		exits(1)
	if !strings.HasPrefix(call.stdout, "FALSE GREEN in bank.log") {
		t.Error(call.stdout)
	}
}

func TestFailureTextThatMovesIsAChangeOfShape(t *testing.T) {
	live.Need(t, "node")
	verifyHistory(t, "text-moved", "--parser", nodeLoader).exits(1).
		prints("1 preserved, 2 changed").
		prints("counts (failed)", "- the drawer is short", "+ the lock is stuck").
		prints("closes (failed)", "- the lock is stuck")
}

func awkRepository(t *testing.T) string {
	live.Need(t, "sh", "awk")
	return repositoryWith(t, tree{
		"parse.awk": awkParser, "logs/red.log": redTill, ".gitignore": "node_modules\n.venv\ndist\n",
	})
}

func TestRevisionsThatProveNothingAreRefused(t *testing.T) {
	dir := awkRepository(t)
	verify := verifier(t, dir, "logs")
	verify(awkCommand).exits(2).says("are the same tree")
	verify(awkCommand, "--before", "HEAD", "--after", "HEAD").exits(2).says("are the same tree")
	verify(awkCommand, "--before", "v9").exits(2).says(`unknown revision "v9"`)
	verify(awkCommand, "--probe").exits(1).prints("colour")
	live.Write(t, dir, "shim.sh", awkCommand)
	verify(awkCommand).exits(2).says("same tree, but for untracked files")

	live.Write(t, dir, "parse.awk", "/pays/ { next }\n"+awkParser)
	verify(awkCommand).exits(1)
	verify(awkCommand, "--build", "echo no compiler; exit 4").exits(2).says("the build of HEAD", "no compiler")
	verify(`awk -f "$RUNPARITY_ROOT/parse.awk"`).exits(2).says("does not read its revision")
	verify("sh shim.sh").exits(2).says("does not read its revision", "$RUNPARITY_ROOT")
	verify(`test -d logs && awk -f "$RUNPARITY_ROOT/parse.awk"`).exits(0).prints("loaded from outside the export")
}

func TestACleanCheckoutOfAnyKindIsTheSameTree(t *testing.T) {
	for name, setUp := range map[string]string{
		"sparse":          "git sparse-checkout set logs && test ! -e docs",
		"sparse index":    "git sparse-checkout set --sparse-index logs && test ! -e docs",
		"sparse patterns": "git sparse-checkout set --no-cone '/*' '!/docs/' && test ! -e docs",
		"other line ends": "git config core.autocrlf true",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			live.Need(t, "sh", "awk")
			dir := repositoryWith(t, tree{"parse.awk": awkParser, "logs/red.log": redTill, "docs/a/index.md": "Hello\n"})
			verify := verifier(t, dir, "logs")
			inShell(t, dir, setUp).exits(0)
			const parser = `tr -d '\r' < parse.awk > "unix.$$" && awk -f "unix.$$"`
			untouched := filesBelow(t, dir)
			verify(parser).exits(2).says("are the same tree")
			if diff := cmp.Diff(untouched, filesBelow(t, dir)); diff != "" {
				t.Error(diff)
			}
			live.Write(t, dir, "parse.awk", "/opens/ { next }\n"+awkParser)
			verify("test -f docs/a/index.md && "+parser, "-r", "json").exits(1).changes("lost opens")
		})
	}
}

func TestALibraryMustComeFromItsExport(t *testing.T) {
	live.Slow(t)
	live.Need(t, "python3", "node")
	dir := repositoryWith(t, map[string]string{
		"red.log": redTill, "README.md": "",
		"src/logparse.py":  "def parse():\n    return '{\"opens\": \"ok\"}'\n",
		"src/logparse.mjs": `export const parse = () => '{"opens": "ok"}';`,
		"cli.py":           "from logparse import parse\nprint(parse())\n",
		"cli.mjs":          "console.log((await import(process.env.FROM + '/src/logparse.mjs')).parse());",
	})
	verify := verifier(t, dir, "red.log")
	const editable = `PYTHONPATH="$RUNPARITY_ROOT/src" python3 cli.py`
	inShell(t, dir, "echo docs > README.md").exits(0)
	verify(editable).exits(0).prints("needs none of the 1 changed file")

	inShell(t, dir, "echo '# tidy' >> src/logparse.py && echo '// tidy' >> src/logparse.mjs").exits(0)
	verify(editable).exits(2).says("does not read its revision", "loads src/logparse.py from the working tree")
	verify(`FROM="$RUNPARITY_ROOT" node cli.mjs`).exits(2).says("loads src/logparse.mjs from the working tree")
	verify(`FROM=. node cli.mjs`).exits(0)
	// With the export's files removed, this one falls back on the checkout, and gives the same output.
	verify(`PYTHONPATH="src:$RUNPARITY_ROOT/src" python3 "$RUNPARITY_ROOT/cli.py"`).exits(0).prints("1 preserved")
}

func TestAWrapperInAnyLanguageMustReadItsRevision(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells which files are opened")
	}
	dir := awkRepository(t)
	verify := verifier(t, dir, "logs")
	live.Write(t, dir, "run.sh", `awk -f "$RUNPARITY_ROOT/parse.awk"`)
	commit(t, dir, "run.sh")
	live.Write(t, dir, "logs/red.log", redTill+"# the end\n")
	verify("sh run.sh").exits(0).prints("needs none of the 1 changed file")
	live.Write(t, dir, "parse.awk", "/opens/ { next }\n"+awkParser)
	verify("sh run.sh").exits(2).says("loads parse.awk from the working tree")
	verify("sh run.sh", "--build", "touch built").exits(2).says("loads parse.awk from the working tree")
}

func TestTemporaryPathsInAnOutputAreNoDifference(t *testing.T) {
	dir := awkRepository(t)
	invoke(t, dir, "run", "--", "cat", "logs/red.log").exits(1)
	live.WriteAll(t, dir, map[string]string{"parse.awk": "# tidy\n" + awkParser})
	parser := `printf '{"in": "%s", "from": "%s", "tests": %s}' "$PWD" "$RUNPARITY_FILE" "$(` + awkCommand + `)"`
	invoke(t, dir, "verify", "--parser", parser, "--history", "1").exits(0).prints("Parity holds: 3 preserved")
}

func TestDependenciesAreCopiedAndBuildOutputIsNot(t *testing.T) {
	dir := awkRepository(t)
	live.WriteAll(t, dir, map[string]string{
		"node_modules/@shop/filter/run": "#!/bin/sh\ncat", ".venv/bin/run": "#!/bin/sh\ncat", "dist/parse.awk": "stale",
		"parse.awk": "/opens/ { next }\n" + awkParser,
		"runparity.toml": `[parser]
build = 'mkdir dist && cp node_modules/self/parse.awk dist/'
command = 'node_modules/@shop/filter/run | .venv/bin/run | awk -f dist/parse.awk'
captures = ['logs']
`,
	})
	// A workspace package is a link into the checkout, and must lead into each export instead.
	if err := os.Symlink("..", filepath.Join(dir, "node_modules/self")); err != nil {
		t.Fatal(err)
	}
	untouched := filesBelow(t, dir)
	invoke(t, filepath.Join(dir, "logs"), "verify", "-r", "json").exits(1).changes("lost opens")
	if diff := cmp.Diff(untouched, filesBelow(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestAnInterruptLeavesTheCheckoutAndNoExport(t *testing.T) {
	dir, signals, scratch := awkRepository(t), t.TempDir(), t.TempDir()
	live.WriteAll(t, dir, map[string]string{"parse.awk": "# staged\n"})
	inShell(t, dir, "git add parse.awk && echo '# edited' >> parse.awk").exits(0)
	untouched := filesBelow(t, dir)
	cmd := program(dir, "verify", "--parser", "rm -r logs; touch '"+signals+"/started'; sleep 60", "logs")
	cmd.Env = append(os.Environ(), "TMPDIR="+scratch)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	await(t, "the parser", appears(signals, "started"))
	_ = cmd.Process.Signal(os.Interrupt)
	_ = cmd.Wait()
	left, _ := os.ReadDir(scratch)
	if diff := cmp.Diff(untouched, filesBelow(t, dir)); diff != "" || len(left) > 0 || cmd.ProcessState.ExitCode() != 2 {
		t.Errorf("exit %d, left behind %v\n%s", cmd.ProcessState.ExitCode(), left, diff)
	}
}

// The recipe is read from the justfile, so that what is tested is what people run.
func TestJustParityCatchesAReaderMadeWorse(t *testing.T) {
	live.Slow(t)
	live.Need(t, "just")
	const onlyCase = "fixtures/cases/tap/perl-todo-and-skip/"
	project := map[string]string{}
	for _, part := range []string{"adapters", "cmd", "fixtures", "harness", "history", "parity"} {
		for path, content := range filesBelow(t, live.Path("..", part)) {
			path = part + "/" + path
			if !strings.HasPrefix(path, "fixtures/cases/") || strings.HasPrefix(path, onlyCase) {
				project[path] = content
			}
		}
	}
	for _, name := range []string{"go.mod", "go.sum", "justfile"} {
		content, err := os.ReadFile(live.Path("..", name))
		if err != nil {
			t.Fatal(err)
		}
		project[name] = string(content)
	}
	dir := repositoryWith(t, project)
	live.WriteAll(t, dir, map[string]string{"adapters/formats/tap/worse.go": todoPasses})
	inShell(t, dir, "just parity").exits(1).prints("regressed", "(pending → passed)", "by expect.json")
}

const todoPasses = `package tap

import (
	"runparity/adapters/format"
	"runparity/adapters/result"
)

func init() {
	sound := Format.New
	Format.New = func(emit result.Emit) format.Parser {
		return sound(func(event result.Event) {
			if event.Test != nil && event.Test.Status == result.Pending {
				event.Test.Status = result.Passed
			}
			emit(event)
		})
	}
}
`
