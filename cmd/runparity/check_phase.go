package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"runparity/adapters/formats/checkevents"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/progress"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/history"
)

// As a shell reports a command that is missing, and one that a signal ended.
const (
	exitNotStarted = 127
	exitStopped    = 143
)

// childEnv keeps a phase's own tools from writing to this check's events, or starting them over.
var childEnv = []string{eventsVariable}

// announce writes a phase's run_started.
func (c *checkCall) announce(events *checkevents.Writer, phase *result.Phase, target string) checkedPhase {
	suite := harness.Suite{Dir: c.project.Dir, Env: childEnv, Format: c.cmd.String("format")}.WithLine(target)
	phase.Command, phase.Reason = shell.Join(suite.Typed()), ""
	framework := ""
	if phase.NeedsTests {
		framework = suite.Runner().Name
	}
	return checkedPhase{Phase: phase, target: target, suite: suite, streams: startStreams(events, phase, framework)}
}

// runPhase returns the phase's share of the report, which is never green unless the phase is.
func (c *checkCall) runPhase(ctx context.Context, phase checkedPhase) *result.Report {
	if ctx.Err() != nil {
		phase.Verdict, phase.Reason = result.VerdictUntrusted, "the check was interrupted before this phase"
		unstarted := &result.Report{Reasons: []string{phase.Reason}}
		_ = phase.streams.first.Finish(unstarted)
		return shareOf(phase.Name, phase.Verdict, unstarted)
	}
	if timeout := durationOf(c.cmd, "timeout"); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	// An earlier phase may have made the files that a pattern matches.
	phase.suite = phase.suite.WithLine(phase.target)
	bar, started := c.board.Add(phase.Name), time.Now()
	bar.NameFailures()
	var report *result.Report
	if phase.NeedsTests {
		report = c.runTests(ctx, phase, bar)
		phase.Verdict = report.Verdict()
	} else {
		report = c.runCommand(ctx, phase)
		_ = phase.streams.first.Exit(*report.ExitCode, time.Since(started))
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
	c.showPlan(phase.Name, []plan.Process{{Argv: phase.suite.Typed()}})
	exit, err := phase.suite.Exec(ctx, passThrough{c.console})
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

func (c *checkCall) runTests(ctx context.Context, phase checkedPhase, bar *progress.Bar) *result.Report {
	observer := func(stream *checkevents.Stream) func(result.Event) {
		return func(event result.Event) {
			bar.Event(event)
			phase.streams.write(stream, event)
			_ = c.reporter.Event(event)
		}
	}
	outcome, err := harness.Run(ctx, phase.suite, harness.Options{
		Jobs: c.cmd.Int("jobs"), Runs: runsOf(c.cmd), Console: passThrough{c.console},
		Planned: func(processes []plan.Process) { c.showPlan(phase.Name, processes) },
		Observe: observer(phase.streams.first),
		Attached: func(call *harness.Call) func(result.Event) {
			c.showCall(phase.Name, call)
			return observer(phase.streams.open(call))
		},
	})
	if err != nil {
		outcome = &harness.Outcome{Report: &result.Report{Errors: []result.RunError{{Message: err.Error()}}}}
	} else {
		demandPasses(outcome)
		c.showNote(outcome)
		c.keep(outcome)
	}
	phase.streams.finish(outcome)
	return outcome.Report
}

// demandPasses keeps the tests of one runner from making up for another that ran none.
func demandPasses(outcome *harness.Outcome) {
	for _, call := range outcome.Calls {
		if len(outcome.Calls) > 1 && call.Report.Trusted() && call.Report.Verdict() == result.VerdictUntrusted {
			call.Report.Reasons = []string{call.String() + ": " + call.Report.Explain()[0]}
			outcome.Report.Reasons = append(outcome.Report.Reasons, call.Report.Reasons...)
		}
	}
}

func (c *checkCall) keep(outcome *harness.Outcome) {
	c.cleanups = append(c.cleanups, outcome.Close)
	c.recording.Captures = append(c.recording.Captures, outcome.Recording.Captures...)
	_, err := c.store(c.cmd, outcome, history.Meta{Group: c.group})
	c.storeErr = cmp.Or(c.storeErr, err)
}
