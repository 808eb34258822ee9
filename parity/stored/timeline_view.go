package stored

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
	"runparity/history"
)

// WriteTimeline prints each cell.
func WriteTimeline(out io.Writer, timeline *Timeline, paint terminal.Paint) error {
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
	for _, entry := range entries[max(0, len(entries)-StripLength):] {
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
