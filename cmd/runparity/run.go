package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/harness"
	"runparity/harness/runners/plan"
	"runparity/history"
)

func (a *app) runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run a suite in one cell, and store it", ArgsUsage: "[SUITE | -- CMD...]",
		Description: `With no command, runs the suite of runparity.toml or the runner that the project's manifests name.

Examples:
   runparity run -- node --test
   runparity run --mode multi --tty pty -- tclsh tests/all.tcl
   runparity run --mode multi --files 't/*.sh' -- ./run-tests {files}`,
		Flags: runnerFlags(append(cellFlags(),
			&cli.IntFlag{Name: "repeat", Value: 1, Validator: atLeastOne, Usage: "run the suite `N` times; a test that fails once has failed"},
			&cli.BoolFlag{Name: "until-failure", Usage: "end --repeat at the first run that does not pass"},
			&cli.UintFlag{Name: "retries", Usage: "run failed tests again up to `N` times; one that then passes is marked flaky"},
			&cli.BoolFlag{Name: "failed", Usage: "run only the tests that failed in the last run of this command"},
			shardFlag(),
			reporterFlag(reporters.Names()),
		)...),
		Action: a.interruptible(a.run),
	}
}

// runCall is one call of run.
type runCall struct {
	*app
	cmd      *cli.Command
	suite    *chosenSuite
	meta     history.Meta
	rerun    *failedTests // with --failed
	reporter *reporters.Set
	storeErr error
}

func (a *app) run(ctx context.Context, cmd *cli.Command) error {
	call, err := a.prepareRun(cmd)
	if err != nil {
		return err
	}
	var first *harness.Outcome
	call.reporter, err = reporters.Open(cmd.StringSlice("reporter"), reporters.Setting{
		Stdout: a.stdout, Stderr: a.stderr, Secrets: a.secrets, Recording: func() *capture.Recording { return first.Recording },
	})
	if err != nil {
		return err
	}
	defer call.reporter.Close()
	if first, err = call.once(ctx, 1); err != nil {
		return err
	}
	defer first.Close()
	report := first.Report
	runs, verdicts := 1, map[result.Verdict]int{report.Verdict(): 1}
	more := func() bool {
		return runs < cmd.Int("repeat") && (!cmd.Bool("until-failure") || report.Verdict() == result.VerdictPassed)
	}
	for ; more() && ctx.Err() == nil; runs++ {
		next, err := call.once(ctx, runs+1)
		if err != nil {
			return err
		}
		verdicts[next.Report.Verdict()]++
		report.Repeat(next.Report)
		next.Close()
	}
	if more() {
		report.Reasons = append(report.Reasons, fmt.Sprintf("only %d of the %d runs were made", runs, cmd.Int("repeat")))
	}
	if runs > 1 {
		a.say("%d of %d runs passed", verdicts[result.VerdictPassed], runs)
	}
	if err := errors.Join(call.reporter.Finish(report), call.storeErr); err != nil {
		return err
	}
	if isUnreadable(first) {
		return errors.New("the output is in no known format: `runparity formats` lists them, and --format names one")
	}
	return exitForVerdict(report.Verdict())
}

func (a *app) prepareRun(cmd *cli.Command) (*runCall, error) {
	if cmd.Bool("until-failure") && !cmd.IsSet("repeat") {
		return nil, errors.New("--until-failure needs --repeat N, the most runs to make")
	}
	suite, err := a.suiteOf(cmd)
	if err != nil {
		return nil, err
	}
	if suite.options.Cell, err = cellOf(cmd); err != nil {
		return nil, err
	}
	if err := checkStorage(cmd); err != nil {
		return nil, err
	}
	call := &runCall{app: a, cmd: cmd, suite: suite, meta: history.Meta{Group: history.NewGroup()}}
	if suite.options.Shard, err = shardOf(cmd); err != nil {
		return nil, err
	}
	if cmd.Bool("failed") {
		if cmd.IsSet("shard") {
			return nil, errors.New("--failed chooses the tests itself: leave out --shard")
		}
		if call.rerun, err = lastFailures(cmd, suite); err != nil {
			return nil, err
		}
		if !call.rerun.earlier.RanAll {
			a.say("run %d may have stopped at a failure, so the whole suite runs", call.rerun.run)
			call.rerun = nil
		} else {
			call.meta.Partial = true
		}
	}
	return call, err
}

// once runs the suite with its retries, and stores it.
func (c *runCall) once(ctx context.Context, number int) (*harness.Outcome, error) {
	options, retries, repeats := c.suite.options, int(c.cmd.Uint("retries")), c.cmd.Int("repeat")
	label := options.Cell.String()
	if repeats > 1 {
		label = fmt.Sprintf("%s, run %d of %d", label, number, repeats)
	}
	bar := c.board.Add(label)
	if !c.reporter.Streams() {
		bar.NameFailures()
	}
	// A later attempt can change any outcome, so reporters then hear only the last word.
	if retries == 0 && repeats == 1 {
		options.Observe = func(event result.Event) { _ = c.reporter.Event(event) }
	}
	options.Planned = silently
	if number == 1 {
		options = c.announced(options)
		show := options.Planned
		options.Planned = func(processes []plan.Process) {
			show(processes)
			c.reporter.Begin(c.suite.Runner().Name, shell.Join(c.suite.Typed()))
		}
	}
	outcome, err := c.attempts(ctx, c.shownOn(bar, options), retries)
	bar.Done()
	if err != nil {
		return nil, err
	}
	c.showNote(outcome)
	c.meta.Shard = storedShard(options, outcome.Listing)
	if !outcome.Report.Trusted() && ctx.Err() == nil {
		c.showLastWords(outcome.Recording)
	}
	if c.rerun != nil {
		c.rerun.carryOver(outcome.Report)
	}
	id, err := c.store(c.cmd, outcome, c.meta)
	if c.storeErr = cmp.Or(c.storeErr, err); id != 0 {
		c.say("stored as run %d: %s (%s)", id, outcome.Report.Verdict(), outcome.Report.Counts)
	}
	return outcome, nil
}

func (c *runCall) attempts(ctx context.Context, options harness.Options, retries int) (outcome *harness.Outcome, err error) {
	if c.rerun != nil {
		outcome, err = harness.RunTests(ctx, c.suite.Suite, options, c.rerun.earlier, c.rerun.tests)
	} else {
		outcome, err = harness.Run(ctx, c.suite.Suite, options)
	}
	if err != nil {
		return nil, err
	}
	if err := outcome.Retry(ctx, c.suite.Suite, options, retries); err != nil {
		c.say("the failed tests were not retried: %v", err)
	}
	return outcome, nil
}
