package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/reporters"
	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/target"
	"runparity/harness/results"
	"runparity/parity/cases"
)

// reporterChoice is the flag -r, which knows the reporters of its command.
type reporterChoice struct {
	*cli.StringSliceFlag
	known []string
	uses  fileUses
}

// reporterFlag is -r, for a command that can print its result in the named ways.
func reporterFlag(names []string, uses fileUses) cli.Flag {
	return &reporterChoice{known: names, uses: uses, StringSliceFlag: &cli.StringSliceFlag{
		Name: "reporter", Aliases: []string{"r"},
		Usage: "print the result as `NAME[=FILE]`, repeatable: " + strings.Join(names, ", "),
	}}
}

func reporterChoiceOf(cmd *cli.Command) *reporterChoice {
	for _, flag := range cmd.Flags {
		if choice, isChoice := flag.(*reporterChoice); isChoice {
			return choice
		}
	}
	return nil
}

// show takes what a job returns, and prints a result that is not a run with every reporter that -r names.
func (a *app) show(cmd *cli.Command, value reporters.Result, err error) error {
	if err != nil {
		return err
	}
	return reporters.Print(value, cmd.StringSlice("reporter"), reporterChoiceOf(cmd).known, a.session.Setting(nil))
}

// asksForPage reports whether -r names html, for which a job reads more of its logs.
func asksForPage(cmd *cli.Command) bool {
	targets, _ := target.Parse(cmd.StringSlice("reporter"), reporterChoiceOf(cmd).known) // guardOutputs refuses a bad one
	return slices.ContainsFunc(targets, func(to target.Target) bool { return to.Name == "html" })
}

// guardOutputs settles the files of -r before anything else can go wrong: none of them has another use, and
// none keeps the report of an earlier call. Where the flags were not all understood, any word may be an input.
func (a *app) guardOutputs(cmd *cli.Command, understood bool) error {
	choice := reporterChoiceOf(cmd)
	if choice == nil {
		return nil
	}
	specs, others := cmd.StringSlice("reporter"), []string(nil)
	if !understood {
		specs, others = splitReporters(a.args)
	}
	listUsed := sync.OnceValue(func() []usedFile {
		return slices.Concat(a.projectFiles(), choice.uses(cmd), a.commonFiles(cmd),
			usedAs(anInput, cases.Files, others...), namedIn(others...))
	})
	// It goes on after a mistake in one -r, so that the files of the others are still cleared.
	_, err := target.Parse(specs, choice.known)
	for _, spec := range specs {
		to, _ := target.ParseOne(spec, choice.known)
		if to.File == "" {
			continue
		}
		isReport := func(search *results.Search) bool { return search.Names(to.File) }
		if role := otherRole(to, listUsed()); role != "" {
			err = cmp.Or(err, fmt.Errorf("-r %s would overwrite %s: write to another file", spec, role))
		} else if slices.ContainsFunc(a.reportSearches(cmd, others), isReport) {
			err = cmp.Or(err, fmt.Errorf("-r %s is among the reports that this call reads: write elsewhere", spec))
		} else {
			err = cmp.Or(err, to.Prepare())
		}
	}
	return err
}

// otherRole says what else a reporter's file is in this call, if anything.
func otherRole(to target.Target, used []usedFile) string {
	switch {
	case target.IsBehind(os.Stdin, to.File):
		return anInput
	case target.IsBehind(os.Stdout, to.File) && !to.Appends():
		return "the file that takes standard output"
	}
	for _, file := range used {
		if !disk.Same(to.File, file.path) {
			continue
		}
		// Events are there to be followed, also by a command of this call.
		follows := to.Name == "events" && file.role == namedByCommand && isEventsOrNothing(to.File)
		if !follows {
			return file.role
		}
	}
	return ""
}

func isEventsOrNothing(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return true
	}
	_, err := adapters.ReadBlob(capture.File(path), adapters.Options{Formats: []string{checkevents.Format.Name}})
	return err == nil
}

// splitReporters finds the values of -r in arguments that the flag parser gave up on.
func splitReporters(args []string) (specs, others []string) {
	for i := 1; i < len(args); i++ {
		name, value, hasValue := strings.Cut(args[i], "=")
		switch isReporter := slices.Contains([]string{"-r", "--r", "-reporter", "--reporter"}, name); {
		case isReporter && hasValue:
			specs = append(specs, value)
		case isReporter && i+1 < len(args):
			i++
			specs = append(specs, args[i])
		default:
			others = append(others, args[i])
		}
	}
	return specs, others
}
