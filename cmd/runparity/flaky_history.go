package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/cmd/runparity/config"
	"runparity/harness"
	"runparity/history"
	"runparity/parity/compare"
	"runparity/parity/flaky"
)

// rankHistory lists the stored tests that both passed and failed under the same conditions.
func rankHistory(cmd *cli.Command) (*flaky.Result, error) {
	past, err := readHistory(cmd)
	if err != nil {
		return nil, err
	}
	defer past.Close()
	filter := history.Filter{Label: cmd.String("label"), Since: ago(cmd.String("since"))}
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
	if cmd.Args().Present() {
		name, err := past.FindTest(cmd.Args().First())
		if err != nil {
			return nil, err
		}
		flakes = slices.DeleteFunc(flakes, func(flake history.Flake) bool { return flake.TestName != name })
	}
	names := make([]history.TestName, min(len(flakes), maxRecords))
	for i := range names {
		names[i] = flakes[i].TestName
	}
	filter.Limit = recentOutcomes
	timelines, err := past.Timelines(names, filter)
	found := &flaky.Result{StoredRuns: len(runs)}
	for _, flake := range flakes {
		found.Findings = append(found.Findings, findingOf(cmd, flake, timelines[flake.TestName]))
	}
	if len(flakes) == 0 && !history.AnyAlike(runs) {
		found.Notes = append(found.Notes, "no two runs share their sources, command and cell, so only a pass on retry could have shown: `runparity flaky -- CMD` repeats a suite, and logs need `history import --commit`")
	}
	return found, err
}

func findingOf(cmd *cli.Command, flake history.Flake, timeline history.Timeline) *flaky.Finding {
	timeline = slices.DeleteFunc(timeline, func(outcome history.Outcome) bool { return !slices.Contains(flake.Cells, outcome.Run.Cell) })
	finding := &flaky.Finding{
		Test: &result.Test{Name: flake.Name}, Kind: flaky.Random, Strip: timeline.Statuses(stripLength),
		Tally: flaky.Tally{Failures: flake.Failures, Runs: flake.Runs},
	}
	if flake.Suite != "" {
		finding.Test.Suite = []string{flake.Suite}
	}
	messages := map[string]int{}
	for _, outcome := range timeline {
		if outcome.Status == result.Failed && outcome.Message != "" {
			messages[compare.Mask(outcome.Message)]++
		}
	}
	finding.Messages = flaky.ByFrequency(messages)
	if flake.Retried > 0 {
		finding.Notes = append(finding.Notes, "it passed on a retry in "+terminal.Count(flake.Retried, "run"))
	}
	if last := flake.LastFailure; last != nil {
		finding.Cell = last.Cell
		finding.Notes = append(finding.Notes, "its last failure: "+historyLine(cmd, "show", fmt.Sprint(last.ID)))
		if slices.Contains(last.Command, "{files}") {
			// The history has the files that ran, but not the patterns that chose them.
			finding.Notes = append(finding.Notes, "with your GLOB, this looks into it: "+investigation(finding.Test, last, "--files", "GLOB"))
		} else if len(last.Command) > 0 {
			finding.Reproduce = investigation(finding.Test, last)
		}
	}
	return finding
}

// investigation is the command that looks into a stored failure.
func investigation(test *result.Test, run *history.Run, flags ...string) string {
	words := append([]string{ownName(), "flaky"}, flags...)
	if run.Cell.Mode() != capture.AsTyped {
		words = append(words, "--mode", string(run.Cell.Mode()))
	}
	if run.Cell.TTY() == capture.PTY {
		words = append(words, "--tty", string(capture.PTY))
	}
	// A part of a name will do, and a dash would begin a flag.
	words = append(words, strings.TrimLeft(test.FullName(), "-"), "--")
	// The run may come from another machine, so its folder is taken from this project's root.
	here, _ := os.Getwd()
	return harness.Suite{Command: run.Command, Dir: filepath.Join(config.Root(here), filepath.FromSlash(run.Folder))}.TypedLine(here, words)
}
