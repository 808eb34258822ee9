package flaky

import (
	"errors"
	"fmt"
	"slices"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/harness"
	"runparity/history"
	"runparity/parity/chance"
	"runparity/parity/compare"
	"runparity/parity/match"
	"runparity/parity/stored"
)

// Rank lists the stored tests that both passed and failed under the same conditions, or only the one named.
func Rank(session *harness.Session, filter history.Filter, only string, allowed *compare.AllowList) (*Result, error) {
	past, err := session.ReadHistory()
	if err != nil {
		return nil, err
	}
	defer past.Close()
	runs, err := past.List(filter)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(runs, func(run *history.Run) bool { return run.Counts.Total() > 0 }) {
		return nil, errors.New("no stored run has tests to rank: give a command, as in `runparity flaky -- pytest`")
	}
	flakes, err := past.Flaky(filter)
	if err != nil {
		return nil, err
	}
	if only != "" {
		name, err := past.FindTest(only)
		if err != nil {
			return nil, err
		}
		flakes = slices.DeleteFunc(flakes, func(flake history.Flake) bool { return flake.TestName != name })
	}
	names := make([]history.TestName, len(flakes))
	for i := range names {
		names[i] = flakes[i].TestName
	}
	timelines, err := stored.Recent(past, names, filter)
	if err != nil {
		return nil, err
	}
	quarantine := storedQuarantine{past, allowed, map[int64]*compare.FirstFailures{}}
	found := &Result{StoredRuns: len(runs)}
	for _, flake := range flakes {
		elsewhere := func(outcome history.Outcome) bool { return !slices.Contains(flake.Cells, outcome.Run.Cell) }
		timeline := slices.DeleteFunc(timelines[flake.TestName], elsewhere)
		finding := findingOf(session, flake, timeline)
		finding.Quarantined, err = quarantine.of(flake, timeline)
		if err != nil {
			return nil, err
		}
		found.Findings = append(found.Findings, finding)
	}
	if len(flakes) == 0 && !history.AnyAlike(runs) {
		found.Notes = append(found.Notes,
			"no two runs share their sources, command and cell, so only a pass on retry could have shown: "+
				"`runparity flaky -- CMD` repeats a suite, and logs need `history import --commit`")
	}
	return found, nil
}

// storedQuarantine reads the report of a run once for all flakes.
type storedQuarantine struct {
	past     *history.History
	allowed  *compare.AllowList
	failures map[int64]*compare.FirstFailures // by run
}

// of returns an entry if all of a flake's latest failures are covered: any of them may have been a crash.
func (q storedQuarantine) of(flake history.Flake, timeline history.Timeline) (entry *compare.Allowance, err error) {
	if len(q.allowed.Quarantines()) == 0 {
		return nil, nil
	}
	runs := []*history.Run{flake.LastFailure}
	for _, outcome := range timeline {
		if outcome.Failed() {
			runs = append(runs, outcome.Run)
		}
	}
	for _, run := range runs {
		if q.failures[run.ID] == nil {
			report, err := q.past.Report(run)
			if err != nil {
				return nil, err
			}
			q.failures[run.ID] = q.allowed.FirstFailures(report.Tests...)
		}
		entry = q.failures[run.ID].Quarantine(flake.TestName, flake.Cells...)
		if entry == nil {
			return nil, nil
		}
	}
	return entry, nil
}

func findingOf(session *harness.Session, flake history.Flake, timeline history.Timeline) *Finding {
	finding := &Finding{
		Test: &result.Test{Name: flake.Name}, Explanation: Explanation{Kind: Random},
		Tally: chance.Tally{Failures: flake.Failures, Runs: flake.Runs}, past: stored.Nights(flake.TestName, timeline),
	}
	if len(stored.PastOf(flake.TestName, timeline).Calendar().Moments) == 1 {
		finding.Strip = timeline.Statuses(stored.StripLength) // one mark would hide the flake's rhythm
	}
	if flake.Suite != "" {
		finding.Test.Suite = []string{flake.Suite}
	}
	messages := map[string]int{}
	for _, outcome := range timeline {
		if outcome.Message != "" {
			messages[match.Mask(outcome.Message)]++
		}
	}
	finding.Messages = byFrequency(messages)
	if len(finding.Messages) > 0 {
		finding.Failure = new(*finding.Test)
		finding.Failure.Detail = &result.Detail{Shape: result.Shape{Message: finding.Messages[0].Text}}
	}
	if flake.Retried > 0 {
		finding.Notes = append(finding.Notes, "it passed on a retry in "+terminal.Count(flake.Retried, "run"))
	}
	if last := flake.LastFailure; last != nil {
		finding.Cell = last.Cell
		finding.Notes = append(finding.Notes, "its last failure: "+session.HistoryCommand("show", fmt.Sprint(last.ID)))
		if !slices.Contains(last.Command, "{files}") {
			finding.Reproduce = stored.Investigation(session.Root, flake.TestName, last)
		} else if command := stored.Investigation(session.Root, flake.TestName, last, "--files", "GLOB"); command != "" {
			// The history has the files that ran, but not the patterns that chose them.
			finding.Notes = append(finding.Notes, "with your GLOB, this looks into it: "+command)
		}
	}
	return finding
}
