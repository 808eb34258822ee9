package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"runparity/adapters/result"
	"runparity/adapters/terminal"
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
	filter := history.Filter{Label: cmd.String("label")}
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
	filter.Limit = stripLength
	timelines, err := past.Timelines(names, filter)
	found := &flaky.Result{StoredRuns: len(runs)}
	for _, flake := range flakes {
		found.Findings = append(found.Findings, findingOf(flake, timelines[flake.TestName]))
	}
	if len(flakes) == 0 && !anyRepeated(runs) {
		found.Notes = append(found.Notes, "no two runs share their sources, command and cell, so only a pass on retry could have shown: `runparity flaky -- CMD` repeats a suite")
	}
	return found, err
}

func anyRepeated(runs []*history.Run) bool {
	seen := map[string]bool{}
	return slices.ContainsFunc(runs, func(run *history.Run) bool {
		key := fmt.Sprint(run.Sources, run.Command, run.Cell)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func findingOf(flake history.Flake, timeline history.Timeline) *flaky.Finding {
	finding := &flaky.Finding{
		Test: &result.Test{Name: flake.Name}, Kind: flaky.Random, Strip: stripOf(timeline),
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
		finding.Notes = append(finding.Notes, fmt.Sprintf("its last failure: runparity history show %d", last.ID))
		if len(last.Command) > 0 && !slices.Contains(last.Command, "{files}") {
			words := []string{ownName(), "flaky", "--tty", string(last.Cell.TTY)}
			if last.Cell.Mode != "" {
				words = append(words, "--mode", string(last.Cell.Mode))
			}
			// The run may come from another machine, so its folder is taken from this project's root.
			here, _ := os.Getwd()
			suite := harness.Suite{Command: last.Command, Dir: filepath.Join(config.Root(here), filepath.FromSlash(last.Folder))}
			finding.Reproduce = suite.TypedLine(here, append(words, finding.Test.FullName(), "--"))
		}
	}
	return finding
}
