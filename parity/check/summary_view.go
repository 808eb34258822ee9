package check

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

const maxSummaryFailures = 10

// writeSummary ends the console of a check.
func writeSummary(console io.Writer, report *result.Report, briefReasons map[string]string) {
	phaseLine := func(phase result.Phase) view.Block {
		if phase.Verdict == "" {
			return view.Faint.Line(fmt.Sprintf("%-10s %-10s no target", phase.Name, "skipped"))
		}
		details := fmt.Sprintf("%s %.1fs", strings.Repeat(" ", 10-len(phase.Verdict)), phase.Duration.Seconds())
		if phase.Confidence != "" {
			details += fmt.Sprintf("  %s (%s)", phase.Counts, phase.Confidence)
		}
		if phase.Reason != "" {
			details += "  " + cmp.Or(briefReasons[phase.Name], phase.Reason)
		}
		return view.Line{{Text: fmt.Sprintf("%-10s ", phase.Name)}, view.Toned(phase.Verdict), {Text: details}}
	}
	failureLine := func(test *result.Test) view.Block {
		return view.Line{{Text: "  "}, view.Bad.Of("failed"), {Text: " " + test.FullName()}}
	}
	failures := report.Failures()
	more := view.Plain.Line(fmt.Sprintf("  and %d more", len(failures)-maxSummaryFailures))
	summary := &view.Document{Blocks: view.Blocks{
		view.Line{}, view.Each(report.Phases, phaseLine), view.Each(failures, failureLine).OnScreen(maxSummaryFailures, more),
		view.Line{{Text: "check: ", Bold: true}, view.Toned(report.Verdict())},
	}}
	// No check fails because nobody reads its console.
	_ = view.Draw(terminal.PlainEscapes.Writer(console), summary, view.Screen, terminal.PaintFor(console))
}
