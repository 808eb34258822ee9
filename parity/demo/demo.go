// Package demo is a first tour: it proves the fix of a small parser.
//
// It writes the embedded project of fixtures/demo to a folder, prints a verify command, and has
// runparity run just that command there, so that what it shows is what a user would get.
// Serve makes a history in the same way, for a first look at the pages.
package demo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/terminal"
	"runparity/fixtures/demo"
)

const opening = `A parser of tcltest output (%s) loses every result after a failure whose banner spans lines:

    ==== basket-3 adding tea twice
        keeps one row FAILED

%s is the fix. Does it recover those tests, and keep every other failure as it was?
`

// Options say where the demo runs, and how it calls runparity.
type Options struct {
	Dir       string    // that keeps its files; empty for a temporary one
	Story     io.Writer // gets all but the result
	Runparity func(args []string) error
}

// inFolder writes a project to the folder that is kept, or else to a temporary one, and works there.
func inFolder(kept string, write, work func(dir string) error) (err error) {
	if !onPath("sh") || !onPath("awk") {
		return errors.New("the demo is made of sh and awk scripts: " +
			"put sh and awk on PATH (on Windows, install Git for Windows)")
	}
	dir := kept
	if kept == "" {
		if dir, err = cleanup.TempDir("runparity-demo-"); err != nil {
			return err
		}
		defer cleanup.Remove(dir)
	}
	if err := write(dir); err != nil {
		return err
	}
	// Windows cannot remove the folder that a process is in.
	if back, err := os.Getwd(); err == nil {
		defer func() { _ = os.Chdir(back) }()
	}
	if err := os.Chdir(dir); err != nil {
		return err
	}
	return work(dir)
}

// Run writes the project, and verifies its parser's fix there.
func Run(options Options) error {
	return inFolder(options.Dir, demo.Write, func(string) error { return verifyFix(options) })
}

func verifyFix(options Options) error {
	kept, story := options.Dir, options.Story
	fmt.Fprintf(story, opening, demo.OldParser, demo.NewParser)
	parsers := []string{
		"verify", "--before-parser", "awk -f " + demo.OldParser, "--after-parser", "awk -f " + demo.NewParser,
	}
	captures := chooseCaptures(story)
	fmt.Fprintln(story)
	if kept != "" {
		showCommand(story, "cd", kept)
	}
	showCommand(story, slices.Concat([]string{"runparity"}, parsers, captures)...)
	if err := options.Runparity(slices.Concat(parsers, captures)); err != nil {
		return err
	}
	if kept == "" {
		fmt.Fprintln(story, "\nNothing was left behind. To keep the files and try this yourself: runparity demo DIR")
		return nil
	}
	fmt.Fprintf(story, "\nNext, break %s and run that again, or ask what will break it:\n\n", demo.NewParser)
	showCommand(story, slices.Concat([]string{"runparity"}, parsers, []string{"--probe", demo.Recordings})...)
	return nil
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// chooseCaptures says where the captures come from, and returns that as arguments of verify.
func chooseCaptures(story io.Writer) []string {
	lacking := ""
	if !onPath("tclsh") {
		lacking = "tclsh is not installed"
	} else if proc.CheckPTY() != nil {
		lacking = "This system has no pty"
	}
	if lacking != "" {
		fmt.Fprintf(story, "%s, so both parsers read recordings: one process and many, on a pipe and a pty.\n", lacking)
		return []string{demo.Recordings}
	}
	fmt.Fprintln(story, "The suite runs in one process and in many, on a pipe and a pty. Both parsers read all four.")
	return []string{"--", "tclsh", demo.Suite}
}

func showCommand(story io.Writer, words ...string) {
	fmt.Fprintln(story, "$ "+terminal.PaintFor(story).Bold(terminal.Line(shell.Join(words))))
}
