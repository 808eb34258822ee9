package harness

import (
	"context"
	"errors"
	"fmt"
	"time"

	"runparity/adapters/result"
	"runparity/harness/runners/plan"
)

// RunTests runs the given tests, or the whole suite where the runner cannot
// pick them out. One that the run does not name makes it untrusted.
func RunTests(ctx context.Context, suite Suite, options Options, tests []*result.Test) (*Outcome, error) {
	options.Tests = tests
	outcome, err := Run(ctx, suite, options)
	var unplanned *PlanError
	if errors.As(err, &unplanned) {
		options.Tests = nil
		outcome, err = Run(ctx, suite, options)
	}
	if err != nil {
		return nil, err
	}
	ran := outcome.Report.Index()
	for _, test := range tests {
		if len(ran.Find(test)) == 0 && outcome.Report.Trusted() {
			outcome.Report.Reasons = append(outcome.Report.Reasons, fmt.Sprintf("test %q was asked for and did not run", test.FullName()))
		}
	}
	return outcome, nil
}

// Retry runs the failed tests again, up to the given number of times, as further captures of the same run.
func (o *Outcome) Retry(ctx context.Context, suite Suite, options Options, retries int) error {
	for attempt := 1; attempt <= retries && ctx.Err() == nil; attempt++ {
		failed := o.Report.Failures()
		if len(failed) == 0 {
			break
		}
		rerun, err := RunTests(ctx, suite, options, failed)
		if err != nil {
			return err
		}
		o.scratch = append(o.scratch, rerun.scratch...)
		for _, process := range rerun.Recording.Captures {
			process.Attempt = attempt
			o.Recording.Captures = append(o.Recording.Captures, process)
		}
		o.Recording.Duration = time.Since(o.Recording.Started)
		o.Report.Duration = o.Recording.Duration
		o.Report.Retry(rerun.Report)
	}
	return nil
}

// Commands returns what a person would type to run the suite with these
// options: a command for each process, and the folder to type it in.
func (s Suite) Commands(ctx context.Context, options Options) ([]plan.Process, error) {
	options.Liberty = plan.Plain
	runner, request := s.request(options)
	processes, err := runner.Plan(ctx, request)
	for i := range processes {
		if settings := request.Command.Env; len(settings) > 0 {
			processes[i].Argv = append(append([]string{"env"}, settings...), processes[i].Argv...)
		}
		if processes[i].Dir == "" {
			processes[i].Dir = s.Dir
		}
	}
	return processes, err
}
