package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"runparity/adapters/capture"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/progress"
	"runparity/adapters/result"
	"runparity/adapters/shell"
	"runparity/harness"
	"runparity/harness/project"
	"runparity/harness/runners/plan"
	"runparity/history"
)

// runTests runs each producer of a phase to its end, and adds them up.
func (c *checkCall) runTests(ctx context.Context, phase checkedPhase, bar *progress.Bar) *result.Report {
	producers := phase.work.Producers
	if len(producers) == 1 {
		// Earlier phases may have made what a recipe depends on.
		if now := c.project.Work(ctx, phase.target); len(now.Producers) == 1 {
			producers = now.Producers
		}
	}
	var running errgroup.Group
	if !phase.work.Together {
		running.SetLimit(1)
	}
	parts := make([]*result.Report, len(producers))
	for i, producer := range producers {
		running.Go(func() error {
			started := time.Now()
			report := c.runSteps(ctx, phase.Name, producer.Steps, phase.streams[i], bar)
			report.Duration = time.Since(started)
			_ = phase.streams[i].Finish(report)
			if parts[i] = report; producer.Name != "" {
				parts[i] = shareOf(producer.Name, report.Verdict(), report)
			}
			return nil
		})
	}
	_ = running.Wait()
	return result.Sum(parts...)
}

// runSteps stops at the first step that fails, as make and && would.
func (c *checkCall) runSteps(ctx context.Context, label string, steps []project.Step, stream *checkevents.Stream, bar *progress.Bar) *result.Report {
	options := harness.Options{
		Cell: capture.Cell{TTY: capture.Pipe}, Jobs: c.cmd.Int("jobs"), Console: passThrough{c},
		Observe: func(event result.Event) {
			_ = stream.Event(event)
			c.turn.Lock()
			defer c.turn.Unlock()
			_ = c.reporter.Event(event)
		},
	}
	var parts []*result.Report
	for i, step := range steps {
		suite := c.suiteFor(step)
		options.Planned = func(processes []plan.Process) {
			shown := slices.Clone(processes)
			shown[0].Env = slices.Concat(step.NamingEnv(), shown[0].Env)
			c.showPlan(label, shown)
		}
		outcome, err := harness.Run(ctx, suite, c.shownOn(bar, options))
		if err != nil {
			return result.Sum(append(parts, &result.Report{Errors: []result.RunError{{Message: err.Error()}}})...)
		}
		exit := outcome.Report.ExitCode
		succeeded := exit != nil && *exit == 0 && ctx.Err() == nil
		if len(steps) > 1 && suite.Runner().Name == "" && isUnreadable(outcome) && ctx.Err() == nil {
			// A step that runs no tests passes on its exit code.
			if outcome.Close(); !succeeded {
				failure := fmt.Sprintf("%s exited with code %d", shell.Join(suite.Command), *exit)
				parts = append(parts, &result.Report{SummaryDetected: true, ExitCode: exit, Errors: []result.RunError{{Message: failure}}})
			}
		} else {
			c.keep(outcome)
			parts = append(parts, outcome.Report)
		}
		if !succeeded {
			if left := len(steps) - 1 - i; left > 0 {
				c.say("%s: the target stops here, before %d more of its commands", label, left)
			}
			break
		}
	}
	return result.Sum(parts...)
}

func (c *checkCall) keep(outcome *harness.Outcome) {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.cleanups = append(c.cleanups, outcome.Close)
	c.recording.Captures = append(c.recording.Captures, outcome.Recording.Captures...)
	_, err := c.store(c.cmd, outcome, history.Meta{Group: c.group})
	c.storeErr = cmp.Or(c.storeErr, err)
}

func (c *checkCall) suiteFor(step project.Step) harness.Suite {
	return harness.Suite{Command: step.Command(), Dir: step.Dir, Env: slices.Concat(step.Env, step.NamingEnv(), childEnv), Format: c.cmd.String("format")}
}
