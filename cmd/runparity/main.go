// Command runparity runs test suites in several modes, reads their output,
// and proves that a change to a parser of that output kept what it should.
//
// Each command has a file here that declares its flags, turns them and runparity.toml into the options
// of one job under parity, and turns that job's result into an exit code. It decides nothing else.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/git"
	"runparity/adapters/sys/memory"
	"runparity/adapters/view/progress"
	"runparity/cmd/runparity/config"
	"runparity/harness"
)

const completionFlag = "--generate-shell-completion"

// app is one invocation: its session, its folder, its own arguments, and the runner's command after "--".
type app struct {
	session       *harness.Session
	here          string
	args, command []string
}

func main() {
	if os.Getenv("GOGC") == "" {
		memory.Pace()
	}
	if runtime.GOOS == "windows" {
		git.BorrowShell()
	}
	cleanUpOnSignal()
	code := execute(os.Args)
	cleanup.Finish()
	os.Exit(code)
}

func execute(args []string) int {
	here, _ := os.Getwd() // whatever needs the folder then says what is wrong with it
	board := progress.NewBoard(os.Stderr)
	a := &app{here: here, session: &harness.Session{
		Stdout: board.Above(os.Stdout), Stderr: board.Above(os.Stderr), Board: board,
		Secrets: secret.New(os.Environ()), Root: config.Root(here),
		Command: append([]string{"runparity"}, args[1:]...), Started: time.Now(),
	}}
	// The flag parser would take the runner's own flags, and drop an inner "--".
	if at := slices.Index(args, "--"); at >= 0 {
		args, a.command = args[:at:at], args[at+1:]
	}
	// A shell that asks for completions must never start the runner.
	if asked := slices.Index(a.command, completionFlag); asked > 0 {
		return 0
	} else if asked == 0 {
		args, a.command = append(args, "-", completionFlag), nil
	}
	a.args = args
	err := a.root().Run(context.Background(), args)
	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case errors.Is(err, syscall.EPIPE):
		return int(exitClosedPipe)
	default:
		a.session.Say("%v", err)
		return int(exitUnusable)
	}
}

// job is a heading of the help, with its commands.
type job struct {
	title    string
	commands []*cli.Command
}

const basics = "Get started, run a suite, read a log"

// jobs lists every command, in the order of the help.
func (a *app) jobs() []job {
	return []job{
		{basics, []*cli.Command{a.demoCommand(), a.runCommand(), a.checkCommand(), a.parseCommand(), a.formatsCommand()}},
		{"Verify a parser change", []*cli.Command{a.auditCommand(), a.verifyCommand(), a.diffCommand()}},
		{"Check parity nightly", []*cli.Command{a.matrixCommand(), a.historyCommand(), a.serveCommand()}},
		{"Investigate a flake", []*cli.Command{a.flakyCommand(), a.bisectCommand()}},
		{"Write a reporter", []*cli.Command{a.reporterCommand()}},
	}
}

// listByJob gives root its commands, and a help of its own: the library's would sort the jobs by title.
func listByJob(root *cli.Command, jobs []job) {
	var titles []string
	for _, job := range jobs {
		titles = append(titles, job.title)
		for _, command := range job.commands {
			command.Category = job.title
			root.Commands = append(root.Commands, command)
		}
	}
	const list = `{{range $job := .Metadata.jobs}}
   {{$job}}{{range $.VisibleCommands}}{{if eq .Category $job}}
      {{printf "%-12s" .Name}}{{.Usage}}{{end}}{{end}}{{end}}`
	root.Metadata = map[string]any{"jobs": titles}
	root.CustomRootCommandHelpTemplate = strings.Replace(
		cli.RootCommandHelpTemplate, `{{template "visibleCommandCategoryTemplate" .}}`, list, 1)
}

func (a *app) root() *cli.Command {
	root := &cli.Command{
		Name:  "runparity",
		Usage: "run test suites in every mode, and prove that a parser of their output still reads them",
		Description: `Examples:
   runparity demo
   runparity audit python:logs.py:parse_log
   runparity verify --parser './parse.py' captures/
   runparity matrix -- node --test
   runparity flaky -- pytest`,
		Version:               version(),
		EnableShellCompletion: true,
		ConfigureShellCompletionCommand: func(completion *cli.Command) {
			completion.Hidden, completion.Usage = false, "print a completion script for bash, zsh, fish or pwsh"
			completion.Category = basics
			completion.Description = "Examples:\n   source <(runparity completion bash)\n" +
				"   runparity completion fish > ~/.config/fish/completions/runparity.fish"
		},
		Flags:  []cli.Flag{dbFlag()},
		Writer: a.session.Stdout, ErrWriter: a.session.Stderr,
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.Args().Present() {
				return fmt.Errorf("unknown command %q: see runparity --help", cmd.Args().First())
			}
			if err := cli.ShowRootCommandHelp(cmd); err != nil {
				return err
			}
			return exitUnusable
		},
	}
	listByJob(root, a.jobs())
	a.conform(root)
	root.HideHelpCommand = false
	return root
}

// conform gives every command the same handling of flags, of its session and of mistakes.
func (a *app) conform(cmd *cli.Command) {
	cmd.DisableSliceFlagSeparator = true
	cmd.HideHelpCommand = true
	begin := func(understood bool) error {
		a.session.Database, a.session.Label = cmd.String("db"), cmd.String("label")
		a.session.Verbose = cmd.Bool("verbose")
		return a.guardOutputs(cmd, understood)
	}
	action := cmd.Action
	cmd.Action = func(ctx context.Context, _ *cli.Command) error {
		if err := begin(true); err != nil {
			return err
		}
		return action(ctx, cmd)
	}
	cmd.OnUsageError = func(_ context.Context, _ *cli.Command, err error, _ bool) error {
		_ = begin(false)
		// As in `runparity matrix node --test`.
		mayBeRunners := a.command == nil && strings.Contains(cmd.ArgsUsage, "-- CMD")
		if mayBeRunners && strings.Contains(err.Error(), "not defined") {
			return fmt.Errorf("%w: put -- before a runner's command, or see %s --help", err, cmd.FullName())
		}
		return fmt.Errorf("%w: see %s --help", err, cmd.FullName())
	}
	for _, child := range cmd.Commands {
		a.conform(child)
	}
}

// exitCode is an error that only sets the exit code: its command has said everything.
// Any other error is printed on one line and gives exitUnusable.
type exitCode int

const (
	exitFailed     exitCode = 1 // a run failed, parity is broken, or a flake was found
	exitUnusable   exitCode = 2 // a usage error, unreadable input, or nothing to compare
	exitUntrusted  exitCode = 3
	exitClosedPipe exitCode = 141 // as a shell reports SIGPIPE
)

func (c exitCode) Error() string { return "exit " + strconv.Itoa(int(c)) }

func exitForVerdict(verdict result.Verdict) error {
	switch verdict {
	case result.VerdictPassed:
		return nil
	case result.VerdictFailed:
		return exitFailed
	default:
		return exitUntrusted
	}
}

// exitForReport takes what a job returns.
func exitForReport(report *result.Report, err error) error {
	if err != nil {
		return err
	}
	return exitForVerdict(report.Verdict())
}
