package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters/sys/target"
	"runparity/cmd/runparity/config"
	"runparity/parity/cases"
)

// usedFile is a file that a call reads, or writes by other means than -r.
type usedFile struct{ path, role string }

// Roles complete "would overwrite".
const (
	anInput        = "a file that is the input"
	namedByCommand = "a file that is named in a command that this call runs"
)

// usedFiles lists the files that no reporter of a command may have.
func (a *app) usedFiles(cmd *cli.Command) []usedFile {
	root, _ := projectRoot()
	used := slices.Concat(projectFiles(cmd), a.operandFiles(cmd), namedIn(a.command...))
	for _, name := range []string{"save", "shrink"} {
		used = append(used, usedFile{cmd.String(name), "the folder of --" + name})
	}
	for _, name := range []string{"parser", "before-parser", "after-parser", "build", "format"} {
		used = append(used, namedIn(cmd.String(name))...)
	}
	used = append(used, namedIn(cmd.StringSlice("variant")...)...)
	used = append(used, usedAs("one of the --results", matching, cmd.StringSlice("results")...)...)
	for _, spec := range cmd.StringSlice("reporter") {
		if strings.HasPrefix(spec, target.ExecPrefix) {
			used = append(used, namedIn(spec)...)
		}
	}
	switch cmd.Name {
	case "check":
		here, _ := os.Getwd()
		for _, dir := range []string{here, root} {
			events, report := checkPaths(dir)
			used = append(used, usedAs("a file of check itself", itself, events, report)...)
		}
	case "reporter":
		if dir := cmd.String("baseline"); dir != "" {
			used = append(used, usedAs("a golden file", matching, filepath.Join(dir, "*.txt"))...)
		}
	case "verify":
		if project, err := loadConfig(); err == nil {
			used = append(used, namedIn(project.Parser.Command, project.Parser.Build)...)
			used = append(used, usedAs(anInput, cases.Files, project.CapturePaths()...)...)
		}
	}
	return used
}

// projectFiles are kept from every command, whether it uses them or not.
func projectFiles(cmd *cli.Command) []usedFile {
	root, _ := projectRoot()
	database, _ := historyPath(cmd)
	return append(usedAs("a database, the history", itself, database, database+"-journal"),
		usedFile{filepath.Join(root, config.FileName), "the project's configuration"})
}

// operandFiles takes operands for inputs, unless the command is known to take something else.
func (a *app) operandFiles(cmd *cli.Command) []usedFile {
	operands := a.operands(cmd)
	switch cmd.Name {
	case "run", "matrix", "flaky", "check", "demo", "show", "raw", "test":
		return nil // names of suites, phases, runs and tests
	case "export":
		return usedAs("the bundle", itself, operands[:min(1, len(operands))]...)
	case "reporter":
		return namedIn(operands...)
	case "parse", "diff":
		return append(usedAs(anInput, itself, operands...), usedAs(anInput, cases.CaseFiles, operands...)...)
	case "verify":
		operands = cmd.Args().Slice()
	}
	return usedAs(anInput, cases.Files, operands...)
}

func usedAs(role string, filesAt func(string) []string, places ...string) (used []usedFile) {
	for _, place := range places {
		for _, path := range filesAt(place) {
			used = append(used, usedFile{path, role})
		}
	}
	return used
}

func itself(path string) []string { return []string{path} }

func matching(pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	return append(paths, pattern)
}

// namedIn returns what looks like a file in commands or their words: parse.py, --junitxml=out.xml, node:./tap.mjs.
func namedIn(commands ...string) []usedFile {
	return usedAs(namedByCommand, func(command string) []string {
		words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n'\"=:<>|&;()", r) })
		return slices.DeleteFunc(append(words, command), func(word string) bool { return !strings.ContainsAny(word, `./\`) })
	}, commands...)
}
