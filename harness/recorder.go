package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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
	"runparity/harness/results"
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

	search                    *results.Search // nil unless the results are in report files
	reportsTaken, reportsLeft int
	endUnseen                 atomic.Bool // the user's parser gave a bare list

	// A runner behind a wrapper is started, and shown, in the wrapper's place.
	run  func(context.Context, plan.Process, proc.Spec) (capture.Exit, error)
	show func(plan.Process) io.WriteCloser // nil if nobody watches
	// tap returns the way to a process's decoder. A wrapper keeps the output of its calls out of that.
	tap func(*spool, *adapters.Decoder) io.WriteCloser
}

func newRecorder(suite Suite, options Options, scratch string, shared *common) *recorder {
	r := &recorder{common: shared, suite: suite, options: options}
	r.runner, r.request = suite.request(options)
	r.request.Scratch, r.env, r.atOnce = scratch, r.request.Command.Env, r.request.Jobs
	r.run = func(ctx context.Context, _ plan.Process, spec proc.Spec) (capture.Exit, error) {
		return proc.Run(ctx, spec)
	}
	r.tap = func(_ *spool, decoder *adapters.Decoder) io.WriteCloser { return unclosed{decoder} }
	if options.Console != nil {
		r.show = func(process plan.Process) io.WriteCloser {
			return display(process, lockedWriter{&r.callbacks, options.Console})
		}
	}
	return r
}

func (r *recorder) plan(ctx context.Context) ([]plan.Process, error) {
	processes, err := r.runner.Processes(ctx, r.request)
	if r.request.Pace == capture.Parallel && r.atOnce < min(len(processes), r.request.Jobs) {
		err = r.request.Refuse(capture.PaceAxis, "its processes must take turns, since they share their output or reports")
	} else if r.request.Pace == "" && r.request.Order != "" {
		r.atOnce = 1 // or they would have no order
	}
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
		asking.Go(func() { all.version = r.runner.Version(ctx, r.request.Command) })
	}
	// The output of processes that run at once is shown whole, as each ends.
	alone := len(processes) == 1 || r.atOnce == 1
	var showing sync.Mutex
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(r.atOnce)
	for i, process := range processes {
		group.Go(func() error {
			done, err := r.conclude(groupCtx, func() (finished, error) { return r.record(groupCtx, process, alone) })
			if err == nil {
				r.nameFiles(done.reading.Report, process)
			}
			all.captures[i], all.reports[i] = done.Capture, done.reading.Report
			if err != nil || alone || r.show == nil {
				return err
			}
			showing.Lock()
			defer showing.Unlock()
			shown := r.show(process)
			return cmp.Or(capture.Copy(shown, done.Console), shown.Close())
		})
	}
	err := group.Wait()
	asking.Wait()
	return all, err
}

// record runs the process of a runner, and concludes its report.
func (r *recorder) record(ctx context.Context, process plan.Process, watched bool) (finished, error) {
	done, err := r.read(ctx, process, watched)
	if err == nil && process.Confirm != nil {
		err = process.Confirm(cmp.Or(done.Side, done.Console))
	}
	if err == nil {
		done.reading.Report, err = adapters.ReportOf(done.Capture, done.reading)
	}
	if err != nil {
		return done, err
	}
	report := done.reading.Report
	report.RanAll = report.RanAll || process.RanAll != nil && process.RanAll(report)
	return done, nil
}

// nameFiles is for a process of --files, which is named after its file. Its output may not state that.
func (r *recorder) nameFiles(report *result.Report, process plan.Process) {
	if len(r.suite.Globs) > 0 {
		for _, test := range report.Tests {
			test.File = cmp.Or(test.File, process.Name)
		}
	}
}

// finished is a process that has ended, and what was read as it ran.
type finished struct {
	capture.Capture
	reading adapters.Reading
}

// read runs a process, and decodes its side file or else its console.
// Its bytes are masked, and then kept, before anything reads them.
func (r *recorder) read(ctx context.Context, process plan.Process, watched bool) (done finished, err error) {
	if r.suite.Format != "" && r.suite.parser(nil) == nil {
		process.Formats, process.Side = []string{r.suite.Format}, ""
	}
	done.Name, done.Command, done.Formats = process.Name, r.suite.unexpanded(r.secrets, process.Argv), process.Formats
	done.reading = adapters.Reading{Source: adapters.Console, Runs: r.options.Runs, Observe: r.observe}
	options := adapters.OptionsFor(done.Capture, r.options.Runs)
	options.Observe = r.observe
	if r.options.Observe != nil {
		options.Glimpses = r.options.glimpses
	}
	if process.Side != "" {
		done.reading.Source, options.Formats = adapters.SideChannel, nil
	}
	decoder, err := adapters.NewDecoder(options)
	if err != nil {
		return done, err
	}
	console := newSpool(r.request.Scratch, &r.unspooled)
	live, outputs := r.tap(console, decoder), []io.Writer{console}
	if r.show != nil && watched {
		shown := r.show(process)
		defer shown.Close()
		outputs = append(outputs, shown)
	}
	stopFollowing := func() error { return nil }
	if process.Side == "" {
		outputs = append(outputs, live)
	} else {
		stopFollowing = follow(process.Side, r.secrets.Writer(live))
	}
	output := r.secrets.Writer(io.MultiWriter(outputs...))
	done.Console = console
	done.Exit, err = r.start(ctx, process, proc.Spec{
		Argv: process.Argv, Dir: r.suite.Dir, Env: slices.Concat(r.env, process.Env),
		PTY: r.options.Cell.TTY() == capture.PTY, Output: output,
	})
	err = cmp.Or(err, output.Close(), stopFollowing(), live.Close(), console.Close())
	done.reading.Report, done.reading.Err = decoder.Finish()
	if process.Side != "" && !adapters.IsUnreadable(done.reading.Err) {
		done.Side = r.secrets.Blob(capture.File(process.Side))
	}
	return done, err
}

// start runs a process, by its runner's shortcut if there is one.
func (r *recorder) start(ctx context.Context, process plan.Process, spec proc.Spec) (capture.Exit, error) {
	run := func(ctx context.Context, spec proc.Spec) (capture.Exit, error) { return r.run(ctx, process, spec) }
	if r.runner.Shortcut != nil {
		return r.runner.Shortcut(ctx, r.request, spec, run)
	}
	return run(ctx, spec)
}

func (r *recorder) observe(event result.Event) {
	if r.options.Observe != nil {
		r.callbacks.Lock()
		defer r.callbacks.Unlock()
		r.options.Observe(event)
	}
}

// display gives people the text of a process's console.
func display(process plan.Process, to io.Writer) io.WriteCloser {
	if process.Display == nil {
		return unclosed{to}
	}
	return process.Display(to)
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// teed is a writer that then writes to a copy, which it does not close.
type teed struct {
	io.WriteCloser
	copy io.Writer
}

func (t teed) Write(data []byte) (int, error) {
	return io.MultiWriter(t.WriteCloser, t.copy).Write(data)
}

type lockedWriter struct {
	lock *sync.Mutex
	to   io.Writer
}

func (w lockedWriter) Write(data []byte) (int, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.to.Write(data)
}
