// Package plan defines what runparity knows of a test runner, and holds what the runners' packages share.
//
// A Runner is a value whose fields say how to recognise its Command, and how to turn a Request into the Processes of
// one mode. A plan keeps the user's own arguments, and adds what the mode and the request's Additions allow: mostly
// an embedded reporter that writes exact results to a side file. Nothing here runs tests, though a plan may ask
// its runner a question. A mode that a runner cannot give is refused, before the run or by Process.Confirm after it.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// Runner is one test runner. The first five fields are required, but for Programs.
type Runner struct {
	Name string
	// Programs is a pattern for the names of the programs that start it. Behind a wrapper, each gets a shim.
	// It is empty where they can have any name.
	Programs string
	// Recognises reports whether a command starts this runner's tests.
	Recognises func(Command) bool
	// Plan returns the processes to start, or Request.NoMode. It is called through Processes.
	Plan func(context.Context, *Request) ([]Process, error)
	// Files lists the files, or packages, that the command would run. Any of them is valid in Request.Files.
	Files func(context.Context, Command) ([]string, error)

	// Called is what users call it, where that is not its Name, which is stored. Messages use Title.
	Called string
	// Find returns the command that runs the project in dir, if its manifests name this runner.
	Find func(dir string) []string
	// Version runs beside the suite. It is not needed where the output states the version.
	Version func(context.Context, Command) string
	// Interpreter returns how many words of argv come before the program that it interprets, or 0.
	Interpreter func(argv []string, dir string) int
	// OwnOrder returns the order that replays a process which shuffled its tests by itself, or nothing. It may be nil.
	OwnOrder func(console capture.Blob) capture.Order
	// Shortcut starts a planned process in a cheaper way that prints the same. It may be nil.
	Shortcut Shortcut
	// Reporting lets `runparity reporter NAME:FILE` test a reporter for this runner.
	Reporting     *Reporting
	TestVariables []string // that it sets for its tests, and so for whatever they start
	SettingsKey   string   // of package.json, under which it is configured
	TimeLimit     string   // a pattern for what it says of a test that ran into its timeout
	OwnClock      bool     // its programs read the time without the C library, so libfaketime cannot set it
	HashVariable  string   // sets the seed of its runtime's hashes
	// Varies lists those of the order, pace and seed that Plan acts on. Where one of them takes an embedded
	// script, a plan with AddNothing refuses it.
	Varies       []capture.Axis
	SelectsTests bool // Request.Tests runs just those tests, and not their whole files
}

// Title names the runner in a message.
func (r Runner) Title() string { return cmp.Or(r.Called, r.Name) }

// Processes plans a request. One that selects nothing has no process, where a runner might run everything.
func (r Runner) Processes(ctx context.Context, request *Request) ([]Process, error) {
	noFiles, noTests := request.Files != nil && len(request.Files) == 0, request.Tests != nil && len(request.Tests) == 0
	if noFiles || noTests {
		return nil, nil
	}
	request.runner = r.Title()
	processes, err := r.planVaried(ctx, request)
	return processes, cmp.Or(request.scratchErr, err)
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
	Command Command
	Mode    capture.Mode
	// Order is of the whole suite. Of Tests, it is the order that they were seen in: a runner that
	// cannot be told their order gives them the places that they have in the whole suite under Order.
	// With Tests and no Order, a suite that shuffles itself must not.
	Order capture.Order
	// Pace keeps Mode, unless that is as typed and the runner has the pace in another mode only.
	Pace      capture.Pace
	Seed      string // of the runtime's own random numbers, in each process
	Additions Additions
	Jobs      int            // at least 1; a runner with workers of its own needs 2 to be multi
	Files     []string       // run only these; nil means what the command says
	Tests     []*result.Test // run only these, in this order where the runner allows; nil means all
	Rerun     bool           // a retry: the report files of the first attempt must stay as they are
	Scratch   string         // a private folder that lasts for the run

	runner        string
	modeIsForPace bool // nobody asked for Mode: it was chosen to give Pace
	paths         int
	scratchErr    error // of the first write to Scratch that failed, which fails the plan
}

// What an embedded reporter is told.
const (
	SideVariable    = "RUNPARITY_SIDE"    // the path of its side file
	ReportsVariable = "RUNPARITY_REPORTS" // the folder to which it diverts the runner's own report files
)

// NewPath returns a path in the scratch folder that is not in use.
func (r *Request) NewPath(extension string) string {
	r.paths++
	return filepath.Join(r.Scratch, fmt.Sprint("file-", r.paths, extension))
}

// Install writes a file to the scratch folder, and returns its path.
func (r *Request) Install(name string, content []byte) string {
	path := filepath.Join(r.Scratch, name)
	if r.Scratch == "" {
		r.scratchErr = fmt.Errorf("a plain command cannot use the file %s", name)
	} else {
		r.scratchErr = cmp.Or(r.scratchErr, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	}
	return path
}

// Err returns the first failure to write to the scratch folder.
func (r *Request) Err() error { return r.scratchErr }

// AddSide gives a process a side file, and tells its embedded reporter where that is.
func (r *Request) AddSide(process *Process) {
	process.Side = r.NewPath(".jsonl")
	process.Env = append(process.Env, SideVariable+"="+process.Side)
}

// ReportsFolder makes a folder to which one process of a retry can write its reports.
func (r *Request) ReportsFolder() string {
	folder, err := os.MkdirTemp(r.Scratch, "reports-")
	r.scratchErr = cmp.Or(r.scratchErr, err)
	return folder
}

// DivertsReports reports whether the plan must keep the runner from writing to its usual report files.
func (r *Request) DivertsReports() bool { return r.Rerun && r.Additions != AddNothing }

// Process is one process of a plan.
type Process struct {
	Name    string // the file, package or test that it runs; empty when it is the only one
	Argv    []string
	Env     []string // NAME=value to set, or a bare NAME to unset; on top of Command.Env
	Formats []string // what its console holds; empty means detect
	Side    string   // a file from Request.NewPath that it writes results to, or empty

	// Confirm reads the finished side file, or the console of a process that has none. It fails
	// if the process did not run as planned, as when a script overrides the mode. It may be nil.
	Confirm func(output capture.Blob) error
	// RanAll reports whether the failures of a finished process kept none of its tests from running.
	// It is for a runner whose output does not say so itself, and may be nil.
	RanAll func(*result.Report) bool
	// Display gives people the text inside a console that the plan made machine-readable. It may be nil.
	Display func(to io.Writer) io.WriteCloser
}

// Finished reports whether a run reached its summary, with nothing amiss but tests that failed.
// It is the Process.RanAll of a runner that plans its tests, or that a failure does not stop.
func Finished(report *result.Report) bool {
	unfinished := func(test *result.Test) bool { return test.RawStatus() == result.Unfinished }
	whole := report.SummaryDetected && report.Trusted() && len(report.Errors) == 0
	return whole && !slices.ContainsFunc(report.Tests, unfinished)
}
