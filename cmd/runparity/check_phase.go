package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"runparity/adapters/formats/checkevents"
	"runparity/adapters/result"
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

// announce writes the run_started of each of a phase's streams.
func (c *checkCall) announce(ctx context.Context, events *checkevents.Writer, phase *result.Phase, target *project.Target) checkedPhase {
	checked := checkedPhase{Phase: phase, target: target, work: project.Work{Producers: make([]project.Producer, 1)}}
	if phase.NeedsTests {
		checked.work = c.project.Work(ctx, target)
	}
	for _, producer := range checked.work.Producers {
		framework := ""
		for _, step := range producer.Steps {
			framework = cmp.Or(framework, c.suiteFor(step).Runner().Name)
		}
		stream := events.Stream(phase.Name, cmp.Or(producer.Name, phase.Name))
		_ = stream.Start(framework, phase.Command)
		checked.streams = append(checked.streams, stream)
	}
	return checked
}

// runPhase returns the phase's share of the report, which is never green unless the phase is.
func (c *checkCall) runPhase(ctx context.Context, phase checkedPhase) *result.Report {
	if ctx.Err() != nil {
		phase.Verdict, phase.Reason = result.VerdictUntrusted, "the check was interrupted before this phase"
		unstarted := &result.Report{Reasons: []string{phase.Reason}}
		for _, stream := range phase.streams {
			_ = stream.Finish(unstarted)
		}
		return shareOf(phase.Name, phase.Verdict, unstarted)
	}
	if timeout := durationOf(c.cmd, "timeout"); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	bar, started := c.board.Add(phase.Name), time.Now()
	bar.NameFailures()
	var report *result.Report
	if phase.NeedsTests {
		report = c.runTests(ctx, phase, bar)
		phase.Verdict = report.Verdict()
	} else {
		report = c.runCommand(ctx, phase)
		_ = phase.streams[0].Exit(*report.ExitCode, time.Since(started))
	}
	bar.Done()
	phase.Counts, phase.Confidence, phase.Duration = report.Counts, report.Confidence, time.Since(started)
	if len(report.Errors) > 0 {
		phase.Reason = report.Errors[0].String()
	} else if why := report.Explain(); phase.Verdict != result.VerdictPassed && len(why) > 0 {
		phase.Reason = why[0]
		if code := report.ExitCode; report.Format == "" && code != nil && *code != 0 {
			phase.Reason = fmt.Sprintf("exited with code %d, and %s", *code, why[0])
		}
	}
	return shareOf(phase.Name, phase.Verdict, report)
}

// shareOf readies a report for a sum, in which tests that pass elsewhere must not make up for it.
func shareOf(name string, verdict result.Verdict, report *result.Report) *result.Report {
	if verdict == result.VerdictUntrusted {
		report.Reasons = report.Explain()
	}
	for i, reason := range report.Reasons {
		report.Reasons[i] = name + ": " + reason
	}
	return report
}

func (c *checkCall) runCommand(ctx context.Context, phase checkedPhase) *result.Report {
	c.showPlan(phase.Name, []plan.Process{{Argv: phase.target.Command}})
	exit, err := proc.Run(ctx, proc.Spec{Argv: phase.target.Command, Dir: c.project.Dir, Env: childEnv, Output: passThrough{c}})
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
