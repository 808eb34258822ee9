package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/sys/proc"
	"runparity/harness/runners/plan"
)

// common is what all recorders of one run share.
type common struct {
	secrets   *secret.Masker
	unspooled atomic.Int64
	callbacks sync.Mutex
}

// recorder plans one call of a runner, runs its processes, and reads each as it prints.
type recorder struct {
	*common
	suite   Suite
	options Options
	runner  plan.Runner
	request *plan.Request
	env     []string
	atOnce  int // processes

	// A runner behind a wrapper is started, and shown, in the wrapper's place.
	run  func(context.Context, plan.Process, proc.Spec) (capture.Exit, error)
	show func(plan.Process) io.WriteCloser // nil if nobody watches
}

func newRecorder(suite Suite, options Options, scratch string, shared *common) *recorder {
	r := &recorder{common: shared, suite: suite, options: options}
	r.runner, r.request = suite.request(options)
	r.request.Scratch, r.env, r.atOnce = scratch, r.request.Command.Env, r.request.Jobs
	r.run = func(ctx context.Context, _ plan.Process, spec proc.Spec) (capture.Exit, error) {
		return proc.Run(ctx, spec)
	}
	if options.Console != nil {
		r.show = func(process plan.Process) io.WriteCloser {
			return display(process, lockedWriter{&r.callbacks, options.Console})
		}
	}
	return r
}

func (r *recorder) plan(ctx context.Context) ([]plan.Process, error) {
	processes, err := r.runner.Processes(ctx, r.request)
	if errors.Is(err, syscall.ENOSPC) {
		return nil, fmt.Errorf("nothing ran (free some space, or set TMPDIR to another disk): %w", err)
	} else if err != nil {
		return nil, &PlanError{err}
	}
	return processes, nil
}

func (r *recorder) announce(processes []plan.Process) {
	if r.options.Planned == nil {
		return
	}
	shown := slices.Clone(processes)
	for i, process := range shown {
		shown[i].Argv, shown[i].Env = r.suite.unexpanded(r.secrets, process.Argv), r.suite.unexpanded(r.secrets, process.Env)
	}
	r.options.Planned(shown)
}

// recorded is what the processes of a plan left.
type recorded struct {
	captures []capture.Capture
	reports  []*result.Report
	version  string
}

func (r *recorder) recordAll(ctx context.Context, processes []plan.Process) (recorded, error) {
	all := recorded{captures: make([]capture.Capture, len(processes)), reports: make([]*result.Report, len(processes))}
	var asking sync.WaitGroup
	if r.runner.Version != nil {
		asking.Go(func() { all.version = r.runner.Version(ctx, r.request) })
	}
	// The output of processes that run at once is shown whole, as each ends.
	alone := len(processes) == 1 || r.atOnce == 1
	var showing sync.Mutex
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(r.atOnce)
	for i, process := range processes {
		group.Go(func() (err error) {
			all.captures[i], all.reports[i], err = r.record(groupCtx, i, process, alone)
			if err != nil || alone || r.show == nil {
				return err
			}
			showing.Lock()
			defer showing.Unlock()
			shown := r.show(process)
			return cmp.Or(capture.Copy(shown, all.captures[i].Console), shown.Close())
		})
	}
	err := group.Wait()
	asking.Wait()
	return all, err
}

func (r *recorder) record(ctx context.Context, index int, process plan.Process, watched bool) (capture.Capture, *result.Report, error) {
	if r.suite.Format != "" {
		process.Formats, process.Side = []string{r.suite.Format}, ""
	}
	recorded := r.captureOf(process)
	reading := adapters.Reading{Source: adapters.Console, Runs: r.options.Runs, Observe: r.observe}
	liveOptions := r.readingOf(recorded)
	if process.Side != "" {
		reading.Source, liveOptions.Formats = adapters.SideChannel, nil
	}
	live, err := adapters.NewDecoder(liveOptions)
	if err != nil {
		return recorded, nil, err
	}
	console := r.newSpool(index)
	recorded.Console = console
	recorded.Exit, err = r.start(ctx, process, console, live, watched)
	reading.Report, reading.Err = live.Finish()
	if err != nil {
		return recorded, nil, err
	}
	if process.Side != "" && !adapters.IsUnreadable(reading.Err) {
		recorded.Side = r.secrets.Blob(capture.File(process.Side))
	}
	if err := confirm(process, cmp.Or(recorded.Side, recorded.Console)); err != nil {
		return recorded, nil, err
	}
	report, err := adapters.ReportOf(recorded, reading)
	if err != nil {
		return recorded, nil, err
	}
	report.RanAll = report.RanAll || process.RanAll != nil && process.RanAll(report)
	if len(r.suite.Globs) > 0 {
		// A process of --files is named after its file, which its output may not state.
		for _, test := range report.Tests {
			test.File = cmp.Or(test.File, process.Name)
		}
	}
	return recorded, report, nil
}

func (r *recorder) captureOf(process plan.Process) capture.Capture {
	return capture.Capture{Name: process.Name, Command: r.suite.unexpanded(r.secrets, process.Argv), Formats: process.Formats}
}

func (r *recorder) readingOf(process capture.Capture) adapters.Options {
	options := adapters.OptionsFor(process, r.options.Runs)
	options.Observe = r.observe
	return options
}

func (r *recorder) newSpool(index int) *spool {
	return newSpool(filepath.Join(r.request.Scratch, fmt.Sprintf("console-%d.log", index)), &r.unspooled)
}

func confirm(process plan.Process, console capture.Blob) error {
	if process.Confirm == nil {
		return nil
	}
	reader, err := console.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	return process.Confirm(reader)
}

// start runs the process. Its bytes are masked, and then kept, before anything reads them.
func (r *recorder) start(ctx context.Context, process plan.Process, console *spool, live io.Writer, watched bool) (capture.Exit, error) {
	outputs := []io.Writer{console}
	if r.show != nil && watched {
		shown := r.show(process)
		defer shown.Close()
		outputs = append(outputs, shown)
	}
	side, stopFollowing := r.secrets.Writer(live), func() error { return nil }
	if process.Side == "" {
		outputs = append(outputs, live)
	} else {
		stopFollowing = follow(process.Side, side)
	}
	output := r.secrets.Writer(io.MultiWriter(outputs...))
	exit, err := r.run(ctx, process, r.specOf(process, output))
	return exit, cmp.Or(err, output.Close(), stopFollowing(), side.Close(), console.Close())
}

func (r *recorder) specOf(process plan.Process, output io.Writer) proc.Spec {
	return proc.Spec{
		Argv: process.Argv, Dir: cmp.Or(process.Dir, r.suite.Dir), Env: slices.Concat(r.env, process.Env),
		PTY: r.options.Cell.TTY() == capture.PTY, Output: output,
	}
}

func (r *recorder) observe(event result.Event) {
	if r.options.Observe != nil {
		r.callbacks.Lock()
		defer r.callbacks.Unlock()
		r.options.Observe(event)
	}
}
