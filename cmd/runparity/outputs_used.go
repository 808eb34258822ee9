package main

import (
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

// fileUses lists the files that a command has a use for, and that no reporter may have.
type fileUses func(*cli.Command) []usedFile

// noFiles is for a command whose operands are the names of suites, phases, runs or tests.
func noFiles(*cli.Command) []usedFile { return nil }

// inputOperands is for a command that searches folders for its inputs.
func (a *app) inputOperands(cmd *cli.Command) []usedFile {
	return usedAs(anInput, cases.Files, a.operands(cmd)...)
}

// caseOperands is for a command that takes files and case folders.
func (a *app) caseOperands(cmd *cli.Command) []usedFile {
	return append(usedAs(anInput, itself, a.operands(cmd)...), usedAs(anInput, cases.CaseFiles, a.operands(cmd)...)...)
}

// commonFiles are those of the runner's command, and of the flags that many commands have.
func (a *app) commonFiles(cmd *cli.Command) []usedFile {
	used := append(namedIn(a.command...), usedFile{cmd.String("save"), "the folder of --save"})
	for _, spec := range cmd.StringSlice("reporter") {
		if strings.HasPrefix(spec, target.ExecPrefix) {
			used = append(used, namedIn(spec)...)
		}
	}
	return used
}

// projectFiles are kept from every command, whether it uses them or not.
func (a *app) projectFiles() []usedFile {
	database := a.session.HistoryPath()
	return append(usedAs("a database, the history", itself, database, database+"-journal"),
		usedFile{filepath.Join(a.session.Root, config.FileName), "the project's configuration"})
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

// namedIn returns what looks like a file in commands or their words: parse.py, --junitxml=out.xml, node:./tap.mjs.
func namedIn(commands ...string) []usedFile {
	return usedAs(namedByCommand, func(command string) []string {
		words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n'\"=:<>|&;()", r) })
		return slices.DeleteFunc(append(words, command), func(word string) bool { return !strings.ContainsAny(word, `./\`) })
	}, commands...)
}
