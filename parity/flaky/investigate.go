package flaky

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/harness"
	"runparity/harness/runners/plan"
)

// investigation is a job's way through the survey and its suspects.
type investigation struct {
	*job
	planned   []Trial // the runs of the survey that are still to make
	total     int     // how many those were at first, which is what progress counts to
	stage     string  // what progress calls one of them
	skipped   []Trial // for want of time
	extended  bool    // by furtherTrials
	diagnosed map[*record]*diagnosis
	searches  int
}

// investigate surveys the suite, and finds the kind of each failure.
func (j *job) investigate(ctx context.Context) (*Result, error) {
	j.seen, j.refused = newObservations(), map[refusable]*plan.Refusal{}
	j.clock.began, j.clock.budget = j.clock.now(), j.Budget
	budgeted, cancel := j.clock.until(ctx, 1)
	defer cancel()
	// One run tells a wrong command or name before the rest are spent.
	if err := j.firstRun(budgeted); err != nil {
		return nil, err
	}
	in := &investigation{job: j, stage: "planned run", diagnosed: map[*record]*diagnosis{}}
	var outline string
	in.planned, outline = j.planSurvey()
	in.total = len(in.planned)
	j.announce(in.planned, outline)
	if err := in.work(budgeted); err != nil && !errors.Is(err, harness.ErrOutOfTime) {
		return nil, err
	}
	return in.conclude(budgeted)
}

// work surveys until the plan is done or its share of the budget spent, and then takes each suspect as it appears.
func (in *investigation) work(ctx context.Context) error {
	searching, cancel := in.clock.until(ctx, searchShare)
	defer cancel()
	for {
		var suspect *record
		if len(in.planned) == 0 || in.Only != "" || in.clock.past(surveyShare) {
			suspect = in.nextSuspect()
		}
		var err error
		switch {
		case suspect != nil:
			err = in.explain(ctx, searching, suspect)
		case len(in.planned) > 0:
			err = in.surveyNext(searching)
		case !in.extended && in.skipped == nil:
			in.extended, in.planned = true, in.furtherTrials()
			in.total, in.stage = len(in.planned), "further run"
		default:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// nextSuspect puts one with a new message before one that may well share a cause.
func (in *investigation) nextSuspect() (next *record) {
	if in.searches >= in.Limit && in.Only == "" {
		return nil
	}
	met := map[string]bool{}
	for one := range in.diagnosed {
		met[message(in.seen.survey.failuresOf(one)[0])] = true
	}
	for _, one := range in.undiagnosed() {
		if !met[message(in.seen.survey.failuresOf(one)[0])] {
			return one
		}
		next = cmp.Or(next, one)
	}
	return next
}

func (in *investigation) undiagnosed() []*record {
	watched, _ := in.watched()
	return slices.DeleteFunc(slices.Clone(watched), func(one *record) bool {
		d := in.diagnosed[one]
		return !one.suspect || d != nil && !d.isOutdated()
	})
}

// explain diagnoses a suspect, and those that share its cause.
func (in *investigation) explain(ctx, searching context.Context, suspect *record) error {
	in.searches++
	d := in.diagnosis(suspect)
	others := except(in.undiagnosed(), []*record{suspect})
	group := d.diagnose(searching, others)
	if d.err != nil && !errors.Is(d.err, harness.ErrOutOfTime) {
		return d.err
	}
	for _, one := range group {
		in.diagnosed[one.suspect], one.excused = one, one.excuse(searching)
		if one.excused == "" {
			in.pin(ctx, one)
		}
	}
	if in.Only != "" && len(in.undiagnosed()) == 0 && d.answers() {
		// The question is answered, but for repeats that were asked for.
		needless := func(trial Trial) bool { return !in.RepeatAll || !trial.equal(Trial{Cell: in.Cell}) }
		in.planned, in.extended = slices.DeleteFunc(in.planned, needless), true
	}
	return context.Cause(searching)
}

// answers reports whether a diagnosis leaves the survey nothing to add. A test that fails by
// chance in the suite and never alone may yet show its cause in another order.
func (d *diagnosis) answers() bool {
	return !d.suspect.isError && d.excused == "" && (d.with != nil || d.finding.Alone.Mixed())
}

// surveyNext makes the next run of the plan, less what the runner refuses of it.
func (in *investigation) surveyNext(ctx context.Context) error {
	asked := in.planned[0]
	trial := Trial{in.possible(asked.Cell), asked.Tests}
	lost := func(axis capture.Axis) bool { return trial.Cell[axis] != asked.Cell[axis] }
	scouts, reverses := asked.Cell == in.moved(asked.Cell), asked.Cell.Order() == capture.Reversed
	pointless := scouts && lost(capture.ModeAxis) || reverses && lost(capture.OrderAxis)
	if pointless {
		in.planned = in.planned[1:]
		return nil
	}
	in.working(fmt.Sprintf("%s %d of %d: %s", in.stage, in.total-len(in.planned)+1, in.total, trial.Cell))
	_, err := in.survey(ctx, trial)
	switch {
	case plan.IsRefusal(err) && in.possible(asked.Cell) != trial.Cell:
		return nil
	case errors.Is(err, harness.ErrOutOfTime) && ctx.Err() == nil:
		in.skipped = append(in.skipped, asked) // a shorter one may still fit
	case errors.As(err, new(*harness.PlanError)) && !in.isPlain(trial):
		in.note("some runs could not be made: " + err.Error())
	case err != nil:
		return err
	}
	in.planned = in.planned[1:]
	return nil
}

func (j *job) survey(ctx context.Context, trial Trial) (*result.Report, error) {
	r, report, err := j.run(ctx, trial)
	if err != nil {
		return nil, err
	} else if report.HasDoubt(result.Cached) {
		return nil, nothingRan(report)
	}
	j.seen.keep(r)
	return report, nil
}

func nothingRan(report *result.Report) error {
	why := report.Explain()
	if len(report.Errors) > 0 {
		why = []string{report.Errors[0].String()}
	}
	return errors.New("no test ran, so there is nothing to repeat: " + strings.Join(why, "; "))
}

func (j *job) firstRun(ctx context.Context) error {
	j.working("first run")
	report, err := j.survey(ctx, Trial{Cell: j.Cell})
	if errors.Is(err, harness.ErrOutOfTime) {
		return fmt.Errorf("the first run did not end within --budget %v, so nothing is known: raise it, or give 0",
			j.Budget)
	} else if err != nil {
		return err
	}
	brokeOff := len(report.Errors) > 0 && !report.Trusted() // which may be the flake itself
	if report.Counts.Passed+report.Counts.Failed == 0 && !brokeOff {
		return nothingRan(report)
	}
	if report.Trusted() && !j.seen.survey[0].quiet {
		if _, err := j.watched(); err != nil {
			return err
		}
	}
	if len(j.Suite.Globs) > 0 && slices.ContainsFunc(j.seen.survey[0].order, inFile("")) {
		return j.learnFiles(ctx)
	}
	return nil
}

// learnFiles gives each file a process, for output that does not say which file a test is in.
func (j *job) learnFiles(ctx context.Context) error {
	multi := j.Cell.With(capture.ModeAxis, string(capture.Multi))
	r, _, err := j.run(ctx, Trial{Cell: j.serial(multi)})
	if errors.Is(err, harness.ErrOutOfTime) {
		return nil
	} else if err == nil && j.allows(multi) {
		j.seen.keep(r)
	}
	return err
}

// watched returns the tests that Only names exactly, else those whose name holds it; without Only, all.
func (j *job) watched() ([]*record, error) {
	if j.Only == "" {
		return j.seen.records, nil
	}
	for _, matches := range []func(string, string) bool{func(a, b string) bool { return a == b }, strings.Contains} {
		var named []*record
		for _, r := range j.seen.records {
			if t := r.test; matches(t.Name, j.Only) || matches(t.FullName(), j.Only) || matches(t.RunnerID(), j.Only) {
				named = append(named, r)
			}
		}
		if named == nil {
			continue
		}
		// A parent fails through its subtests, and an error can keep it from running.
		return slices.DeleteFunc(slices.Clone(j.seen.records), func(r *record) bool {
			return !r.isError && !slices.ContainsFunc(named, func(n *record) bool {
				return n == r || related(n.test, r.test) && len(r.test.Key()) > len(n.test.Key())
			})
		}), nil
	}
	return nil, fmt.Errorf("no test named %q ran: `runparity run -r tap` lists the names", j.Only)
}
