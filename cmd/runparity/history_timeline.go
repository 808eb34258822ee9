package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

const (
	outcomesShown = 10 // for each cell, unless --limit is given
	stripLength   = 60
)

func (a *app) historyTestCommand() *cli.Command {
	return &cli.Command{
		Name: "test", Usage: "show one test's outcomes over time, by cell", ArgsUsage: "NAME",
		Description: `NAME is the test's name, with its suites where that is needed, or a part that fits no other.

Examples:
   runparity history test price-1.2
   runparity history test 'cart > adds an item' --label nightly --since 30d`,
		Flags:  append(filterFlags(), timelineViews.flag()),
		Action: a.showTimeline,
	}
}

type testTimeline struct {
	Name  string         `json:"name"`
	Suite string         `json:"suite,omitempty"`
	Flaky bool           `json:"flaky"`
	Cells []cellTimeline `json:"cells"`
	shown int
}

type cellTimeline struct {
	Name     string `json:"name"`
	Runs     int    `json:"runs"`
	Failures int    `json:"failures"`
	// The start of the latest series of failures, and the pass before it.
	FirstFailure *timelineEntry  `json:"firstFailure"`
	PassBefore   *timelineEntry  `json:"passBefore"`
	Outcomes     []timelineEntry `json:"outcomes"`
}

type timelineEntry struct {
	Run           int64         `json:"run"`
	Status        result.Status `json:"status"`
	PassedOnRetry bool          `json:"passedOnRetry,omitzero"`
	DurationMS    *float64      `json:"durationMs,omitzero"`
	Message       string        `json:"message,omitempty"`
	Started       time.Time     `json:"started"`
	Commit        string        `json:"commit,omitempty"`
	Dirty         bool          `json:"dirty,omitzero"`
	Label         string        `json:"label,omitempty"`
	Raw           string        `json:"raw"` // the command that prints its capture
}

var timelineViews = views[testTimeline]{{"detailed", writeTimeline}, {"json", writeJSON[testTimeline]}}

func (a *app) showTimeline(_ context.Context, cmd *cli.Command) error {
	operands := a.operands(cmd)
	if len(operands) != 1 || operands[0] == "" {
		return errors.New("history test takes one name: quote it if it has spaces")
	}
	past, err := readHistory(cmd)
	if err != nil {
		return err
	}
	defer past.Close()
	name, err := past.FindTest(operands[0])
	if err != nil {
		return err
	}
	filter := filterOf(cmd)
	filter.Limit = 0 // a failure may have begun before what is shown
	timeline, err := past.Timeline(name, filter)
	if err != nil {
		return err
	} else if len(timeline) == 0 {
		return fmt.Errorf("none of the chosen runs names the test %q: leave out a filter", name)
	}
	view := testTimeline{Name: name.Name, Suite: name.Suite, Flaky: timeline.IsFlaky(), shown: cmp.Or(cmd.Int("limit"), outcomesShown)}
	typed := name.String()
	if terminal.Line(typed) != typed {
		typed = operands[0] // a control character would not survive being shown and copied
	}
	raw := func(run int64) string { return historyLine(cmd, "raw", fmt.Sprint(run), "--test", typed) }
	for _, inCell := range timeline.ByCell() {
		view.Cells = append(view.Cells, cellTimelineOf(inCell, cmd.Int("limit"), raw))
	}
	return timelineViews.show(a, cmd, view)
}

func cellTimelineOf(timeline history.Timeline, limit int, raw func(run int64) string) cellTimeline {
	first, before := timeline.LatestFailures()
	cell := cellTimeline{
		Name: timeline[0].Run.Cell.String(), Runs: len(timeline), Failures: timeline.Failures(),
		FirstFailure: entryOf(first, raw), PassBefore: entryOf(before, raw),
	}
	for _, outcome := range timeline.Newest(limit) {
		cell.Outcomes = append(cell.Outcomes, *entryOf(&outcome, raw))
	}
	return cell
}

func entryOf(outcome *history.Outcome, raw func(run int64) string) *timelineEntry {
	if outcome == nil {
		return nil
	}
	run := outcome.Run
	entry := &timelineEntry{
		Run: run.ID, Status: outcome.Status, PassedOnRetry: outcome.PassedOnRetry, Message: outcome.Message,
		Started: run.Started.UTC(), Commit: run.Commit, Dirty: run.Dirty, Label: run.Label,
		Raw: raw(run.ID),
	}
	if outcome.Duration != nil {
		entry.DurationMS = new(float64(outcome.Duration.Microseconds()) / 1000)
	}
	return entry
}

func writeTimeline(out io.Writer, timeline testTimeline, paint terminal.Paint) error {
	fmt.Fprintln(out, paint.Bold(terminal.Line(history.TestName{Suite: timeline.Suite, Name: timeline.Name}.String())))
	if timeline.Flaky {
		fmt.Fprintln(out, paint.Warn("flaky: it both passed and failed on the same sources in the same cell"))
	}
	for _, cell := range timeline.Cells {
		fmt.Fprintf(out, "\n%s  %s  failed in %d of %s\n",
			paint.Bold(terminal.Line(cmp.Or(cell.Name, "imported"))), strip(cell.Outcomes, paint), cell.Failures, terminal.Count(cell.Runs, "run"))
		if cell.FirstFailure != nil {
			fmt.Fprintln(out, "  "+cell.onset())
		}
		var rows [][]string
		for _, entry := range slices.Backward(cell.Outcomes[max(0, len(cell.Outcomes)-timeline.shown):]) {
			rows = append(rows, entry.row(paint))
		}
		fmt.Fprintln(out, "  "+strings.Join(terminal.Columns(rows), "\n  "))
		fmt.Fprintln(out, paint.Faint("  $ "+terminal.Line(cmp.Or(cell.FirstFailure, &cell.Outcomes[len(cell.Outcomes)-1]).Raw)))
	}
	return nil
}

// strip is a mark for each recent outcome, oldest first.
func strip(entries []timelineEntry, paint terminal.Paint) string {
	var marks strings.Builder
	for _, entry := range entries[max(0, len(entries)-stripLength):] {
		switch {
		case entry.PassedOnRetry:
			marks.WriteString(paint.Warn("r"))
		case entry.Status == result.Passed:
			marks.WriteString(paint.Good("."))
		case entry.Status == result.Failed:
			marks.WriteString(paint.Bad("F"))
		default:
			marks.WriteString(paint.Faint("-"))
		}
	}
	return marks.String()
}

func (c cellTimeline) onset() string {
	if c.PassBefore == nil {
		return "first failed in " + c.FirstFailure.origin() + ", with no pass stored before it"
	}
	return "began to fail in " + c.FirstFailure.origin() + ", after a pass in " + c.PassBefore.origin()
}

func (e timelineEntry) origin() string {
	if e.Commit == "" {
		return fmt.Sprintf("run %d", e.Run)
	}
	return fmt.Sprintf("run %d at commit %s", e.Run, shortCommit(e.Commit, e.Dirty))
}

func (e timelineEntry) row(paint terminal.Paint) []string {
	status, took := paint.Status(e.Status, e.Status.String()), ""
	if e.PassedOnRetry {
		status = paint.Warn(e.Status.String() + " on retry")
	}
	if e.DurationMS != nil {
		took = fmt.Sprintf("%.1f ms", *e.DurationMS)
	}
	return []string{
		fmt.Sprint("run ", e.Run), localTime(e.Started), status, took,
		shortCommit(e.Commit, e.Dirty), terminal.Line(e.Label), terminal.Line(e.Message),
	}
}
