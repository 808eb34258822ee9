package parsers

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/secret"
	"runparity/fixtures/live"
)

type tree = map[string]string

func needInterpreter(t testing.TB, spec string) {
	if strings.HasPrefix(spec, "node:") {
		live.Need(t, "node")
	} else {
		live.Need(t, "python3")
	}
}

// opened returns a way to call a parser that must load.
func opened(t testing.TB, c Command) func(log string) *external.Output {
	t.Helper()
	needInterpreter(t, c.Line)
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	parser, closeParser, err := c.Open(t.Context())
	t.Cleanup(closeParser)
	if err != nil {
		t.Fatal(err)
	}
	return func(log string) *external.Output {
		output, err := parser(t.Context(), "till", capture.Capture{Console: capture.Bytes(log)})
		if err != nil {
			t.Error(err)
			return external.NoResult()
		}
		return output
	}
}

// told is an output's JSON, or its crash.
func told(output *external.Output) string {
	if output.Crash != nil {
		return "the parser " + output.Crash.Reason + "\n" + output.Crash.Stderr
	}
	text, _ := json.Marshal(output.JSON)
	return string(text)
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	if strings.Contains(text, "<runparity") || strings.Contains(text, "importlib") {
		t.Errorf("it shows the loader's frames:\n%s", text)
	}
}

// loading is a parser that gets the log "pays" twice.
type loading struct {
	spec  string
	files tree
	want  string // by default, that the test of that name passed
}

func inPython(source string) loading {
	return loading{spec: "python:p.py:parse", files: tree{"p.py": source}}
}

func inNode(file, source string) loading {
	return loading{spec: "node:" + file + ":parse", files: tree{file: source}}
}

func (l loading) named(name string) loading {
	l.spec = l.spec[:strings.LastIndexByte(l.spec, ':')+1] + name
	return l
}

func (l loading) gives(want string) loading {
	l.want = want
	return l
}

func (l loading) command(t *testing.T) Command {
	return Command{Line: l.spec, Dir: live.Folder(t, l.files)}
}

func checkLoadings(t *testing.T, all map[string]loading) {
	for name, one := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := one.command(t)
			parse, want := opened(t, command), cmp.Or(one.want, `{"pays":"ok"}`)
			for range 2 {
				if got := told(parse("pays")); got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
			if caches, _ := filepath.Glob(filepath.Join(command.Dir, "__pycache__")); caches != nil {
				t.Error("it left", caches)
			}
		})
	}
}

func TestPythonFunctionsAndMethodsAreCalled(t *testing.T) {
	checkLoadings(t, map[string]loading{
		"further parameters": inPython(`def parse(log, spec, word="ok", *more, strict, **rest):
			return {log: word} if spec is strict is None and not more else None`),
		"bytes":         inPython(`def parse(log: bytes): return {log.decode(): "ok"}`),
		"lines":         inPython("import typing\ndef parse(log: typing.List[str]): return {one: 'ok' for one in log}"),
		"a path":        inPython(`def parse(log: "Path"): return {log.read_text(): "ok"}`),
		"a file's name": inPython(`def parse(log_path): return {open(log_path).read(): "ok"}`),
		"a file":        inPython(`def parse(log: "TextIO"): return {log.read(): "ok"}`),
		"async":         inPython(`async def parse(log): return {log: "ok"}`),
		"a static one":  inPython("class A:\n @staticmethod\n def parse(log): return {log: 'ok'}").named("A.parse"),
		"a class's own": inPython("class A:\n @classmethod\n def parse(cls, log): return {log: 'ok'}").named("A.parse"),
		"a bare method of a dataclass with an abstract parent": inPython(`import abc, dataclasses
class Base(abc.ABC):
    @abc.abstractmethod
    def parse(self, log): ...
    @abc.abstractmethod
    def image(self): ...
@dataclasses.dataclass
class Go(Base):
    config: object
    word: str = "ok"
    def parse(self, log, spec): return {log: self.word}`),
		"a constructor that refuses None": inPython(`class A:
			def __init__(self, pr): self.word = "ok"; self.org = pr.org
			def parse(self, log): return {log: self.word}`),
		"prints": inPython(`import os, sys
print("loading")
def parse(log):
    print("{}"); os.write(1, b"[]"); os.system("echo child"); sys.stderr.write("no end of line")
    return {log: "ok"}`),
	})
}

func TestPythonResultsBecomeJSON(t *testing.T) {
	checkLoadings(t, map[string]loading{
		"enums": inPython(`import enum
S = enum.Enum("S", {"GOOD": "ok", "FAILED": 2, "SKIPPED": "s"})
def parse(log): return {"a": S.GOOD, ("b", "c"): S.FAILED, S.GOOD: S.SKIPPED}`).
			gives(`{"a":"ok","b::c":"FAILED","ok":"SKIPPED"}`),
		"a dataclass of sets": inPython(`import dataclasses
R = dataclasses.make_dataclass("R", ["passed_count", "passed_tests", "_all"])
def parse(log): return R(2, {"b", "a"}, object())`).gives(`{"passed_count":2,"passed_tests":["a","b"]}`),
		"a generator of objects": inPython(`import collections
class Slots:
    __slots__ = ("name", "_status")
    def __init__(self): self.name, self._status = "b", "ok"
    status = property(lambda self: self._status)
def parse(log):
    yield collections.namedtuple("T", "name status")("a", "ok")
    yield Slots()`).gives(`[{"name":"a","status":"ok"},{"name":"b","status":"ok"}]`),
		"JSON as text": inPython(`def parse(log): return '{"pays": "ok"}'`),
	})
}

func TestPythonPackagesLoad(t *testing.T) {
	const word = "WORD = 'ok'"
	parser := func(imports string) string { return imports + "\ndef parse(log): return {log: WORD}" }
	index := func(p0, p1 string) loading {
		files := tree{"all/p0.py": p0, "all/p1.py": p1}
		for i := range 120 {
			files["all/__init__.py"] += "from all.p" + strconv.Itoa(i) + " import *\n"
		}
		return loading{spec: "python:all/p0.py:parse", files: files}
	}
	checkLoadings(t, map[string]loading{
		"a sibling": {spec: "python:a/p.py:parse", files: tree{"a/p.py": parser("from w import WORD"), "a/w.py": word}},
		"an xml.py": {spec: "python:a/xml.py:parse", files: tree{"a/xml.py": parser("import xml.dom\n" + word)}},
		"a json.py": {spec: "python:json.py:parse", files: tree{"json.py": parser(word)}},
		"its __init__": {spec: "python:a/__init__.py:parse", files: tree{
			"a/__init__.py": parser("from .w import *"), "a/w.py": word,
		}},
		"a src layout": {spec: "python:src/shop/logs/p.py:parse", files: tree{
			"src/shop/__init__.py": "", "src/shop/w.py": word, "src/shop/logs/p.py": parser("from shop.w import WORD"),
		}},
		"a namespace": {spec: "python:ns/logs/p.py:parse", files: tree{
			"ns/w.py": word, "ns/logs/p.py": parser("from ..w import WORD"),
		}},
		"an __init__ that imports what is missing, and then fills a registry": {spec: "python:a/p.py:parse", files: tree{
			"a/__init__.py": "from . import boxes, rules",
			"a/boxes.py": "import not_here.errors as e\nfrom not_here import *\nCLIENT = e.connect()\n" +
				"class Box(e.Base): pass\nif e.VERSION < 3: pass",
			"a/rules.py": "from .p import RULES\nRULES.append('ok')",
			"a/p.py":     "RULES = []\ndef parse(log): return {log: RULES[0]}",
		}},
		"missing names in annotations and on a dataclass": inPython(`import dataclasses, typing
from not_here import Spec
from dataclasses_json import dataclass_json, config
@dataclass_json
@dataclasses.dataclass
class R:
    pays: str = dataclasses.field(metadata=config(hide=False))
def parse(log, spec: typing.Optional[Spec]) -> Spec[int]: return R("ok")`),
		"a fallback for a missing module": {spec: "python:p.py:parse", files: tree{
			"fast.py": "from not_here import WORD",
			"p.py":    parser("try:\n from fast import WORD\nexcept ImportError:\n " + word),
		}},
		"several imports on a line": inPython(parser("import re; import os, not_here; WORD = os.fspath(re.escape('ok'))")),
		"a folder that is called as a package": {spec: "python:sqlite3/p.py:parse", files: tree{
			"sqlite3/p.py": parser("from sqlite3 import connect\n" + word),
		}},
		"an index of many parsers is not run": index(parser(word), "raise SystemExit"),
		"unless it may fill a table of the parser": index(
			"class All: rules = {}\ndef parse(log): return All.rules", "from .p0 import All\nAll.rules['pays'] = 'ok'"),
		"or give it subclasses": index(
			"class Rule: pass\ndef parse(log): return {log: c.__name__ for c in Rule.__subclasses__()}",
			"from .p0 import Rule\nclass ok(Rule): pass"),
		"an __init__ that imports what a build makes": {spec: "python:a/p.py:parse", files: tree{
			"a/__init__.py": "from . import _version\nimport importlib.metadata as m\nV = m.version('not-here')",
			"a/p.py":        parser(word),
		}},
		"a dash, a space, a byte order mark and CRLF": {spec: "python:my logs/p-1.py:parse", files: tree{
			"my logs/p-1.py": "\ufeffimport not_here\r\n" + word + "\r\ndef parse(log): return {log: WORD}\r\n",
		}},
	})
}

func TestNodeExportsAreCalled(t *testing.T) {
	checkLoadings(t, map[string]loading{
		"a promise of a Map": inNode("p.mjs", `export const parse = async (log) => new Map([[log, "ok"]])`),
		"default":            inNode("p.mjs", `export default (log) => ({ [log]: "ok" })`).named("default"),
		"CommonJS": inNode("p.cjs", `const all = { word: "ok", parse(log) { return { [log]: this.word } } };
			module.exports = all`),
		"a function as the module": inNode("p.cjs", `module.exports = function parse(log) { return { [log]: "ok" } }`),
		"a bare method": inNode("p.mjs", `export class A { #w = "ok";
			parse(log) { return { [log]: this.#w } } }`),
		"a static method": inNode("p.cjs", `exports.A = class { static parse(log) { return { [log]: "ok" } } }`).
			named("A.parse"),
		"sets": inNode("p.mjs", `export const parse = (log) => ({ passed: new Set([log]) })`).gives(`{"passed":["pays"]}`),
		"a script's guard": inNode("p.mjs", `import { realpathSync } from "node:fs";
			if (realpathSync(process.argv[1]) === import.meta.filename) process.exit(1);
			export const parse = (log) => ({ [log]: "ok" })`),
		"a generator": inNode("p.mjs", `export function* parse(log) { yield [log, "ok"] }`).gives(`[["pays","ok"]]`),
		"prints": inNode("p.cjs", `console.log("loading"); exports.parse = (log) => {
			console.log("{}"); require("fs").writeSync(1, "[]");
			require("child_process").execSync("echo child", { stdio: "inherit" });
			return { [log]: "ok" } }`),
	})
}

func TestNodeStripsTypes(t *testing.T) {
	dir := live.Folder(t, tree{"p.mts": `export const parse = (log: string): object => ({ [log]: "ok" })`})
	env := []string{"PATH=" + filepath.Dir(live.Node(t, 25))}
	mustHold(t, told(opened(t, Command{Line: "node:p.mts:parse", Dir: dir, Env: env})("pays")), `{"pays":"ok"}`)
}

func TestNoCallMeetsTheStateOfAnother(t *testing.T) {
	for name, one := range map[string]loading{
		"a global":  inPython("seen = {}\ndef parse(log):\n seen[log] = 'ok'\n return seen"),
		"a default": inPython("def parse(log, seen={}):\n seen[log] = 'ok'\n return seen"),
		"an instance": inPython(
			"class A:\n last = ''\n def parse(self, log):\n  self.last += log\n  return {self.last: 'ok'}"),
		"a key alone": inPython("last = {'': 'ok'}\ndef parse(log):\n last[last.popitem()[0] + log] = 'ok'\n return last"),
		"an iterator": inPython("import itertools\nn = itertools.count(1)\ndef parse(log): return {log * next(n): 'ok'}"),
		"a module that a call imports": {spec: "python:p.py:parse", files: tree{
			"s.py": "seen = {}", "p.py": "def parse(log):\n from s import seen\n seen[log] = 'ok'\n return seen",
		}},
		"a module from elsewhere": {spec: "python:p.py:parse", files: tree{
			"lib/s.py": "seen = {}",
			"p.py":     "import sys\nsys.path.append('lib')\nimport s\ndef parse(log):\n s.seen[log] = 'ok'\n return s.seen",
		}},
		"a variable": inPython("import os\ndef parse(log): return {os.environ.setdefault('FIRST', log): 'ok'}"),
		"a folder that is called packages": {spec: "python:my-packages/p.py:parse", files: tree{
			"my-packages/s.py": "seen = {}",
			"my-packages/p.py": "import s\ndef parse(log):\n s.seen[log] = 'ok'\n return s.seen",
		}},
		"no fork": inPython("import os\ndel os.fork\nseen = {}\ndef parse(log):\n seen[log] = 'ok'\n return seen"),
		"an ES module": {spec: "node:p.mjs:parse", files: tree{
			"s.mjs": "export const seen = {}",
			"p.mjs": `import { seen } from "./s.mjs"; export const parse = (log) => Object.assign(seen, { [log]: "ok" })`,
		}},
		"a CommonJS module": {spec: "node:p.cjs:parse", files: tree{
			"s.cjs": "", "p.cjs": `exports.parse = (log) => Object.assign(require("./s.cjs"), { [log]: "ok" })`,
		}},
		"a module's variable": inNode("p.mjs", `let first; export const parse = (log) => ({ [first ??= log]: "ok" })`),
		"a helper's closure": inNode("p.cjs", `const once = ((first) => (log) => first ??= log)();
			exports.parse = (log) => ({ [once(log)]: "ok" })`),
		"the second closure of a kind": {spec: "node:p.cjs:parse", files: tree{
			"once.cjs": "module.exports = (first) => (log) => first ??= log",
			"p.cjs": `const once = require("./once.cjs"), a = once(), b = once();
				exports.parse = (log) => ({ [log ? b(log) : a(log)]: "ok" })`,
		}},
		"a private field": inNode("p.mjs", `export class A { #all = new Map();
			parse(log) { return this.#all.set(log, "ok") } }`),
		"a static field": inNode("p.mjs", `export class A { static #first;
			parse(log) { return { [A.#first ??= log]: "ok" } } }`),
		"a pattern's place": inNode("p.mjs", `const word = /\w+/g;
			export const parse = (log) => ({ [word.exec(log)]: "ok" })`),
		"a WeakMap": inNode("p.mjs", `const kept = new WeakMap();
			export const parse = (log) => kept.set(parse, { ...kept.get(parse), [log]: "ok" }).get(parse)`),
		"a bound argument": inNode("p.cjs", `exports.parse =
			((seen, log) => Object.assign(seen, { [log]: "ok" })).bind(null, {})`),
		"a package's wrapper": {spec: "node:p.cjs:parse", files: tree{
			"node_modules/wrap.js": "module.exports = (inner) => (log) => inner(log)",
			"p.cjs":                `let first; exports.parse = require("wrap")((log) => ({ [first ??= log]: "ok" }))`,
		}},
		"globalThis": inNode("p.cjs", `globalThis.seen ??= {};
			exports.parse = (log) => Object.assign(seen, { [log]: "ok" })`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			parse := opened(t, one.command(t))
			for _, log := range []string{"opens", "pays", "closes"} {
				if got := told(parse(log)); got != `{"`+log+`":"ok"}` {
					t.Errorf("%s gave %s", log, got)
				}
			}
		})
	}
}

func TestAStandInIsNeverUsedInSilence(t *testing.T) {
	for name, source := range map[string]string{
		"a call":         "import not_here\ndef parse(log): return not_here.read(log)",
		"a bare except":  "import not_here\ndef parse(log):\n try: return not_here.read(log)\n except: return {}",
		"a constant":     "import not_here\nWORD = not_here.compile('x')\ndef parse(log): return {log: WORD}",
		"a comparison":   "from not_here import OK\ndef parse(log): return {log: log == OK}",
		"a decorator":    "import not_here\n@not_here.tidy\ndef read(log): return {}\ndef parse(log): return read(log)",
		"a parent":       "import not_here\nclass S(not_here.Enum): OK = 'ok'\ndef parse(log): return {log: S.OK}",
		"a table":        "import not_here\nT = {}\nfor w in not_here.WORDS: T[w] = 1\ndef parse(log): return T",
		"a filled table": "import not_here\nT = {'a': 1}\nnot_here.fill(T)\ndef parse(log): return T",
		"a table that a function fills": "T = {}\ndef fill():\n import not_here\n T.update(not_here.T)\nfill()\n" +
			"def parse(log): return T",
		"a registry": "import not_here\nclass All:\n kinds = []\n @classmethod\n def add(c, k): c.kinds.append(k)\n" +
			"@All.add\nclass Go(not_here.Base): pass\ndef parse(log): return All.kinds",
		"a dataclass's decorator": "import not_here, dataclasses\n@not_here.tidy\n@dataclasses.dataclass\n" +
			"class R: a: str\ndef parse(log): return R(log)",
		"a star":           "from not_here import *\ndef parse(log): return read(log)",
		"an import within": "def parse(log):\n import not_here",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			parse := opened(t, inPython(source).command(t))
			mustHold(t, told(parse("pays")), "lacks the module not_here", "pip install not_here")
		})
	}
}

func TestACrashOnAnArgumentThatWasLeftOutSaysSo(t *testing.T) {
	for want, one := range map[string]loading{
		"got None for spec and tag, and raised": inPython("def parse(log, spec, *, tag, n=1): return spec.repo"),
		"got None for pr of A()": inPython(
			"class A:\n def __init__(self, pr): self.org = pr.org\n def parse(self, log): return self.org"),
		"gives only the log: add a default": inNode("p.cjs", "exports.parse = (log, spec) => spec.repo"),
		"this.word is not set": inNode("p.mjs", `export class A { constructor(spec) { this.word = spec.word }
			parse(log) { return { [log]: this.word } } }`),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			mustHold(t, told(opened(t, one.command(t))("pays")), want)
		})
	}
}

func TestAParserThatKeepsNothingIsImportedOnceAndCalledThere(t *testing.T) {
	for _, one := range []loading{
		inPython(`import os, re, threading, time
threading.Thread(target=time.sleep, args=[60], daemon=True).start()
WORDS, LINE = {"ok": "passed"}, re.compile("ok")
def note(what): print(what, os.getpid(), file=open("calls", "a"), flush=True)
note("import")
def parse(log): note("call"); return WORDS`),
		inNode("p.mjs", `import fs from "node:fs";
			const words = new Map([["ok", "passed"]]), line = /ok/g;
			const note = (what) => fs.appendFileSync("calls", what + " " + process.pid + "\n");
			note("import");
			export class A { #words = words; parse(log) { note("call"); log.match(line); return this.#words } }`),
	} {
		t.Run(one.spec, func(t *testing.T) {
			t.Parallel()
			command := one.command(t)
			parse := opened(t, command)
			for range 3 {
				parse("ok")
			}
			calls, _ := os.ReadFile(filepath.Join(command.Dir, "calls"))
			first, _, _ := strings.Cut(string(calls), "\n")
			process := strings.TrimPrefix(first, "import ")
			if string(calls) != first+"\n"+strings.Repeat("call "+process+"\n", 3) {
				t.Error(string(calls))
			}
		})
	}
}

func TestPythonIsThatOfTheEnvironmentNearestToTheFile(t *testing.T) {
	dir := live.Folder(t, tree{".git": "", ".venv/pyvenv.cfg": "", "logs/.venv/pyvenv.cfg": "", "docs/a": ""})
	found := Command{Dir: filepath.Join(dir, "docs")}.virtualEnvironments("../logs/src/p.py", "")
	if len(found) < 2 || found[0] != filepath.Join(dir, "logs", ".venv") || found[1] != filepath.Join(dir, ".venv") {
		t.Error(found)
	}
}

func TestAFaultCostsOnlyItsOwnCall(t *testing.T) {
	for _, one := range []struct {
		loading
		faults map[string][]string
	}{
		{inPython(`import os, sys
def parse(log):
    exec(log)
    return {"pays": "ok"}`), map[string][]string{
			"1 / 0":                    {"raised ZeroDivisionError", `p.py", line 3, in parse`},
			"os.chdir('/'); 1 / 0":     {"raised ZeroDivisionError"}, // a fork takes over
			"sys.exit(0)":              {"called exit()"},
			"sys.stdin.read()":         {"not on standard input"},
			"os.kill(os.getpid(), 11)": {"was ended by SIGSEGV"},
			"os.write(2, b'last words'); os._exit(0)": {"exited with 0 and gave no result", "last words"},
		}},
		{inNode("p.cjs", `exports.parse = async (log) => { await eval(log); return { pays: "ok" } }`), map[string][]string{
			"null.x":                                      {"threw TypeError", "p.cjs:1"},
			"process.exit(0)":                             {"exited with 0 and gave no result"},
			"new Promise(() => {})":                       {"never settled"},
			"require('fs').readFileSync(0)":               {"not on standard input"},
			"process.kill(process.pid, 9)":                {"was ended by SIGKILL"},
			"new Promise(() => setTimeout(() => null.x))": {"threw TypeError"},
		}},
	} {
		t.Run(one.spec, func(t *testing.T) {
			t.Parallel()
			parse := opened(t, one.command(t))
			for log, want := range one.faults {
				mustHold(t, told(parse(log)), want...)
				mustHold(t, told(parse("0")), `{"pays":"ok"}`)
			}
		})
	}
}

func TestAHangCostsOnlyItsOwnCall(t *testing.T) {
	live.Slow(t)
	for _, one := range []loading{
		inPython("def parse(log):\n while log == 'hang': pass\n return {log: 'ok'}"),
		inNode("p.cjs", `exports.parse = (log) => { while (log === "hang"); return { [log]: "ok" } }`),
	} {
		command := one.command(t)
		command.Timeout = time.Second
		parse := opened(t, command)
		if output := parse("hang"); output.Crash == nil || !output.Crash.Hung {
			t.Error(told(output))
		}
		mustHold(t, told(parse("pays")), `{"pays":"ok"}`)
	}
}

func TestAParserThatCannotBeLoadedSaysWhatToDo(t *testing.T) {
	for want, one := range map[string]loading{
		"there is no file q.py":         {spec: "python:q.py:parse"},
		"as in python:FILE:FUNCTION":    {spec: "python:p.py"},
		"did you mean parse_log, tidy?": inPython("def tidy(): pass\ndef parse_log(log): pass"),
		"name one of A.parse, B.parse": inPython(
			"class A:\n def parse(s, log): return 1\nclass B:\n def parse(s, log): return 1"),
		"has no parameter for the log": inPython("def parse(): pass"),
		"finds a syntax error":         inPython("def parse(log)"),
		`under ` + "`if __name__":      inPython("import sys\nsys.stdin.read()"),
		"pip install not_here":         inPython("import not_here\n@not_here.tidy\ndef parse(log): pass"),
		"did you mean parseLog?":       inNode("p.mjs", "export function parseLog() {}"),
		"needs the package not-here":   inNode("p.mjs", "import 'not-here'"),
		"syntax error: fix it":         inNode("p.cjs", "exports.parse = ("),
		"on import it exited with 3":   inNode("p.cjs", "process.exit(3)"),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			needInterpreter(t, one.spec)
			_, _, err := one.command(t).Open(t.Context())
			if _, is := errors.AsType[*LoadError](err); !is {
				t.Fatal(err)
			}
			mustHold(t, err.Error(), want)
		})
	}
	command := inPython("").command(t)
	command.Env = []string{"PATH=" + t.TempDir(), "VIRTUAL_ENV"}
	if _, _, err := command.Open(t.Context()); err == nil || !strings.Contains(err.Error(), "install Python 3.8") {
		t.Error(err)
	}
}

func TestALogIsDecodedAndKeepsItsLineEnds(t *testing.T) {
	for _, one := range []loading{
		inPython("import os\ndef parse(log): return {log: os.environ['RUNPARITY_CAPTURE']}"),
		inNode("p.cjs", "exports.parse = (log) => ({ [log]: process.env.RUNPARITY_CAPTURE })"),
	} {
		parse := opened(t, one.command(t))
		for _, log := range []string{"\xef\xbb\xbfé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00"} {
			mustHold(t, told(parse(log)), `{"é\r\n":"till"}`)
		}
	}
}

func TestALoaderShowsNoSecret(t *testing.T) {
	const variable = "SHOP_TOKEN=k9Xw2LmQ7vTz4RbN"
	command := inPython("import os\ndef parse(log): return {os.environ['SHOP_TOKEN']: 'ok'}[log]").command(t)
	command.Env, command.Secrets = []string{variable}, secret.New([]string{variable})
	if got := told(opened(t, command)("not k9Xw2LmQ7vTz4RbN")); strings.Contains(got, "k9Xw") {
		t.Error(got)
	}
}

func TestCallsShareAFewProcessesWhichEndWithClose(t *testing.T) {
	live.Need(t, "python3")
	if _, err := os.Stat("/proc/self"); err != nil {
		t.Skip("there is no /proc to look for processes in")
	}
	command := inPython("import os\ndef parse(log): return {os.getpid(): 'ok'}").command(t)
	parser, closeParser, err := command.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var mutex sync.Mutex
	processes := map[string]bool{}
	call := func() {
		output, _ := parser(t.Context(), "till", capture.Capture{Console: capture.Bytes(nil)})
		mutex.Lock()
		defer mutex.Unlock()
		processes[output.Report.Tests[0].Name] = true
	}
	for range 20 {
		call()
	}
	if len(processes) != 1 {
		t.Errorf("one caller used %v", processes)
	}
	var group sync.WaitGroup
	for range 40 {
		group.Go(call)
	}
	group.Wait()
	closeParser()
	if len(processes) > maxWorkers {
		t.Errorf("many callers used %v", processes)
	}
	for id := range processes {
		// An orphan that is dead may not have been reaped yet.
		for {
			if line, _ := os.ReadFile("/proc/" + id + "/cmdline"); len(line) == 0 {
				break
			}
			time.Sleep(time.Millisecond)
		}
	}
}

func TestACommandGetsAPipe(t *testing.T) {
	live.Need(t, "sh", "head")
	long := strings.Repeat("ok\n", 1<<20)
	for _, reads := range []string{"test -p /dev/stdin", "head -c 100000 >/dev/null", "test -s {}", "exec <&-"} {
		parser := Command{Line: reads + ` && echo '{"pays": "ok"}'`, Timeout: DefaultTimeout}.Parser()
		output, err := parser(t.Context(), "till", capture.Capture{Console: capture.Bytes(long)})
		if err != nil {
			t.Fatal(err)
		}
		mustHold(t, told(output), `{"pays":"ok"}`)
	}
}

// BenchmarkLoadedCall gives a log of 3 KB, with 50 tests, to a parser that is already loaded.
func BenchmarkLoadedCall(b *testing.B) {
	var log string
	for i := range 50 {
		log += "PASSED tests/test_the_cart.py::test_the_total_is_right[" + strconv.Itoa(i) + "]\n"
	}
	for name, one := range map[string]loading{
		"python": inPython("def parse(log): return dict(line.split()[::-1] for line in log.splitlines())"),
		"python-stateful": inPython(
			"all = {}\ndef parse(log):\n all.update(l.split()[::-1] for l in log.splitlines())\n return all"),
		"node": inNode("p.mjs",
			`export const parse = (log) => new Map(log.trim().split("\n").map((line) => line.split(" ").reverse()))`),
	} {
		b.Run(name, func(b *testing.B) {
			parse := opened(b, Command{Line: one.spec, Dir: live.Folder(b, one.files)})
			for b.Loop() {
				if output := parse(log); output.Report.Counts.Passed != 50 {
					b.Fatal(told(output))
				}
			}
		})
	}
}
