package harness

import (
	"context"
	"errors"
	"fmt"
	"time"

	"runparity/adapters/result"
)

// runAgain runs options.Tests, which failed in options.Earlier, or the whole suite where the runner
// cannot pick them out or has not said that all others had their turn. One that
// the run does not name makes it untrusted.
func runAgain(ctx context.Context, suite Suite, options Options) (*Execution, error) {
	tests := options.Tests
	if !options.Earlier.RanAll {
		options.Tests, options.Earlier = nil, nil
	}
	execution, err := Run(ctx, suite, options)
	if errors.As(err, new(*PlanError)) && options.Tests != nil {
		options.Tests = nil
		execution, err = Run(ctx, suite, options)
	}
	if err != nil {
		return nil, err
	}
	ran := result.IndexOf(execution.Report.Tests)
	for _, test := range tests {
		if len(ran.Find(test)) == 0 && execution.Report.Trusted() {
			execution.Report.Doubt(result.NotAllRan, fmt.Sprintf("test %q was asked for and did not run", test.FullName()))
		}
	}
	return execution, nil
}

// Retry runs the failed tests again, up to the given number of times, as further captures of the same run.
func (e *Execution) Retry(ctx context.Context, suite Suite, options Options, retries int) error {
	options.Rerun, options.Earlier = true, e.Report
	for attempt := 1; attempt <= retries && ctx.Err() == nil; attempt++ {
		options.Tests = e.Report.Failures()
		if len(options.Tests) == 0 {
			break
		}
		rerun, err := runAgain(ctx, suite, options)
		if err != nil {
			return err
		}
		e.scratch = append(e.scratch, rerun.scratch...)
		rerun.Report.MoveCaptures(len(e.Recording.Captures))
		for _, process := range rerun.Recording.Captures {
			process.Attempt = attempt
			e.Recording.Captures = append(e.Recording.Captures, process)
		}
		e.Recording.Duration = time.Since(e.Recording.Started)
		e.Report.Duration = e.Recording.Duration
		e.Report.Retry(rerun.Report)
	}
	return nil
}
