package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/sys/proc"
	"runparity/adapters/sys/shell"
	"runparity/harness/attach"
	"runparity/harness/runners/plan"
)

const filesAdvice = "for a runner that runparity does not know, give --files GLOB and a {files} argument"

// wrapper records a command that is no runner itself, such as npm, make or a script. The command
// runs as typed. Each known runner that it starts becomes a Call, and the rest of its console is read.
type wrapper struct {
	*recorder
	console io.Writer     // the wrapper's capture, which also gets what the calls print
	stream  attach.Stream // that the console is
	echoes  echoes
	rest    *adapters.Decoder // reads what the calls do not print
	started sync.Map          // the IDs of the calls

	lock    sync.Mutex
	calls   []*Call
	refusal error // of the first runner that could not do what was asked
}

func (e *Execution) recordWrapper(ctx context.Context, r *recorder) ([]*result.Report, error) {
	// Tests that an attached runner ran are picked when it starts. Any others need the files of the command itself.
	if !slices.ContainsFunc(r.options.Tests, func(test *result.Test) bool { return test.Call == 0 }) {
		r.request.Tests = nil
	}
	processes, err := r.plan(ctx)
	if err != nil {
		return nil, err
	}
	r.announce(processes)
	if r.suite.Format != "" {
		processes[0].Formats = []string{r.suite.Format}
	}
	w := &wrapper{recorder: r}
	whole, rest, err := w.record(ctx, processes[0])
	if err = cmp.Or(err, w.refusal); err != nil {
		return nil, err
	}
	if e.Calls, e.Rest, err = w.divide(rest); err != nil {
		return nil, err
	}
	if err := e.checkReach(w, whole.Exit); err != nil {
		return nil, err
	}
	e.nameRunners(w)
	report, err := w.conclude(&whole, e)
	e.Recording.Captures = []capture.Capture{whole}
	return []*result.Report{report}, err
}

// record runs the wrapper, and returns what its console holds beside the output of the calls, if that can be read.
func (w *wrapper) record(ctx context.Context, process plan.Process) (capture.Capture, adapters.Reading, error) {
	whole := w.captureOf(process)
	decoder, err := adapters.NewDecoder(w.readingOf(whole))
	if err != nil {
		return whole, adapters.Reading{}, err
	}
	w.rest = decoder
	spool, rest := w.newSpool(0), w.echoes.filter(decoder)
	w.console = lockedWriter{new(sync.Mutex), spool}
	outputs := []io.Writer{w.console, rest}
	if w.show != nil {
		outputs = append(outputs, w.show(process))
	}
	output := w.secrets.Writer(io.MultiWriter(outputs...))
	whole.Exit, err = w.runWithShims(ctx, w.specOf(process, output))
	err = cmp.Or(err, output.Close(), rest.Close(), spool.Close())
	report, readErr := decoder.Finish()
	// The environment of a call can hold secrets that the wrapper had already printed.
	if whole.Console = w.secrets.Blob(spool); report != nil && len(w.calls) > 0 && !w.secrets.Empty() {
		report.ChangeText(w.secrets.Mask)
	}
	return whole, adapters.Reading{Source: adapters.Console, Report: report, Err: readErr}, err
}

func (w *wrapper) runWithShims(ctx context.Context, spec proc.Spec) (capture.Exit, error) {
	if !attach.Possible || w.suite.Format != "" && !w.needsRunner() {
		return proc.Run(ctx, spec)
	}
	path := proc.Getenv(proc.Environ(spec.Env), "PATH")
	shims, err := attach.Open(path, func(shim *attach.Shim) { w.attach(ctx, shim) })
	if err != nil {
		return capture.Exit{}, err
	}
	defer shims.Close()
	spec.Env = append(spec.Env, "PATH="+shims.Before(path))
	spec.Opened = func(console *os.File) {
		w.lock.Lock()
		defer w.lock.Unlock()
		w.stream = attach.StreamOf(console)
	}
	return proc.Run(ctx, spec)
}

// needsRunner reports whether the run is to differ from the command as typed, which only an attached runner can do.
func (w *wrapper) needsRunner() bool {
	return w.options.Cell.Mode() != capture.AsTyped || w.options.Shard.Count > 0 || w.options.Tests != nil
}

// ranUnattached reports whether some tests ran in no known runner.
func (e *Execution) ranUnattached() bool { return e.Rest.Counts.Total() > 0 || e.Rest.Uncounted != 0 }

// ranAsTyped reports whether a wrapper's tests all ran as typed, since none ran in a known runner.
func (w *wrapper) ranAsTyped(e *Execution) bool {
	ranTests := func(call *Call) bool { return call.Report != nil && call.Report.Counts.Total() > 0 }
	if w.suite.Format != "" {
		return len(w.calls) == 0
	}
	return len(w.calls) == 0 || e.ranUnattached() && !slices.ContainsFunc(e.Calls, ranTests)
}

func (w *wrapper) name() string { return w.secrets.Variables(shell.Join(w.suite.Typed())) }

// checkReach refuses a run whose mode, shard or choice of tests met no runner that could give it.
func (e *Execution) checkReach(w *wrapper, exit capture.Exit) error {
	none := "no known runner ran tests behind it"
	if exit.Code != nil && *exit.Code != 0 {
		none = fmt.Sprintf("it exited with code %d, and %s", *exit.Code, none)
	}
	mode, shard := w.options.Cell.Mode(), w.options.Shard
	switch {
	case exit.Code == nil: // it was stopped
	case shard.Count > 0 && (len(w.calls) == 0 || e.ranUnattached() && w.suite.Format == ""):
		return fmt.Errorf("%s cannot be sharded, since not all of its tests ran in a known runner: %s", w.name(), filesAdvice)
	case shard.Count > 0 && !slices.ContainsFunc(w.calls, func(call *Call) bool { return !call.skipped }):
		return tooManyShards(shard, w.filesListed())
	case w.options.Tests != nil && len(e.Calls) == 0 && exit.Succeeded():
		return &PlanError{errors.New("the runner of these tests did not start again with the same arguments")}
	case mode != capture.AsTyped && w.ranAsTyped(e) && !w.options.OrAsTyped:
		return &PlanError{&plan.NoModeError{Runner: w.name(), Mode: mode, Why: none + "; " + filesAdvice}}
	}
	return nil
}

// nameRunners notes which runners ran, and says where none did.
func (e *Execution) nameRunners(w *wrapper) {
	switch program := w.name(); {
	case w.ranAsTyped(e):
		e.Recording.Cell[capture.ModeAxis], e.Modeless = "", true
		if w.suite.Format == "" {
			e.Note = "no known runner ran tests behind " + program + ", so its console was read"
		}
	case e.ranUnattached() && w.suite.Format == "":
		e.Note = "some tests of " + program + " ran in no known runner: they ran as typed, and were read from its console"
	}
	var listings []string
	for i, call := range w.calls {
		if listings = append(listings, call.listing); i == 0 {
			e.Recording.Runner, e.Recording.RunnerVersion = call.Runner.Name, call.version
		} else if call.Runner.Name != e.Recording.Runner {
			e.Recording.Runner, e.Recording.RunnerVersion = "", ""
		}
	}
	if w.options.Shard.Count > 0 {
		e.Shard.Listing = digest(slices.Sorted(slices.Values(listings)))
	}
}

func (w *wrapper) filesListed() (files int) {
	for _, call := range w.calls {
		files += call.files
	}
	return files
}
