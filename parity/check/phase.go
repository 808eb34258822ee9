package check

import (
	"context"
	"fmt"
	"io"
	"time"

	"runparity/adapters/formats/checkevents"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/adapters/view/progress"
	"runparity/harness"
)

// As a shell reports a command that is missing, and one that a signal ended.
const (
	exitNotStarted = 127
	exitStopped    = 143
)

// announce writes a phase's run_started.
func (j *job) announce(events *checkevents.Writer, phase *result.Phase, command *command) checkedPhase {
	phase.Command, phase.Reason = shell.Join(command.suite.Typed()), ""
	framework := ""
	if phase.NeedsTests {
		framework = command.suite.Runner().Name
	}
	return checkedPhase{Phase: phase, command: command, streams: startStreams(events, phase, framework)}
}

// runPhase returns the phase's share of the report, which is never green unless the phase is.
func (j *job) runPhase(ctx context.Context, phase checkedPhase) *result.Report {
	if ctx.Err() != nil {
		phase.Verdict, phase.Reason = result.VerdictUntrusted, "the check was interrupted before this phase"
		unstarted := &result.Report{Doubts: []result.Doubt{{Kind: result.Interrupted, Text: phase.Reason}}}
		_ = phase.streams.first.Finish(unstarted)
		j.session.Board.PassOver(phase.Name, phase.Verdict, phase.Reason)
		return shareOf(phase.Name, phase.Verdict, unstarted)
	}
	if phase.options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, phase.options.Timeout)
		defer cancel()
	}
	if phase.line != "" {
		// An earlier phase may have made the files that a pattern matches.
		phase.suite = phase.suite.WithLine(phase.line)
	}
	started := time.Now()
	var report *result.Report
	if phase.NeedsTests {
		report = j.runTests(ctx, phase)
		phase.Verdict = report.Verdict()
	} else {
		report = j.runCommand(ctx, phase)
		_ = phase.streams.first.Exit(*report.ExitCode, time.Since(started))
	}
	phase.Counts, phase.Confidence, phase.Duration = report.Counts, report.Confidence, time.Since(started)
	if len(report.Errors) > 0 {
		phase.Reason = report.Errors[0].String()
	} else if why := report.AllDoubts(); phase.Verdict != result.VerdictPassed && len(why) > 0 {
		doubt, exit := why[0], ""
		if code := report.ExitCode; report.Format == "" && code != nil && *code != 0 {
			exit = fmt.Sprintf("exited with code %d, and ", *code)
		}
		phase.Reason = exit + doubt.String()
		doubt.Tried = nil // too long for the summary; the report has the list
		j.briefReasons[phase.Name] = exit + doubt.String()
	}
	return shareOf(phase.Name, phase.Verdict, report)
}

// shareOf readies a report for a sum, in which tests that pass elsewhere must not make up for it.
func shareOf(name string, verdict result.Verdict, report *result.Report) *result.Report {
	if verdict == result.VerdictUntrusted {
		report.Doubts = report.AllDoubts()
	}
	report.DoubtsFrom(name)
	return report
}

func (j *job) runCommand(ctx context.Context, phase checkedPhase) *result.Report {
	bar := j.session.Board.Add(phase.Name)
	defer bar.Done()
	j.session.ShowCommand(phase.Name, phase.suite)
	printed := newPrinted()
	exit, err := phase.suite.Exec(ctx, io.MultiWriter(passThrough{j.console}, passThrough{printed}))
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
	outcome := progress.Outcome{Verdict: result.VerdictPassed}
	if code != 0 {
		report.Errors = []result.RunError{{Message: phase.Name + " " + failure}}
		outcome = progress.Outcome{Verdict: result.VerdictFailed, Reason: failure, Output: printed.ends()}
	}
	phase.Verdict, phase.Output = outcome.Verdict, outcome.Output
	bar.End(outcome)
	return report
}

func (j *job) runTests(ctx context.Context, phase checkedPhase) *result.Report {
	observer := func(stream *checkevents.Stream) func(result.Event) {
		return func(event result.Event) {
			phase.streams.write(stream, event)
			_ = j.reporter.Event(event)
		}
	}
	execution, err := j.session.Run(ctx, harness.Task{
		Suite: phase.suite, Title: phase.Name, NameFailures: true, Review: demandPasses,
		Options: harness.Options{
			Jobs: phase.options.Jobs, Runs: j.Runs, Console: passThrough{j.console}, Observe: observer(phase.streams.first),
			Attached: func(call *harness.Call) func(result.Event) { return observer(phase.streams.open(call)) },
		},
	})
	if err != nil {
		execution = &harness.Execution{Report: &result.Report{Errors: []result.RunError{{Message: err.Error()}}}}
	} else {
		j.cleanups = append(j.cleanups, execution.Close)
		phase.Output = unexplainedOutput(execution)
		execution.Report.NameRun(execution.ID)
		j.recording.Captures = append(j.recording.Captures, execution.Recording.Captures...)
	}
	phase.streams.finish(execution)
	return execution.Report
}

// demandPasses keeps the tests of one runner from making up for another that ran none.
func demandPasses(execution *harness.Execution) {
	for _, call := range execution.Calls {
		if len(execution.Calls) > 1 && call.Report.Trusted() && call.Report.Verdict() == result.VerdictUntrusted {
			call.Report.Doubts = call.Report.AllDoubts()
			call.Report.DoubtsFrom(call.String())
			execution.Report.Doubts = append(execution.Report.Doubts, call.Report.Doubts...)
		}
	}
}
