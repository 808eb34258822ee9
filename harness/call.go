package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/proc"
	"runparity/harness/attach"
	"runparity/harness/runners"
	"runparity/harness/runners/plan"
)

// Call is one start of a known runner behind a wrapper.
type Call struct {
	ID     uint16 // as in result.Test.Call: the same wherever the runner, its folder and its arguments are
	Runner plan.Runner
	Suite  Suite  // as the wrapper called it
	Folder string // relative to the wrapper's, and empty if it is the same
	Report *result.Report

	recorded
	refused   map[capture.Axis]*plan.Refusal
	skipped   bool  // none of its tests was wanted
	share     share // of a shard
	relayed   bool  // the wrapper took its output, or some of it
	captured  bool  // all of it, and not for a file
	byProgram bool  // an interpreter started it, and no shell or make
	repeats   bool  // an earlier call of this run has the same ID
}

func (c *Call) String() string {
	if c.Folder == "" {
		return c.Runner.Title()
	}
	return c.Runner.Title() + " in " + c.Folder
}

// interpreters can be the process of a test whose runner is not known.
var interpreters = regexp.MustCompile(`^(python|pypy|node|deno|bun|ruby|perl|php|java|dotnet|tclsh|lua|beam)|\.test$`)

// attach takes over a program that the wrapper starts, if it is a runner.
func (w *wrapper) attach(ctx context.Context, shim *attach.Shim) {
	suite := Suite{Command: shim.Argv, Dir: shim.Dir, Env: changesTo(shim.Env)}
	// A runner that a test starts is that test's own business.
	isNew := func(name string) bool { return proc.Getenv(suite.Env, name) != "" }
	runner, request := suite.request(Options{})
	if runner.Name == "" || slices.ContainsFunc(runners.TestVariables, isNew) {
		return
	}
	w.secrets.Add(suite.Env)
	call := &Call{Runner: runner, Suite: suite, byProgram: interpreters.MatchString(shim.Parent)}
	call.refused = map[capture.Axis]*plan.Refusal{}
	if folder := disk.Relative(disk.RealPath(w.suite.Dir), disk.RealPath(shim.Dir)); folder != "." {
		call.Folder = filepath.ToSlash(folder)
	}
	identity := fmt.Appendf(nil, "%q %q %q", runner.Name, call.Folder, request.Command.Args)
	call.ID = uint16(crc32.ChecksumIEEE(identity)%0xffff) + 1
	_, call.repeats = w.started.LoadOrStore(call.ID, true)
	r, processes, err := w.planCall(ctx, call, shim)
	for call.goesWithout(plan.RefusalIn(err)) {
		r, processes, err = w.planCall(ctx, call, shim)
	}
	if errors.As(err, new(*PlanError)) && !w.needsRunner() {
		return // it can still run as typed
	}
	w.lock.Lock()
	w.calls = append(w.calls, call)
	w.lock.Unlock()
	call.skipped = len(processes) == 0
	if err == nil && !call.skipped {
		err = w.recordCall(ctx, call, r, processes)
	}
	exit := capture.Exit{Code: new(0)}
	if err != nil {
		w.refuse(ctx, err)
		exit.Code, call.Report = new(2), nil
	} else if at := slices.IndexFunc(call.captures, failed); at >= 0 {
		exit = call.captures[at].Exit
	}
	w.rest.RunEnded()
	shim.End(exit)
}

// goesWithout notes a refused order, pace or seed, which another runner of the wrapper may still give.
func (c *Call) goesWithout(refusal *plan.Refusal) bool {
	if refusal == nil || refusal.Axis == capture.ModeAxis || c.refused[refusal.Axis] != nil {
		return false
	}
	c.refused[refusal.Axis] = refusal
	return true
}

func failed(process capture.Capture) bool { return !process.Exit.Succeeded() }

func (w *wrapper) refuse(ctx context.Context, err error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if ctx.Err() == nil {
		w.refusal = cmp.Or(w.refusal, err)
	}
}

// changesTo returns what turns runparity's own environment into another.
func changesTo(env []string) []string {
	own := os.Environ()
	changes := slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return slices.Contains(own, entry) })
	for _, entry := range own {
		name, _, _ := strings.Cut(entry, "=")
		if !slices.ContainsFunc(env, func(other string) bool { return strings.HasPrefix(other, name+"=") }) {
			changes = append(changes, name)
		}
	}
	return changes
}

// planCall returns no process if none of the runner's tests is wanted.
func (w *wrapper) planCall(ctx context.Context, call *Call, shim *attach.Shim) (*recorder, []plan.Process, error) {
	console, _ := w.stream.Load().(attach.Stream)
	call.relayed = shim.Stdout != console || shim.Stderr != console || w.suite.Format != ""
	call.captured = shim.Stdout != console && shim.Stderr != console && !shim.Stdout.File
	options, wanted := call.narrow(w.options)
	if !wanted {
		return nil, nil, nil
	}
	for axis := range call.refused {
		options.Cell[axis] = ""
	}
	options.Cell[capture.TTYAxis] = string(capture.Pipe)
	if shim.Stdout.Terminal {
		options.Cell[capture.TTYAxis] = string(capture.PTY)
	}
	if call.relayed {
		options.Additions = max(options.Additions, plan.AddForPipe)
	}
	scratch, err := os.MkdirTemp(w.request.Scratch, "call-")
	if err != nil {
		return nil, nil, err
	}
	r := newRecorder(call.Suite, options, scratch, w.common)
	if options.Shard.Count > 0 {
		call.share, err = r.share(ctx, call.ID)
		if err != nil {
			return nil, nil, err
		}
		w.files.Add(int64(call.share.listed))
		r.request.Files = call.share.files
		if len(r.request.Files) == 0 {
			return nil, nil, nil
		}
	}
	if call.relayed {
		w.relay(r, call, shim)
	} else {
		w.takeOver(r, shim)
	}
	processes, err := r.plan(ctx)
	if err == nil && len(processes) == 0 {
		err = &PlanError{errors.New(call.Runner.Title() + " selects no test file, so there is nothing to run")}
	}
	return r, processes, err
}

// narrow limits the options of a wrapper's run to the tests of this call.
func (c *Call) narrow(options Options) (own Options, wanted bool) {
	if options.Tests == nil {
		return options, true
	}
	// The failure of a loop's first turn may have kept the others from starting.
	// And output that the wrapper takes may become a report file, which must hold all tests.
	if c.repeats && options.Earlier != nil || c.relayed && options.Rerun {
		options.Tests = nil
		return options, true
	}
	ranHere := func(test *result.Test) bool { return test.Call == c.ID }
	options.Tests = slices.DeleteFunc(slices.Clone(options.Tests), func(test *result.Test) bool { return !ranHere(test) })
	if len(options.Tests) > 0 {
		return options, true
	}
	options.Tests, options.Rerun = nil, false
	return options, options.Earlier != nil && !slices.ContainsFunc(options.Earlier.Tests, ranHere)
}

func (w *wrapper) recordCall(ctx context.Context, call *Call, r *recorder, processes []plan.Process) (err error) {
	if w.suite.Format != "" {
		r.options.Observe = nil
	} else if w.options.Attached != nil {
		w.callbacks.Lock()
		if observe := w.options.Attached(call); observe != nil {
			r.options.Observe = observe
		}
		w.callbacks.Unlock()
	}
	started := time.Now()
	call.recorded, err = r.recordAll(ctx, processes)
	if err != nil {
		return err
	}
	call.Report = result.Sum(call.reports...)
	call.Report.Duration = time.Since(started)
	for _, test := range call.Report.Tests {
		test.Call = call.ID
	}
	return nil
}
