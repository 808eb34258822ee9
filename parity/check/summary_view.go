package check

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

const maxSummaryFailures = 10

func writeSummary(w io.Writer, report *result.Report, briefReasons map[string]string) {
	paint := terminal.PaintFor(w)
	w = terminal.PlainEscapes.Writer(w)
	fmt.Fprintln(w)
	for _, phase := range report.Phases {
		if phase.Verdict == "" {
			fmt.Fprintln(w, paint.Faint(fmt.Sprintf("%-10s %-10s no target", phase.Name, "skipped")))
			continue
		}
		details := []string{fmt.Sprintf("%.1fs", phase.Duration.Seconds())}
		if phase.Confidence != "" {
			details = append(details, fmt.Sprintf("%s (%s)", phase.Counts, phase.Confidence))
		}
		if phase.Reason != "" {
			details = append(details, terminal.Line(cmp.Or(briefReasons[phase.Name], phase.Reason)))
		}
		fmt.Fprintf(w, "%-10s %s%s %s\n", phase.Name, paint.Verdict(phase.Verdict), strings.Repeat(" ", 10-len(phase.Verdict)), strings.Join(details, "  "))
	}
	failures := report.Failures()
	for _, test := range failures[:min(len(failures), maxSummaryFailures)] {
		fmt.Fprintln(w, "  "+paint.Bad("failed")+" "+terminal.Line(test.FullName()))
	}
	if more := len(failures) - maxSummaryFailures; more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
	fmt.Fprintln(w, paint.Bold("check: ")+paint.Verdict(report.Verdict()))
}
