package flaky

import (
	"context"
	"fmt"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/view/terminal"
	"runparity/harness"
)

// The shares of the budget after which the survey makes way for its suspects, and searches make way for their commands.
const (
	surveyShare = 0.35
	searchShare = 0.93
)

// clock keeps a job within its budget.
type clock struct {
	now    func() time.Time
	began  time.Time
	budget time.Duration // 0 for none

	first time.Duration // the first run, which may have had to build
	whole time.Duration // the quickest run of the whole suite
}

func (c *clock) spent() time.Duration { return c.now().Sub(c.began) }

func (c *clock) past(share float64) bool {
	return c.budget > 0 && c.spent() >= time.Duration(share*float64(c.budget))
}

// until returns a context that ends once a share of the budget is spent.
func (c *clock) until(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	if c.budget == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Duration(share*float64(c.budget))-c.spent(), harness.ErrOutOfTime)
}

// hasRoom is false for a run of the whole suite that could not end in time.
func (c *clock) hasRoom(ctx context.Context, trial Trial) bool {
	deadline, limited := ctx.Deadline()
	return !limited || trial.Tests != nil || time.Until(deadline) > c.whole
}

func (c *clock) took(trial Trial, took time.Duration) {
	if c.first == 0 {
		c.first, c.whole = took, took
	} else if trial.Tests == nil {
		c.whole = min(c.whole, took)
	}
}

// rounded shows a time as people state one.
func rounded(span time.Duration) time.Duration {
	if span < time.Second {
		return span.Round(100 * time.Millisecond)
	}
	return span.Round(time.Second)
}

// loadSlowdown is about how much longer a run takes under load.
const loadSlowdown = 4

// announce says what is to be done, and how long that may take.
func (j *job) announce(trials []Trial, outline string) {
	if len(trials) == 0 {
		return
	}
	var estimate time.Duration
	for _, trial := range trials {
		took := j.clock.first
		if trial.Tests != nil {
			// A third of a run is taken to be its start.
			took = took/3 + took*2/3*time.Duration(len(trial.Tests))/time.Duration(max(len(j.seen.records), 1))
		}
		if trial.Cell[capture.LoadAxis] != "" {
			took *= loadSlowdown
		}
		estimate += took
	}
	advice := "and then a search for each cause"
	if j.Budget > 0 && j.clock.spent()+estimate > j.Budget {
		advice = fmt.Sprintf("so --budget %v will cut it short: the likeliest causes go first", j.Budget)
	}
	j.say("plan: up to %s (%s); %v by estimate, %s",
		terminal.Count(len(trials), "more run"), outline, rounded(estimate), advice)
}
