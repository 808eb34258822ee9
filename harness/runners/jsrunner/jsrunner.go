// Package jsrunner is what the runners of node:test, Mocha, Jest, Vitest and Playwright share.
//
// The last four read their arguments alike (Syntax), and select tests by files and one pattern of names. For Mocha,
// Jest and Vitest the side reporter is a Script that Node loads before the runner, through NODE_OPTIONS, so that the
// reporters of the user's configuration stay as they are. The live tests of those three are here.
package jsrunner

import (
	_ "embed"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"runparity/harness/runners/plan"
)

// Node is the plan.Runner.Programs of each: a package's command is a script that starts Node.
const Node = "node|nodejs"

//go:embed side.cjs
var sideLibrary []byte

// Install writes a script to the scratch folder, and returns its path. Coverage tools leave out files below a
// node_modules, and a pattern that overrules this, such as --test-coverage-include=**, passes over hidden folders.
func Install(request *plan.Request, name string, content []byte) string {
	return request.Install("node_modules/.runparity/"+name, content)
}

// Script is an embedded file that Node loads before the runner.
type Script struct {
	Name       string // with .cjs or .mjs
	Content    []byte
	ModeAdvice string // names the settings that can overrule a mode
}

// Install writes the script beside the library that it needs, and returns its path.
func (s Script) Install(request *plan.Request) string {
	Install(request, "side.cjs", sideLibrary)
	return Install(request, s.Name, s.Content)
}

// Process starts the runner with args, and with the script as its side reporter where the request allows one.
func (s Script) Process(request *plan.Request, args []string) plan.Process {
	process := plan.Process{Argv: request.Command.With(args...)}
	if request.Additions == plan.AddNothing {
		return process
	}
	path := s.Install(request)
	option := "--require " + QuoteOption(path)
	if filepath.Ext(path) == ".mjs" {
		option = "--import " + FileURL(path)
	}
	options := option
	if others := request.Command.Getenv("NODE_OPTIONS"); others != "" {
		options = others + " " + option
	}
	process.Env = []string{"NODE_OPTIONS=" + options, "RUNPARITY_PRELOAD=" + option}
	request.AddSide(&process)
	if request.DivertsReports() {
		process.Env = append(process.Env, plan.ReportsVariable+"="+request.ReportsFolder())
	}
	process.Confirm = request.ConfirmMode(process.Side, s.ModeAdvice)
	return process
}

// QuoteOption spells one word of NODE_OPTIONS.
func QuoteOption(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
}

// FileURL names a file as an import does, where a Windows path or a # would be misread.
func FileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Find returns the command of a runner that the package in dir depends on. It never downloads one.
func Find(dir, runner string, args ...string) []string {
	if manifest, err := plan.ReadPackage(dir); err != nil || !manifest.Needs(runner) {
		return nil
	}
	return append([]string{"npx", "--no-install", runner}, args...)
}

// Workers is the number to ask for in multi mode: with one, these runners may start none.
func Workers(request *plan.Request) string { return strconv.Itoa(max(request.Jobs, 2)) }
