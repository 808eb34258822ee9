package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/proc"
	"runparity/harness/runners/plan"
	"runparity/history"
)

// Options say how to run a suite once.
type Options struct {
	Cell      capture.Cell
	Additions plan.Additions
	Jobs      int           // processes at once; 0 means one for each CPU
	Timeout   time.Duration // for the whole run; 0 means none
	Files     []string      // run only these files
	Shard     history.Shard
	Tests     []*result.Test
	Earlier   *result.Report // the run that Tests failed in: a runner that its wrapper never got to runs whole
	Rerun     bool           // a retry, which leaves the runner's own report files as they are
	Runs      result.Runs
	// OrAsTyped keeps the run of a wrapper that turns out to start no known runner, as a run with no mode.
	OrAsTyped bool

	// The callbacks may be nil. No two are called at once.
	Planned func([]plan.Process)
	// Attached is told of each runner that a wrapper starts.
	// What it returns, unless nil, observes that runner in place of Observe.
	Attached func(*Call) func(result.Event)
	Observe  func(result.Event)
	Waiting  func()    // for another run that writes report files in the same folder; called again and again
	Console  io.Writer // gets the runner's own output, less its secrets

	past     *shardPast        // balances Shard; may be nil
	glimpses adapters.Glimpses // may be nil
}

func (o Options) waiting() {
	if o.Waiting != nil {
		o.Waiting()
	}
}

// Execution is a finished run. Its captures are on disk until Close.
type Execution struct {
	Recording *capture.Recording
	Report    *result.Report
	Shard     history.Shard // with the listing of the files of all shards
	Partial   bool          // it is stored as a run that cannot serve as a baseline
	ID        int64         // in the history; 0 while it is not stored
	Note      string        // says so if results are from report files, or had to be read from a wrapper's console

	// These are set for a wrapper.
	Calls       []*Call        // the runners that it started
	Rest        *result.Report // what it adds to their results, its exit code for one
	OnlyAsTyped bool           // no known runner ran its tests, so it can only run as typed

	scratch []string
	holds   int // how many more calls of Close it outlasts
}

// Close removes the captures.
func (e *Execution) Close() {
	if e.holds > 0 {
		e.holds--
		return
	}
	for _, folder := range e.scratch {
		cleanup.Remove(folder)
	}
}

// Cells lists the cells that are worth trying for the same command.
func (e *Execution) Cells() []capture.Cell {
	if e.OnlyAsTyped {
		return capture.FullGrid().WithoutModes().Cells()
	}
	return capture.FullGrid().Cells()
}

// Unreadable reports whether the run ended by itself with output in no known format.
func (e *Execution) Unreadable() bool {
	killed := func(process capture.Capture) bool { return process.Exit.Killed() }
	unread := e.Report.Unreadable()
	return unread && !slices.ContainsFunc(e.Recording.Captures, killed)
}

// PlanError says that the runner cannot do what was asked, and did not start.
type PlanError struct{ error }

func (e *PlanError) Unwrap() error { return e.error }

// scratchPrefix starts the name of the temporary folder of a run.
const scratchPrefix = "runparity-run-"

// Run runs a suite in one cell. A timeout or a cancelled ctx still gives an
// execution, with what was seen. An error means that the cell could not start.
func Run(ctx context.Context, suite Suite, options Options) (*Execution, error) {
	options.Cell[capture.TTYAxis] = string(cmp.Or(options.Cell.TTY(), capture.Pipe))
	if options.Cell.TTY() == capture.PTY {
		if err := proc.CheckPTY(); err != nil {
			return nil, err
		}
	}
	suite = suite.Under(options.Cell)
	search := suite.Reports()
	if search != nil {
		variable, done := search.TakeTurn(ctx, options.waiting)
		defer done()
		suite.Env = append(slices.Clip(suite.Env), variable)
		options.Rerun = false // which would keep the runner from writing its reports again
	}
	if suite.parser(nil) != nil {
		// The parser gets the console that it knows, and nobody hears what runparity would make of that.
		options.Additions, options.Observe = max(options.Additions, plan.AddSideOnly), nil
	}
	if options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.Timeout)
		defer cancel()
	}
	if options.Cell[capture.LoadAxis] != "" {
		stop, err := keepBusy(ctx)
		if err != nil {
			return nil, err
		}
		defer stop()
	}
	scratch, err := cleanup.TempDir(scratchPrefix)
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the captures (set TMPDIR to a writable one): %w", err)
	}
	execution := &Execution{Shard: options.Shard, scratch: []string{scratch}}
	shared := &common{secrets: suite.secrets()}
	r := newRecorder(suite, options, scratch, shared)
	if search != nil {
		r.search, r.atOnce = search, 1 // only then is it known which process wrote a file
	}
	if err := execution.record(ctx, r); err != nil {
		execution.Close()
		return nil, maskedError{err, shared.secrets.Mask(err.Error())}
	}
	return execution, nil
}

// maskedError is an error without the secrets that only its run knew.
type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

func (e *Execution) record(ctx context.Context, r *recorder) error {
	suite, options := r.suite, r.options
	r.env = slices.Concat(terminalEnv(options.Cell.TTY(), r.request.Command), r.env)
	e.Recording = &capture.Recording{
		Command: suite.Typed(), Dir: suite.Dir, Cell: options.Cell, Runner: r.runner.Name,
		Env: outputEnv(proc.Environ(r.env)), Started: time.Now(),
	}
	_, err := proc.LookPath(r.request.Command.Prefix[0], suite.Dir, proc.Environ(r.env))
	if err != nil && len(suite.Globs) == 0 {
		return err
	}
	isWrapper := r.runner.Name == "" && len(suite.Globs) == 0
	processes, err := e.plan(ctx, r, isWrapper)
	if err != nil {
		return err
	}
	r.announce(processes)
	var all recorded
	if isWrapper {
		all, err = e.recordWrapper(ctx, r, processes[0])
	} else {
		all, err = r.recordAll(ctx, processes)
	}
	if err != nil {
		return err
	}
	e.Recording.Captures, e.Recording.Duration = all.captures, time.Since(e.Recording.Started)
	e.Recording.RunnerVersion = cmp.Or(e.Recording.RunnerVersion, all.version)
	e.Report = adapters.Combine(e.Recording, all.reports)
	e.Note = r.sourceNote(e.Report, e.Note)
	return nil
}

// plan returns at least one process. Behind a wrapper, each runner gets its shard and its tests as it starts.
func (e *Execution) plan(ctx context.Context, r *recorder, isWrapper bool) ([]plan.Process, error) {
	if isWrapper && !slices.ContainsFunc(r.options.Tests, ranInNoCall) {
		r.request.Tests = nil
	}
	if shard := r.options.Shard; shard.Count > 0 && !isWrapper {
		own, err := r.share(ctx, 0)
		if err != nil {
			return nil, err
		} else if own.listed < shard.Count {
			return nil, tooManyShards(shard, own.listed)
		}
		r.request.Files, e.Shard.Listing = own.files, history.ListingOf(own.listing, own.split)
	}
	processes, err := r.plan(ctx)
	if err == nil && len(processes) == 0 {
		err = errors.New("the command selects no test file, so there is nothing to run")
	}
	return processes, err
}

// outputVariables change how runners print. No other variable is recorded: any could hold a secret.
var outputVariables = []string{
	"CI", "CLICOLOR", "CLICOLOR_FORCE", "COLORTERM", "COLUMNS", "FORCE_COLOR", "GITHUB_ACTIONS",
	"LANG", "LC_ALL", "LINES", "NODE_DISABLE_COLORS", "NO_COLOR", "TERM", "TZ",
}

func outputEnv(env []string) map[string]string {
	recorded := map[string]string{}
	for _, name := range outputVariables {
		if value := proc.Getenv(env, name); value != "" {
			recorded[name] = value
		}
	}
	return recorded
}

// terminalEnv makes a pty look like a person's terminal, also under cron or CI where TERM names none.
func terminalEnv(tty capture.TTY, command plan.Command) []string {
	if name := command.Getenv("TERM"); tty == capture.PTY && (name == "" || name == "dumb") {
		return []string{"TERM=xterm-256color"}
	}
	return nil
}
