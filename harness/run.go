// Package harness runs suites in cells, and records what they print.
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
)

// Options say how to run a suite once.
type Options struct {
	Cell      capture.Cell
	Additions plan.Additions
	Jobs      int           // processes at once; 0 means one for each CPU
	Timeout   time.Duration // for the whole run; 0 means none
	Files     []string      // run only these files
	Shard     Shard
	Tests     []*result.Test
	Earlier   *result.Report // the run that Tests failed in: a runner that its wrapper never got to runs whole
	Rerun     bool           // a retry, which leaves the runner's own report files as they are
	Runs      result.Runs
	// OrAsTyped keeps the run of a wrapper that turns out to start no known runner, as a run with no mode.
	OrAsTyped bool

	// The callbacks may be nil. No two are called at once.
	Planned func([]plan.Process)
	// Attached is told of each runner that a wrapper starts. What it returns, unless nil, observes that runner in place of Observe.
	Attached func(*Call) func(result.Event)
	Observe  func(result.Event)
	Console  io.Writer // gets the runner's own output, less its secrets
}

// Outcome is a finished run. Its captures are on disk until Close.
type Outcome struct {
	Recording *capture.Recording
	Report    *result.Report
	Listing   string // of a shard: a digest of all that was dealt out

	// Of a wrapper: the runners that it started, and what it adds to their results, its exit code for one.
	Calls []*Call
	Rest  *result.Report
	Note  string // says so if results had to be read from its console

	scratch []string
	holds   int
}

// Hold keeps the captures until one more Close.
func (o *Outcome) Hold() { o.holds++ }

// Close removes the captures.
func (o *Outcome) Close() {
	if o.holds--; o.holds >= 0 {
		return
	}
	for _, folder := range o.scratch {
		cleanup.Remove(folder)
	}
}

// PlanError says that the runner cannot do what was asked, and did not start.
type PlanError struct{ error }

func (e *PlanError) Unwrap() error { return e.error }

// ScratchPrefix starts the name of the temporary folder of a run.
const ScratchPrefix = "runparity-run-"

func newScratch() (string, error) {
	scratch, err := cleanup.TempDir(ScratchPrefix)
	if err != nil {
		return "", fmt.Errorf("cannot make a folder for the captures (set TMPDIR to a writable one): %w", err)
	}
	return scratch, nil
}

// Run runs a suite in one cell. A timeout or a cancelled ctx still gives an
// outcome, with what was seen. An error means that the cell could not start.
func Run(ctx context.Context, suite Suite, options Options) (*Outcome, error) {
	options.Cell[capture.TTYAxis] = string(cmp.Or(options.Cell.TTY(), capture.Pipe))
	if options.Cell.TTY() == capture.PTY {
		if err := proc.CheckPTY(); err != nil {
			return nil, err
		}
	}
	if options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.Timeout)
		defer cancel()
	}
	scratch, err := newScratch()
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{scratch: []string{scratch}}
	shared := &common{secrets: suite.secrets()}
	if err := outcome.record(ctx, newRecorder(suite, options, scratch, shared)); err != nil {
		outcome.Close()
		return nil, maskedError{err, shared.secrets.Mask(err.Error())}
	}
	return outcome, nil
}

// maskedError is an error without the secrets that only its run knew.
type maskedError struct {
	cause error
	text  string
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

func (o *Outcome) record(ctx context.Context, r *recorder) error {
	suite, options := r.suite, r.options
	r.env = slices.Concat(terminalEnv(options.Cell.TTY(), r.request.Command), r.env)
	o.Recording = &capture.Recording{
		Command: suite.Typed(), Dir: suite.Dir, Cell: options.Cell, Runner: r.runner.Name,
		Env: shapingEnv(proc.Environ(r.env)), Started: time.Now(),
	}
	if _, err := proc.LookPath(r.request.Command.Prefix[0], suite.Dir, proc.Environ(r.env)); err != nil && len(suite.Globs) == 0 {
		return err
	}
	record := o.recordRunner
	if r.runner.Name == "" && len(suite.Globs) == 0 {
		record = o.recordWrapper
	}
	parts, err := record(ctx, r)
	if err != nil {
		return err
	}
	o.Recording.Duration = time.Since(o.Recording.Started)
	o.Report = adapters.Combine(o.Recording, parts)
	return nil
}

func (o *Outcome) recordRunner(ctx context.Context, r *recorder) ([]*result.Report, error) {
	if shard := r.options.Shard; shard.Count > 0 {
		files, listing, err := r.list(ctx)
		if err != nil {
			return nil, err
		} else if len(files) < shard.Count {
			return nil, shard.tooMany(len(files))
		}
		r.request.Files, o.Listing = shard.deal(files, 0), listing
	}
	processes, err := r.plan(ctx)
	if err != nil {
		return nil, err
	} else if len(processes) == 0 {
		return nil, errors.New("the command selects no test file, so there is nothing to run")
	}
	r.announce(processes)
	recorded, err := r.recordAll(ctx, processes)
	o.Recording.Captures, o.Recording.RunnerVersion = recorded.captures, recorded.version
	return recorded.reports, err
}
