package main

import (
	"os"
	"path/filepath"
	"testing"

	"runparity/fixtures/live"
)

const (
	wholeTill = `{"opens": "ok", "counts": "ok", "pays": "fail"}`
	shortTill = `{"opens": "ok", "counts": "ok"}`
)

func TestALoaderPrefersItsRevisionToTheWorkingTree(t *testing.T) {
	t.Parallel()
	live.Need(t, "python3")
	dir := repositoryWith(t, tree{
		"red.log": redTill, "src/shop/__init__.py": "", "src/shop/table.py": "TABLE = " + wholeTill,
		"src/shop/logs.py": "from shop.table import TABLE\ndef parse(log): return TABLE",
	})
	live.Write(t, dir, "src/shop/table.py", "TABLE = "+shortTill)
	// As an editable install does, by a path that runparity cannot see to be the checkout.
	link := filepath.Join(t.TempDir(), "installed")
	if err := os.Symlink(filepath.Join(dir, "src"), link); err != nil {
		t.Fatal(err)
	}
	cmd := program(dir, "verify", "--parser", "python:src/shop/logs.py:parse", "-r", "json", "red.log")
	cmd.Env = append(os.Environ(), "PYTHONPATH="+link)
	finish(t, cmd).exits(1).changes("lost pays", "regressed verdict")
}

// The soundness checks try only the fullest capture, on which this parser imports nothing.
func TestALoaderTakesALateImportOfAnEditableInstallFromItsRevision(t *testing.T) {
	t.Parallel()
	live.Need(t, "python3")
	dir := repositoryWith(t, tree{
		"red.log": redTill, "green.log": "ok 1 - a\nok 2 - b\nok 3 - c\nok 4 - d\n1..4\n",
		"libs/table.py": "TABLE = " + wholeTill,
		"logs.py": `import os, sys
sys.path.append(os.environ["RUNPARITY_ROOT"] + "/libs")
def parse(log):
    return __import__("table").TABLE if "pays" in log else dict.fromkeys("abcd", "ok")`,
	})
	live.Write(t, dir, "libs/table.py", "TABLE = "+shortTill)
	verifier(t, dir, "red.log")("python:logs.py:parse", "green.log").exits(1).prints("FALSE GREEN in red.log")
}

func TestALoaderRefusesANewImportOfAMissingPartOfTheProject(t *testing.T) {
	t.Parallel()
	live.Need(t, "python3")
	const parser = "\ndef parse(log): return " + wholeTill
	dir := repositoryWith(t, tree{
		"red.log": redTill, "shop/words.py": "", "shop/logs.py": "from . import words" + parser,
	})
	live.Write(t, dir, "shop/logs.py", "from . import wodrs"+parser)
	verifier(t, dir, "red.log")("python:shop/logs.py:parse").exits(2).says("imports shop.wodrs, which is not there")
}

func TestALoaderThatDoesNotReadItsRevisionIsRefused(t *testing.T) {
	t.Parallel()
	live.Slow(t)
	live.Need(t, "python3", "node")
	dir := repositoryWith(t, tree{
		"red.log": redTill, "table.mjs": "export default " + wholeTill,
		"logs.mjs": "export const parse = async () => (await import(process.env.RUNPARITY_ROOT + '/table.mjs')).default",
	})
	live.Write(t, dir, "table.mjs", "export default "+shortTill)
	verify := verifier(t, dir, "red.log")
	verify("node:logs.mjs:parse").exits(2).prints("table.mjs from the working tree")
	outside := live.Folder(t, tree{"logs.py": "def parse(log): return " + wholeTill})
	verify("python:" + outside + "/logs.py:parse").exits(2).says("gives the same output with the files of HEAD")
}

func TestALoaderNeedsEachSidesOwnPackages(t *testing.T) {
	t.Parallel()
	live.Slow(t)
	live.Need(t, "python3", "node")
	const install = `python3 -m venv --without-pip .venv && mkdir -p node_modules/reader && v=$(cat version) &&
		echo "TABLE = $(cat registry/$v)" > "$(echo .venv/lib/*/site-packages)/reader.py" &&
		echo "module.exports = $(cat registry/$v)" > node_modules/reader/index.js`
	declaring := func(version string) tree {
		return tree{"version": version, "requirements.txt": "reader==" + version, "yarn.lock": "reader@" + version}
	}
	files := declaring("1")
	files["red.log"], files[".gitignore"] = redTill, ".venv\nnode_modules\n"
	files["registry/1"], files["registry/2"] = wholeTill, shortTill
	files["logs.py"] = "import reader\ndef parse(log): return reader.TABLE"
	files["logs.cjs"] = "const table = require('reader'); exports.parse = () => table"
	dir := repositoryWith(t, files)
	live.WriteAll(t, dir, declaring("2"))
	inShell(t, dir, install).exits(0)
	verify := verifier(t, dir, "red.log")
	for _, parser := range []string{"python:logs.py:parse", "node:logs.cjs:parse"} {
		verify(parser).exits(2).says("declare different dependencies")
		verify(parser, "--build", install, "-r", "json").exits(1).changes("lost pays", "regressed verdict")
	}
}

func TestALoaderThatTheEarlierRevisionCannotLoadIsJudgedByWitnesses(t *testing.T) {
	t.Parallel()
	live.Need(t, "python3")
	dir := repositoryWith(t, tree{"red.log": redTill + "\n", "logs.py": "def parse(log) return"})
	live.Write(t, dir, "logs.py", "def parse(log): return "+wholeTill)
	verify := verifier(t, dir, "red.log")
	verify("python:logs.py:parse").exits(0).prints("the earlier parser crashed on every capture")
	live.Write(t, dir, "logs.py", "def parse(log): return [")
	verify("python:logs.py:parse").exits(2).says("in the working tree: cannot load", "syntax error")
}
