// Package check is the job of running a repository's phases: typecheck, lint, test, e2e and build.
//
// A phase without tests passes on exit code 0. One with tests is a run of the session, and passes only if
// each runner in it does. All phases are announced in the stream of events before the first starts, and
// what an earlier check left is cleared first, so that no reader can take a part or an old file for the result.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/view/progress"
	"runparity/harness"
	"runparity/harness/project"
)

// Options say which phases to run, and how.
type Options struct {
	Dir       string   // where to look for the project
	Phases    []string // none means all
	Format    string
	Results   []string // patterns for the report files of each phase with tests
	Jobs      int
	Runs      result.Runs
	Timeout   time.Duration // for each phase
	Reporters []string
	Fallback  Fallback // for a test phase with no target; may be nil
}

type job struct {
	Options
	session    *harness.Session
	project    *project.Project
	commands   map[string]*command // by phase
	console    io.Writer           // for the commands' own output
	reporter   *reporters.Set
	recording  capture.Recording // of all phases with tests
	cleanups   []func()
	unwritable error // why the check's own files could not be made ready

	briefReasons map[string]string // by phase, for the summary
}

// checkedPhase is a phase with a target.
type checkedPhase struct {
	*result.Phase
	*command
	streams *phaseStreams
}

// Run runs the phases that have a target, and returns their sum.
func Run(ctx context.Context, session *harness.Session, options Options) (*result.Report, error) {
	j := &job{Options: options, session: session}
	defer j.cleanUp()
	phases, err := project.Choose(options.Phases)
	if err != nil {
		return nil, err
	}
	if err := j.openProject(phases); err != nil {
		return nil, errors.Join(err, j.forgetEarlierCheck())
	}
	events, err := j.openOutputs()
	if err != nil {
		return nil, err
	}
	summary, pending := make([]result.Phase, len(phases)), []checkedPhase{}
	j.await(phases)
	// Every phase is announced first, so that a stream cut between two never reads as complete.
	for i, phase := range phases {
		summary[i] = result.Phase{Name: phase.Name, NeedsTests: phase.NeedsTests, Reason: "no target in " + project.Sources}
		if command := j.commands[phase.Name]; command != nil {
			pending = append(pending, j.announce(events, &summary[i], command))
		} else {
			_ = events.Stream(phase.Name, phase.Name).Skip(summary[i].Reason)
			session.Board.PassOver(phase.Name, progress.Skipped, summary[i].Reason)
		}
	}
	started := time.Now()
	var parts []*result.Report
	j.briefReasons = map[string]string{}
	for _, phase := range pending {
		parts = append(parts, j.runPhase(ctx, phase))
	}
	report := result.Sum(parts...)
	report.Phases, report.Started, report.Duration = summary, started, time.Since(started)
	session.Board.Conclude(report)
	err = errors.Join(j.writeReport(report), events.Err(), j.reporter.Finish(report))
	writeSummary(j.console, report, j.briefReasons)
	return report, err
}

func (j *job) await(phases []project.Phase) {
	var names []string
	for _, phase := range phases {
		names = append(names, phase.Name)
	}
	j.session.Await(names...)
}

// openProject fails on all that keeps a check from starting.
func (j *job) openProject(phases []project.Phase) (err error) {
	j.project, err = project.Open(j.Dir, j.session.Root)
	if err != nil {
		return err
	}
	if err := j.session.CheckStorage(); err != nil {
		return err
	}
	var names []string
	j.commands = map[string]*command{}
	for _, phase := range phases {
		command, err := j.commandOf(phase)
		if err != nil {
			return err
		} else if command != nil {
			j.commands[phase.Name] = command
		}
		names = append(names, phase.Name)
	}
	if len(j.commands) > 0 {
		return nil
	}
	return fmt.Errorf("there is nothing to check: %s has no target for %s in %s",
		j.project.Dir, strings.Join(names, ", "), project.Sources)
}

func (j *job) cleanUp() {
	for _, cleanup := range slices.Backward(j.cleanups) {
		cleanup()
	}
}
