// Package harness runs suites in cells, records what they print, and stores the runs.
//
// Jobs work through a Session, which shows progress and keeps the history. Below it, Run asks the
// command's runner for the processes of a cell, starts them, and reads each as it prints. A command
// that is no known runner, such as npm or make, is a wrapper: it runs as typed, and each known
// runner that it starts is attached to and recorded as a Call.
package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/secret"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/view/progress"
	"runparity/adapters/view/terminal"
	"runparity/harness/runners/plan"
	"runparity/history/ongoing"
)

// Session is what the runs of one call of a job share. Its methods may be called from any goroutine.
type Session struct {
	Stdout, Stderr io.Writer // for results, and for commentary
	Board          *progress.Board
	Secrets        *secret.Masker
	Root           string   // of the project
	Database       string   // the history's file; empty for the project's own
	Label          string   // that runs are stored under
	Saver          Saver    // may be nil
	Command        []string // runparity's own
	Started        time.Time
	Verbose        bool // show each cell's real command, and not the typed one
	Watchable      bool // other processes may see its progress; it then owes a Close

	notes sync.Map // that were said
	past  shardPast

	storing   sync.Mutex
	group     string
	postponed []postponedRun
	storeErr  error

	publishing sync.Once
	publisher  *ongoing.Publisher
}

// Saver keeps captures outside the history as well.
type Saver interface {
	// Check fails if Save could never work.
	Check() error
	Save(*capture.Recording) error
}

// Say prints commentary, which never goes to stdout.
func (s *Session) Say(format string, args ...any) {
	text := s.Secrets.Mask(fmt.Sprintf(format, args...))
	fmt.Fprintln(s.Stderr, terminal.NoCommands("runparity: "+terminal.Block(text)))
}

func (s *Session) sayOnce(note string) {
	if _, said := s.notes.LoadOrStore(note, true); !said && note != "" {
		s.Say("%s", note)
	}
}

// SayEach is Say for lines that are ready.
func (s *Session) SayEach(lines []string) {
	for _, line := range lines {
		s.Say("%s", line)
	}
}

// Setting is the session as reporters know it. recording may be nil.
func (s *Session) Setting(recording func() *capture.Recording) reporters.Setting {
	return reporters.Setting{
		Stdout: s.Stdout, Stderr: s.Stderr, Secrets: s.Secrets, Recording: recording,
		Stored: s.withRecording, Stamp: s.stamp,
	}
}

// Task is one run for a session to make. If it has Earlier, its Tests are failures to run again.
type Task struct {
	Suite Suite
	Options
	Retries  int
	Unstored bool

	Title        string // in progress; the cell's name by default
	Step         string // follows the title of its bar, as ", run 2 of 5" does
	Repeats      bool   // its command has been shown before
	NameFailures bool   // as they happen

	// Review sees the finished run, and may amend it, before it is stored. It may be nil.
	Review func(*Execution)
}

// ErrOutOfTime is the cause of a context that a job's budget has ended. The run that this cuts says nothing
// of the suite, and is not stored.
var ErrOutOfTime = errors.New("the budget has ended")

// Run makes a run and stores it. An error means that it could not start; Close tells if it was not stored.
func (s *Session) Run(ctx context.Context, task Task) (*Execution, error) {
	task.past = s.pastOfShards(ctx, task)
	task.Title = cmp.Or(task.Title, task.Cell.String())
	s.publish()
	bar := s.Board.Add(task.Title + task.Step)
	bar.Keep()
	execution, err := s.runShown(ctx, task, bar)
	if err != nil {
		bar.End(outcomeOfNoStart(err))
		return nil, err
	}
	s.sayOnce(execution.Note)
	if task.Review != nil {
		task.Review(execution)
	}
	outcome := progress.OutcomeOf(execution.Report)
	if errors.Is(context.Cause(ctx), ErrOutOfTime) {
		outcome = progress.Outcome{Verdict: progress.Skipped, Reason: ErrOutOfTime.Error(), Report: &result.Report{}}
	} else if !task.Unstored {
		s.store(execution, bar)
		outcome.Stored, outcome.Run = true, execution.ID
	}
	bar.End(outcome)
	return execution, nil
}

func outcomeOfNoStart(err error) progress.Outcome {
	if plan.IsRefusal(err) {
		return progress.Outcome{Verdict: progress.Skipped, Reason: err.Error()}
	}
	return progress.Outcome{Verdict: result.VerdictFailed, Reason: "could not start: " + err.Error()}
}

func (s *Session) runShown(ctx context.Context, task Task, bar *progress.Bar) (*Execution, error) {
	defer bar.Done()
	if task.NameFailures {
		bar.NameFailures()
	}
	run, options := Run, s.withProgress(task, bar)
	if task.Earlier != nil {
		run = runAgain
	}
	execution, err := run(ctx, task.Suite, options)
	if err != nil {
		return nil, err
	}
	if err := execution.Retry(ctx, task.Suite, options, task.Retries); err != nil {
		s.Say("the failed tests were not retried: %v", err)
	}
	return execution, nil
}

// withProgress returns the task's options with callbacks that also show what happens.
func (s *Session) withProgress(task Task, bar *progress.Bar) Options {
	counting := func(observe func(result.Event)) func(result.Event) {
		return func(event result.Event) {
			bar.Event(event)
			if observe != nil {
				observe(event)
			}
		}
	}
	if task.Suite.Reports() != nil {
		// The console still shows progress, but the tests that count are those of the files.
		task.Observe, task.Attached = nil, nil
	}
	options := task.Options
	options.Waiting = func() { s.sayOnce("runs that write report files in one folder take turns, so this one waits") }
	options.Observe, options.glimpses = counting(task.Observe), bar
	options.Planned = func(processes []plan.Process) {
		s.showPlan(task, processes)
		if task.Planned != nil {
			task.Planned(processes)
		}
	}
	options.Attached = func(call *Call) func(result.Event) {
		s.showCall(task, call)
		if task.Attached == nil {
			return nil
		}
		return counting(task.Attached(call))
	}
	return options
}

// InParallel works on n things, at most jobs at once, or one a CPU for 0. It starts none after an error.
func InParallel(ctx context.Context, jobs, n int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, cmp.Or(jobs, runtime.NumCPU())))
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(ctx, i)
		})
	}
	return group.Wait()
}

// Spool keeps what a reader gives, masked, in a temporary file that the caller discards.
func (s *Session) Spool(input io.Reader) (cleanup.File, error) {
	spool, err := cleanup.TempFile("runparity-")
	if err != nil {
		return spool, err
	}
	if _, err := io.Copy(spool, s.Secrets.Reader(input)); err != nil {
		spool.Discard()
		return spool, err
	}
	return spool, nil
}
