package tcltest

import (
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/harness/runners/plan"
)

var singleproc = map[capture.Mode]string{capture.Single: "1", capture.Multi: "0"}

// addedOptions returns the pairs of option and value that a request needs.
func addedOptions(request *plan.Request, script script) []string {
	var added []string
	if request.Mode != capture.AsTyped && !script.isTestFile() {
		added = append(added, "-singleproc", singleproc[request.Mode])
	}
	if request.Additions == plan.AddAll {
		typed := valueOf(typedOptions(request.Command, script), "-verbose", "body error")
		if levels, changed := namingLevels(typed); changed {
			added = append(added, "-verbose", levels)
		}
	}
	files := request.Files
	if request.Tests != nil {
		names := make([]string, len(request.Tests))
		for i, test := range request.Tests {
			names[i] = literal(test.Name)
		}
		added = append(added, "-match", joinList(names))
		// Where the output named no files, the names alone select.
		if known, err := request.SelectedFiles(); err == nil {
			files = known
		}
	}
	if files != nil && !script.isTestFile() {
		patterns := make([]string, len(files))
		for i, file := range files {
			patterns[i] = literal(filepath.Base(file))
		}
		added = append(added, "-file", joinList(patterns))
	}
	return added
}

// The levels of -verbose, in the order that they are shown, and the letter for each.
var (
	levelNames   = []string{"body", "pass", "skip", "start", "error", "line", "msec", "usec"}
	levelLetters = "bpstelmu"
)

// namingLevels adds the levels that name every test. It never adds msec, with
// which a failing setup crashes tcltest 2.5.5.
func namingLevels(typed string) (levels string, changed bool) {
	given := splitList(typed)
	abbreviated := len(given) == 1 && !slices.Contains(levelNames, given[0])
	var kept []string
	for i, level := range levelNames {
		has := slices.Contains(given, level) || abbreviated && strings.IndexByte(given[0], levelLetters[i]) >= 0
		needed := level == "pass" || level == "skip" || level == "start"
		if has || needed {
			kept = append(kept, level)
		}
		changed = changed || needed && !has
	}
	return strings.Join(kept, " "), changed
}

// typedOptions returns the user's own options, those that win last.
func typedOptions(command plan.Command, script script) []string {
	return slices.Concat(splitList(command.Getenv(optionsVariable)), script.args)
}

// abbreviates reports whether word spells option, which tcltest lets people shorten.
func abbreviates(word, option string) bool { return len(word) > 1 && strings.HasPrefix(option, word) }

func valueOf(options []string, option, otherwise string) string {
	value := otherwise
	for pair := range slices.Chunk(options, 2) {
		if len(pair) == 2 && abbreviates(pair[0], option) {
			value = pair[1]
		}
	}
	return value
}

// override returns the typed options, less those that added sets again, and then added.
func override(typed, added []string) []string {
	kept := slices.Collect(slices.Chunk(typed, 2))
	for option := range slices.Chunk(added, 2) {
		kept = slices.DeleteFunc(kept, func(pair []string) bool { return abbreviates(pair[0], option[0]) })
	}
	return append(slices.Concat(kept...), added...)
}
