package parsers

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/proc"
)

//go:embed python/*.py node/*.cjs
var sources embed.FS

// language says how to start a worker. Its program comes on stdin, so that no file is written.
type language struct {
	extensions []string // of its files

	form, noun, orElse string   // for messages
	path               string   // of a module in sources
	modules            []string // each imports only earlier ones
	start              func(c Command, file string, size int) (proc.Spec, error)
}

var languages = map[string]language{
	"python": {
		form: "python:FILE:FUNCTION", noun: "function", start: startPython,
		extensions: []string{".py"},
		path:       "python/runparity_%s.py",
		modules:    []string{"tables", "missing", "names", "imports", "calling", "plain", "state", "serve"},
	},
	"node": {
		form: "node:FILE:EXPORT", noun: "export", orElse: ", or export it", start: startNode,
		extensions: []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"},
		path:       "node/%s.cjs",
		modules:    []string{"loading", "names", "plain", "state", "serve"},
	},
}

// program lists the name and the source of each module, with NUL between.
func (in language) program() []byte {
	var parts []string
	for _, module := range in.modules {
		file := fmt.Sprintf(in.path, module)
		source, err := sources.ReadFile(file)
		if err != nil {
			panic(err)
		}
		parts = append(parts, filepath.Base(file), string(source))
	}
	return []byte(strings.Join(parts, "\x00"))
}

// The current folder leaves the path, where a json.py would take the place of the real one.
const pythonStart = `import sys
if sys.version_info < (3, 8): sys.exit("this is Python %%d.%%d, and a loader needs 3.8" %% sys.version_info[:2])
sys.path[:] = filter(None, sys.path)
parts = sys.stdin.buffer.read(%d).decode().split("\0")
for name, source in zip(parts[::2], parts[1::2]):
    module = sys.modules[name[:-3]] = type(sys)(name[:-3])
    exec(compile(source, "<runparity>/" + name, "exec"), vars(module))
module.serve(sys.argv.pop())`

func startPython(c Command, file string, size int) (proc.Spec, error) {
	// The order of a set must not differ between two sides.
	env := []string{"PYTHONDONTWRITEBYTECODE=1"}
	if proc.Getenv(proc.Environ(c.Env), "PYTHONHASHSEED") == "" {
		env = append(env, "PYTHONHASHSEED=0")
	}
	env = append(env, c.Env...)
	whole := proc.Environ(env)
	var candidates []string
	for _, folder := range c.virtualEnvironments(file, proc.Getenv(whole, "VIRTUAL_ENV")) {
		candidates = append(candidates, filepath.Join(folder, "bin", "python"), filepath.Join(folder, "Scripts", "python"))
	}
	for _, candidate := range append(candidates, "python3", "python") {
		if python, err := proc.LookPath(candidate, c.Dir, whole); err == nil {
			return proc.Spec{Argv: []string{python, "-c", fmt.Sprintf(pythonStart, size)}, Dir: c.Dir, Env: env}, nil
		}
	}
	return proc.Spec{}, errors.New("neither python3 nor python is on PATH: install Python 3.8 or later")
}

// virtualEnvironments lists the active one, and then the project's own. After a build, that comes first.
func (c Command) virtualEnvironments(file, active string) []string {
	folders := slices.Concat(c.environmentsAbove(c.locate(file)), c.environmentsAbove(absolute(c.Dir)))
	switch {
	case active == "":
		return folders
	case c.Built:
		return append(folders, active)
	default:
		return slices.Insert(folders, 0, active)
	}
}

// environmentsAbove looks as far up as the root of the repository, the nearest first.
func (c Command) environmentsAbove(path string) (folders []string) {
	for dir := path; ; dir = filepath.Dir(dir) {
		for _, name := range []string{".venv", "venv"} {
			if disk.Exists(dir, name, "pyvenv.cfg") {
				folders = append(folders, filepath.Join(dir, name))
			}
		}
		if dir == c.Export || disk.Exists(dir, ".git") || dir == filepath.Dir(dir) {
			return folders
		}
	}
}

// Our modules have no files, so they get a require of their own.
const nodeStart = `{
const program = Buffer.alloc(%d), own = {};
for (let at = 0; at < program.length; )
  at += require("fs").readSync(0, program, at, program.length - at) || process.exit(1);
const parts = program.toString().split("\0"), vm = require("vm"), find = (name) => own[name] ?? require(name);
const importing = (url) => import(url);
for (let i = 0; i < parts.length; i += 2) {
  const filename = "<runparity>/" + parts[i];
  const run = vm.compileFunction(parts[i + 1], ["exports", "require", "importing"], { filename });
  run((own["./" + parts[i]] = {}), Object.assign(find, { cache: require.cache }), importing);
}
own["./serve.cjs"].serve(process.argv.pop());
}`

func startNode(c Command, _ string, size int) (proc.Spec, error) {
	node, err := proc.LookPath("node", c.Dir, proc.Environ(c.Env))
	if err != nil {
		return proc.Spec{}, errors.New("node is not on PATH: install Node.js")
	}
	argv := []string{node, "--no-warnings", "-e", fmt.Sprintf(nodeStart, size)}
	return proc.Spec{Argv: argv, Dir: c.Dir, Env: c.Env}, nil
}

// startWorker fails if the interpreter is missing, or does not come as far as our program.
func (c Command) startWorker(ctx context.Context, l loader) (*worker, error) {
	in := l.language()
	program := in.program()
	spec, err := in.start(c, l.file, len(program))
	if err != nil {
		return nil, err
	}
	w, greeting, err := startWorker(ctx, spec, program)
	if err == nil && greeting.died {
		err = fmt.Errorf("%s %s: put a working one on PATH\n%s", spec.Argv[0], c.death(greeting.exit), greeting.stderr)
	}
	return w, err
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
