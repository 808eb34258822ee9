// Command runparity runs test suites in several modes, reads their output,
// and proves that a change to a parser of that output kept what it should.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"github.com/urfave/cli/v3"

	"runparity/adapters/secret"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/progress"
	"runparity/adapters/view/terminal"
)

const completionFlag = "--generate-shell-completion"

// app is one invocation: its streams, its own arguments, and the runner's command after "--".
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	board          *progress.Board
	secrets        *secret.Masker // of the environment
	args, command  []string
	postponed      []postponedRun
	notes          *sync.Map // that were said
}

func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	if runtime.GOOS == "windows" {
		shell.BorrowFromGit()
	}
	board := progress.NewBoard(os.Stderr)
	a := &app{stdin: os.Stdin, stdout: board.Above(os.Stdout), stderr: board.Above(os.Stderr), board: board, notes: new(sync.Map)}
	a.secrets = secret.New(os.Environ())
	cleanUpOnSignal()
	code := a.main(os.Args)
	cleanup.Finish()
	os.Exit(code)
}

func (a *app) main(args []string) int {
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
		a.say("%v", err)
		return int(exitUnusable)
	}
}

func (a *app) root() *cli.Command {
	root := &cli.Command{
		Name:  "runparity",
		Usage: "run test suites in every mode, and prove that a parser of their output still reads them",
		Description: `Examples:
   runparity demo
   runparity verify --parser './parse.py' captures/
   runparity matrix -- node --test
   runparity flaky -- pytest`,
		Version:               version(),
		EnableShellCompletion: true,
		ConfigureShellCompletionCommand: func(completion *cli.Command) {
			completion.Hidden, completion.Usage = false, "print a completion script for bash, zsh, fish or pwsh"
			completion.Description = "Examples:\n   source <(runparity completion bash)\n   runparity completion fish > ~/.config/fish/completions/runparity.fish"
		},
		Commands: []*cli.Command{
			a.demoCommand(), a.runCommand(), a.matrixCommand(), a.parseCommand(), a.diffCommand(), a.verifyCommand(),
			a.flakyCommand(), a.historyCommand(), a.reporterCommand(), a.checkCommand(), a.formatsCommand(),
		},
		Flags:  []cli.Flag{dbFlag()},
		Reader: a.stdin, Writer: a.stdout, ErrWriter: a.stderr,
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
	conform(root)
	a.guardOutputs(root)
	root.HideHelpCommand = false
	return root
}

// conform gives every command the same handling of flags and of mistakes.
func conform(cmd *cli.Command) {
	cmd.DisableSliceFlagSeparator = true
	cmd.HideHelpCommand = true
	cmd.OnUsageError = func(_ context.Context, cmd *cli.Command, err error, _ bool) error {
		return fmt.Errorf("%w: see %s --help", err, cmd.FullName())
	}
	for _, child := range cmd.Commands {
		conform(child)
	}
}

// say prints commentary, which never goes to stdout.
func (a *app) say(format string, args ...any) {
	text := a.secrets.Mask(fmt.Sprintf(format, args...))
	fmt.Fprintln(a.stderr, terminal.NoCommands("runparity: "+terminal.Block(text)))
}
