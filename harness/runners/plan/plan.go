// Package plan defines what runparity knows of a test runner: how to turn a
// user's command into the processes of one mode.
package plan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// SideVariable tells an embedded reporter the path of its side file.
const SideVariable = "RUNPARITY_SIDE"

// Runner is one test runner.
type Runner struct {
	Name string
	// Recognises reports whether a command starts this runner's tests.
	Recognises func(Command) bool
	// Plan returns the processes to start. It fails with a *NoModeError for a mode that it cannot give.
	Plan func(context.Context, *Request) ([]Process, error)
	// Files lists the files, or packages, that the command would run. Any of them is valid in Request.Files.
	Files func(context.Context, *Request) ([]string, error)
	// Find returns the command that runs the project in dir, if its manifests name this runner. It may be nil.
	Find func(dir string) []string
	// Version runs beside the suite. It is nil where the output states the version.
	Version func(context.Context, *Request) string
	// SelectsTests is set when Request.Tests runs just those tests, and not their whole files.
	SelectsTests bool
	// Reporting lets `runparity reporter NAME:FILE` test a reporter for this runner. It may be nil.
	Reporting *Reporting
}

// Additions is what a plan may add to the command as typed, beyond the flags of its mode.
// Each value allows less than the one before it.
type Additions uint8

const (
	// AddAll adds side channels, and console flags where the command would not name its tests.
	AddAll Additions = iota
	// AddForPipe is for a runner whose output a wrapper pipes or redirects, so what it prints must stay
	// as typed. It adds side channels, and only those console flags that Process.Display undoes.
	AddForPipe
	// AddSideOnly adds side channels only: a parser under test must see what it sees in real use.
	AddSideOnly
	// AddNothing uses no scratch file either: the command is for a person to copy.
	AddNothing
)

// Request is one run of a suite.
type Request struct {
	Command   Command
	Mode      capture.Mode
	Additions Additions
	Jobs      int            // at least 1; a runner with workers of its own needs 2 to be multi
	Files     []string       // run only these; nil means what the command says
	Tests     []*result.Test // run only these, in this order where the runner allows; nil means all
	Rerun     bool           // a retry: the report files of the first attempt must stay as they are
	Scratch   string         // a private folder that lasts for the run

	paths int
}

// Process is one process of a plan.
type Process struct {
	Name    string // the file, package or test that it runs; empty when it is the only one
	Argv    []string
	Env     []string // NAME=value to set, or a bare NAME to unset; on top of Command.Env
	Dir     string   // empty for Command.Dir
	Formats []string // what its console holds; empty means detect
	Side    string   // a file from Request.NewPath that it writes results to, or empty

	// Confirm reads the finished side file, or the console of a process that has none. It fails
	// if the process did not run as planned, as when a script overrides the mode. It may be nil.
	Confirm func(output io.Reader) error
	// RanAll reports whether the failures of a finished process kept none of its tests from running.
	// It is for a runner whose output does not say so itself, and may be nil.
	RanAll func(*result.Report) bool
	// Display gives people the text inside a console that the plan made machine-readable. It may be nil.
	Display func(to io.Writer) io.WriteCloser
}

// NewPath returns a path in the scratch folder that is not in use.
func (r *Request) NewPath(extension string) string {
	r.paths++
	return filepath.Join(r.Scratch, fmt.Sprint("file-", r.paths, extension))
}

// Install writes an embedded file to the scratch folder, and returns its path.
func (r *Request) Install(name string, content []byte) (string, error) {
	if r.Scratch == "" {
		return "", fmt.Errorf("a plain command cannot use the file %s", name)
	}
	path := filepath.Join(r.Scratch, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content, 0o600)
}

// NoModeError says that a runner cannot give a mode. No other is run in its place.
type NoModeError struct {
	Runner string
	Mode   capture.Mode
	Why    string
}

func (e *NoModeError) Error() string {
	return fmt.Sprintf("%s has no %s mode: %s", e.Runner, e.Mode, e.Why)
}

// IsNoMode reports whether err is, or wraps, a *NoModeError.
func IsNoMode(err error) bool { return errors.As(err, new(*NoModeError)) }
