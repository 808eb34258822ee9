// Package jsrunner is what the runners of node:test, Mocha, Jest and Vitest share.
package jsrunner

import (
	_ "embed"
	"net/url"
	"path/filepath"
	"strings"

	"runparity/harness/runners/plan"
)

//go:embed side.cjs
var sideLibrary []byte

// InstallFolder is where scripts go in the scratch folder. Coverage tools leave out files below
// a node_modules, and a pattern that overrules this, such as --test-coverage-include=**, passes over hidden folders.
const InstallFolder = "node_modules/.runparity/"

// Script is an embedded file that Node loads before the runner. A flag of the
// runner would replace the reporters of the user's configuration.
type Script struct {
	Name    string // the runner's, with .cjs or .mjs
	Content []byte
}

// Preload installs the script, and returns the environment that loads it and names the file that it writes.
func (s Script) Preload(request *plan.Request) (env []string, side string, err error) {
	if _, err := request.Install(InstallFolder+"side.cjs", sideLibrary); err != nil {
		return nil, "", err
	}
	path, err := request.Install(InstallFolder+s.Name, s.Content)
	if err != nil {
		return nil, "", err
	}
	option := "--require " + QuoteOption(path)
	if filepath.Ext(path) == ".mjs" {
		option = "--import " + FileURL(path)
	}
	options := option
	if others := request.Command.Getenv("NODE_OPTIONS"); others != "" {
		options = others + " " + option
	}
	side = request.NewPath(".jsonl")
	env = []string{"NODE_OPTIONS=" + options, "RUNPARITY_PRELOAD=" + option, plan.SideVariable + "=" + side}
	if !request.DivertsReports() {
		return env, side, nil
	}
	folder, err := request.ReportsFolder()
	return append(env, plan.ReportsVariable+"="+folder), side, err
}

// QuoteOption spells one word of NODE_OPTIONS.
func QuoteOption(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
}

// FileURL names a file as an import does, where a Windows path or a # would be misread.
func FileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Plan returns the one process of a run, with the script as its side reporter where the request allows one.
// modeAdvice names the settings that can overrule a mode.
func (s Script) Plan(request *plan.Request, args []string, modeAdvice string) ([]plan.Process, error) {
	process := plan.Process{Argv: request.Command.With(args...)}
	var err error
	if request.Additions != plan.AddNothing {
		process.Env, process.Side, err = s.Preload(request)
	}
	process.Confirm = request.ConfirmMode(strings.TrimSuffix(s.Name, filepath.Ext(s.Name)), process.Side, modeAdvice)
	return []plan.Process{process}, err
}
