package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/progress"
	"runparity/adapters/result"
	"runparity/harness"
	"runparity/harness/proc"
	"runparity/harness/project"
	"runparity/harness/runners/plan"
)

// As a shell reports a command that is missing, and one that a signal ended.
const (
	exitNotStarted = 127
	exitStopped    = 143
)

// childEnv keeps a phase's own tools from writing to this check's events, or starting them over.
var childEnv = []string{eventsVariable}

func (c *checkCall) framework(ctx context.Context, phase project.Phase, target *project.Target) string {
	if phase.NeedsTests {
		for _, step := range c.project.Steps(ctx, target) {
			if name := c.suiteFor(step).Runner().Name; name != "" {
				return name
			}
		}
	}
	return ""
}

// runPhase returns the phase's share of the report, which is never green unless the phase is.
func (c *checkCall) runPhase(ctx context.Context, phase checkedPhase) *result.Report {
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(c.timeout))
		defer cancel()
	}
	bar, started := c.board.Add(phase.Name), time.Now()
	bar.NameFailures()
	var report *result.Report
	if phase.NeedsTests {
		report = c.runTests(ctx, phase, bar)
		report.Duration = time.Since(started)
		phase.Verdict = report.Verdict()
		_ = phase.stream.Finish(report)
	} else {
		report = c.runCommand(ctx, phase)
		_ = phase.stream.Exit(*report.ExitCode, time.Since(started))
	}
	bar.Done()
	phase.Counts, phase.Confidence, phase.Duration = report.Counts, report.Confidence, time.Since(started)
	if len(report.Errors) > 0 {
		phase.Reason = report.Errors[0].String()
	} else if why := report.Explain(); phase.Verdict != result.VerdictPassed && len(why) > 0 {
		phase.Reason = why[0]
	}
	// Tests that pass in another phase must not make up for this one.
	if phase.Verdict == result.VerdictUntrusted {
		report.Reasons = report.Explain()
	}
	for i, reason := range report.Reasons {
		report.Reasons[i] = phase.Name + ": " + reason
	}
	return report
}

func (c *checkCall) runCommand(ctx context.Context, phase checkedPhase) *result.Report {
	c.showPlan(phase.Name, []plan.Process{{Argv: phase.target.Command}})
	exit, err := proc.Run(ctx, proc.Spec{Argv: phase.target.Command, Dir: c.project.Dir, Env: childEnv, Output: c.console})
	code, failure := exitStopped, "was interrupted"
	switch {
	case err != nil:
		code, failure = exitNotStarted, "failed: "+err.Error()
	case exit.TimedOut:
		failure = "timed out"
	case exit.Code != nil:
		code, failure = *exit.Code, fmt.Sprintf("exited with code %d", *exit.Code)
	}
	report := &result.Report{SummaryDetected: true, ExitCode: &code}
	if phase.Verdict = result.VerdictPassed; code != 0 {
		phase.Verdict, report.Errors = result.VerdictFailed, []result.RunError{{Message: phase.Name + " " + failure}}
	}
	return report
}

// runTests runs the steps of a recipe in turn, and stops as make would.
func (c *checkCall) runTests(ctx context.Context, phase checkedPhase, bar *progress.Bar) *result.Report {
	options := harness.Options{
		Cell: capture.Cell{TTY: capture.Pipe}, Jobs: c.cmd.Int("jobs"), Console: c.console,
		Planned: func(processes []plan.Process) { c.showPlan(phase.Name, processes) },
		Observe: func(event result.Event) {
			_ = phase.stream.Event(event)
			_ = c.reporter.Event(event)
		},
	}
	steps := c.project.Steps(ctx, phase.target)
	var parts []*result.Report
	for i, step := range steps {
		suite := c.suiteFor(step)
		outcome, err := harness.Run(ctx, suite, c.shownOn(bar, options))
		if err != nil {
			return result.Sum(append(parts, &result.Report{Errors: []result.RunError{{Message: err.Error()}}})...)
		}
		c.cleanups = append(c.cleanups, outcome.Close)
		exit := outcome.Report.ExitCode
		succeeded := exit != nil && *exit == 0 && ctx.Err() == nil
		if len(steps) > 1 && succeeded && suite.Runner().Name == "" && isUnreadable(outcome) {
			continue // a line of the recipe that runs no tests
		}
		c.recording.Captures = append(c.recording.Captures, outcome.Recording.Captures...)
		_, err = c.store(ctx, c.cmd, outcome, c.group)
		c.storeErr, parts = cmp.Or(c.storeErr, err), append(parts, outcome.Report)
		if !succeeded {
			if left := len(steps) - 1 - i; left > 0 {
				c.say("%s: the recipe stops here, before %d more of its commands", phase.Name, left)
			}
			break
		}
	}
	return result.Sum(parts...)
}

func (c *checkCall) suiteFor(step []string) harness.Suite {
	suite := harness.Suite{Command: step, Dir: c.project.Dir, Env: childEnv, Format: c.cmd.String("format")}
	// Plain go test names no passing test, and this one is out of reach of a flag.
	if suite.Runner().Name == "" && plan.Exists(suite.Dir, "go.mod") {
		suite.Env = append([]string{"GOFLAGS=" + strings.TrimSpace(proc.Getenv(proc.Environ(nil), "GOFLAGS")+" -v")}, childEnv...)
	}
	return suite
}
