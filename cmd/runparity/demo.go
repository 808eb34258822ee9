package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/terminal"
	"runparity/fixtures/demo"
)

func (a *app) demoCommand() *cli.Command {
	return &cli.Command{
		Name: "demo", Usage: "prove the fix of a small parser, on a built-in suite", ArgsUsage: "[DIR]",
		Description: `With DIR, a new or empty folder, the suite, the parsers and the runs stay there to try things on.

Examples:
   runparity demo
   runparity demo playground`,
		Flags:  []cli.Flag{comparisonViews.flag()},
		Action: a.interruptible(a.demo),
	}
}

const demoStory = `A parser of tcltest output (%s) loses every result after a failure whose banner spans lines:

    ==== basket-3 adding tea twice
        keeps one row FAILED

%s is the fix. Does it recover those tests, and keep every other failure as it was?
`

func (a *app) demo(_ context.Context, cmd *cli.Command) error {
	if cmd.NArg() > 1 || a.command != nil {
		return errors.New("demo takes at most one folder")
	}
	if !onPath("sh") || !onPath("awk") {
		return errors.New("the demo's parsers are awk scripts: put sh and awk on PATH (on Windows, install Git for Windows)")
	}
	kept := cmd.Args().First()
	dir := kept
	if kept == "" {
		var err error
		if dir, err = cleanup.TempDir("runparity-demo-"); err != nil {
			return err
		}
		defer cleanup.Remove(dir)
	}
	if err := demo.Write(dir); err != nil {
		return err
	}
	// With -r, stdout is for the result alone.
	story := a.stdout
	if cmd.IsSet("reporter") {
		story = a.stderr
	}
	fmt.Fprintf(story, demoStory, demo.OldParser, demo.NewParser)
	parsers := []string{"verify", "--before-parser", "awk -f " + demo.OldParser, "--after-parser", "awk -f " + demo.NewParser}
	captures := demoCaptures(story)
	fmt.Fprintln(story)
	if kept != "" {
		showDemoCommand(story, "cd", kept)
	}
	showDemoCommand(story, slices.Concat([]string{"runparity"}, parsers, captures)...)
	reporters, err := absoluteReporters(cmd)
	if err != nil {
		return err
	}
	if err := a.runIn(dir, slices.Concat(parsers, reporters, captures)); err != nil {
		return err
	}
	if kept == "" {
		fmt.Fprintln(story, "\nNothing was left behind. To keep the files and try this yourself: runparity demo DIR")
		return nil
	}
	fmt.Fprintf(story, "\nNext, break %s and run that again, or ask what will break it:\n\n", demo.NewParser)
	showDemoCommand(story, slices.Concat([]string{"runparity"}, parsers, []string{"--probe", demo.Recordings})...)
	return nil
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// demoCaptures says where the captures come from, and returns that as arguments of verify.
func demoCaptures(story io.Writer) []string {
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

func showDemoCommand(story io.Writer, words ...string) {
	fmt.Fprintln(story, "$ "+terminal.PaintFor(story).Bold(terminal.Line(shell.Join(words))))
}

// absoluteReporters returns the -r flags with files that outlast a change of folder.
func absoluteReporters(cmd *cli.Command) ([]string, error) {
	var flags []string
	for _, spec := range cmd.StringSlice("reporter") {
		if name, file, hasFile := strings.Cut(spec, "="); hasFile {
			path, err := filepath.Abs(file)
			if err != nil {
				return nil, err
			}
			spec = name + "=" + path
		}
		flags = append(flags, "-r", spec)
	}
	return flags, nil
}

// runIn runs another command in dir, with the history of that folder and not the user's own.
func (a *app) runIn(dir string, args []string) error {
	if err := os.Unsetenv("RUNPARITY_DB"); err != nil {
		return err
	}
	// Windows cannot remove the folder that a process is in.
	if back, err := os.Getwd(); err == nil {
		defer func() { _ = os.Chdir(back) }()
	}
	if err := os.Chdir(dir); err != nil {
		return err
	}
	inner := *a
	if code := inner.main(append([]string{"runparity"}, args...)); code != 0 {
		return exitCode(code)
	}
	return nil
}
