package main

import (
	"cmp"
	"errors"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/sys/shell"
	"runparity/history"
	"runparity/parity/matrix"
)

// storedRuns returns the cells of an earlier matrix.
func (c *matrixCall) storedRuns(reference string) ([]*history.Run, error) {
	past, err := readHistory(c.cmd)
	if err != nil {
		return nil, err
	}
	defer past.Close()
	var tonight []int64
	for _, cell := range c.grid.Cells {
		if cell.Run != 0 {
			tonight = append(tonight, cell.Run)
		}
	}
	return past.Baseline(reference, tonight...)
}

// chooseBaseline returns the runs of --baseline. It fails, before anything is run, if none could serve.
func (c *matrixCall) chooseBaseline() ([]*history.Run, error) {
	reference := c.cmd.String("baseline")
	if reference == "" {
		return nil, nil
	}
	earlier, err := c.storedRuns(reference)
	// A nightly job names its own label from the first night on, and must get its baseline stored.
	if errors.Is(err, history.ErrNoRun) && slices.Contains([]string{c.cmd.String("label"), c.cmd.String("from")}, reference) {
		c.grid.Awaited = reference
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// Only the first run shows whether the command has modes, so cells without one may yet fit.
	asTyped := slices.ContainsFunc(earlier, func(run *history.Run) bool { return run.Cell.Mode() == capture.AsTyped })
	if _, err := c.pairWith(earlier); err != nil && (c.modesAsked || c.cmd.IsSet("from") || !asTyped) {
		return nil, err
	}
	return earlier, nil
}

// pairWith finds each cell's run in the baseline.
func (c *matrixCall) pairWith(earlier []*history.Run) (map[*matrix.Cell]*history.Run, error) {
	reference := c.cmd.String("baseline")
	chosen := map[*matrix.Cell]*history.Run{}
	for _, cell := range c.grid.Cells {
		command := shell.Join(c.plans[cell].suite.Typed())
		for _, run := range earlier {
			// Suites can share a label, so the same command wins; a variant's command may have changed.
			better := chosen[cell] == nil || shell.Join(run.Command) == command && shell.Join(chosen[cell].Command) != command
			if run.Cell == cell.Cell && run.Shard.Part() == storedShard(c.plans[cell].options, "").Part() && better {
				chosen[cell] = run
			}
		}
		if chosen[cell] != nil && chosen[cell].ID == cell.Run {
			return nil, errors.New("--from and --baseline name the same runs, which would prove nothing")
		}
	}
	if len(chosen) == 0 && c.cmd.IsSet("shard") {
		return nil, errors.New("the baseline " + reference + " has no run of this shard: import the shards, then use --from with --baseline")
	} else if len(chosen) == 0 {
		return nil, errors.New("the baseline " + reference + " has none of these cells: run the same matrix once with --label")
	}
	return chosen, nil
}

// consultHistory compares with the baseline, and looks up the past of each test that differs.
func (c *matrixCall) consultHistory(baseline []*history.Run) error {
	if len(baseline) > 0 {
		if err := c.compareWith(baseline); err != nil {
			return err
		}
	}
	// The results do not wait for what only adds to them.
	err := c.addRecords()
	if errors.Is(err, history.ErrLocked) {
		c.grid.Notes = append(c.grid.Notes, "the history is locked, so known flakes are not marked")
		return nil
	}
	return err
}

func (c *matrixCall) compareWith(runs []*history.Run) error {
	baseline, err := c.pairWith(runs)
	if err != nil {
		return err
	}
	past, err := readHistory(c.cmd)
	if err != nil {
		return err
	}
	defer past.Close()
	for _, cell := range c.grid.Cells {
		if run := baseline[cell]; run == nil {
			c.grid.Notes = append(c.grid.Notes, "the baseline has no cell "+cell.String())
		} else if cell.Report != nil {
			earlier, err := past.Report(run)
			if err != nil {
				return err
			}
			c.grid.AddBaseline(cell, run.ID, earlier)
		}
	}
	return nil
}

func (c *matrixCall) addRecords() error {
	var differing []*result.Test
	for _, change := range c.grid.Changes {
		differing = append(differing, change.Test)
	}
	if c.grid.Baseline != nil {
		c.grid.Baseline.Before = c.cmd.String("baseline")
		for _, change := range c.grid.Baseline.Changes {
			differing = append(differing, cmp.Or(change.After, change.Before))
		}
	}
	past, err := readHistoryWith(c.cmd, history.Briefly)
	if err != nil {
		return err
	}
	defer past.Close()
	c.grid.Records, err = recordsOf(past, differing)
	return err
}

const (
	recentOutcomes = 200
	maxRecords     = 200
)

func recordsOf(past *history.History, tests []*result.Test) (map[string]matrix.Record, error) {
	named := map[history.TestName]*result.Test{}
	var names []history.TestName
	for _, test := range tests {
		if test != nil && named[history.NameOf(test)] == nil && len(names) < maxRecords {
			named[history.NameOf(test)], names = test, append(names, history.NameOf(test))
		}
	}
	timelines, err := past.Timelines(names, history.Filter{Limit: recentOutcomes})
	records := map[string]matrix.Record{}
	for name, timeline := range timelines {
		record := matrix.Record{Flaky: timeline.IsFlaky(), Runs: len(timeline), Failures: timeline.Failures(), Strips: map[string][]result.Status{}}
		for _, inCell := range timeline.ByCell() {
			record.Strips[inCell[0].Run.Cell.String()] = inCell.Statuses(stripLength)
		}
		records[named[name].Key()] = record
	}
	return records, err
}
