package tap

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"runparity/adapters/formats/carry"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

// Write prints a report as TAP 13 with one point a test. It uses no subtests, which prove does not count.
func Write(w io.Writer, report *result.Report, comments ...string) error {
	out := &writer{Writer: bufio.NewWriter(w)}
	fmt.Fprintln(out, "TAP version 13")
	for _, comment := range comments {
		fmt.Fprintf(out, "# | %s\n", writeLine(comment))
	}
	for _, test := range report.Tests {
		out.point(test)
	}
	for standIn := range carry.StandIns(report) {
		out.point(standIn)
	}
	out.end(report)
	return out.Flush()
}

type writer struct {
	*bufio.Writer
	points int
}

var writeEscapes = strings.NewReplacer(`\`, `\\`, "#", `\#`, "\u2028", " ", "\u2029", " ")

// writeLine is text that stays one line, with no directive in it. A brace at its end would open a buffered subtest.
func writeLine(text string) string {
	if text = strings.TrimSpace(writeEscapes.Replace(terminal.Line(text))); strings.HasSuffix(text, "{") {
		return text + "…"
	}
	return text
}

func (w *writer) point(test *result.Test) {
	w.points++
	if test.Status == result.Failed || test.Status == result.Pending {
		fmt.Fprint(w, "not ")
	}
	fmt.Fprintf(w, "ok %d", w.points)
	description := writeLine(test.FullName())
	if description != "" {
		fmt.Fprint(w, " - ", description)
	}
	reason, _, _ := strings.Cut(test.Shape().Message, "\n")
	switch test.Status {
	case result.Skipped:
		fmt.Fprint(w, strings.TrimRight(" # SKIP "+writeLine(reason), " "))
	case result.Pending:
		fmt.Fprint(w, strings.TrimRight(" # TODO "+writeLine(reason), " "))
	case result.Other:
		fmt.Fprint(w, " # SKIP the outcome is unknown")
	}
	fmt.Fprintln(w)
	// Readers differ on escapes, and trim what looks like a dash, a number or a time.
	plain := description == test.Name && !strings.ContainsAny(description, "-()") && test.Retries == 0 && !test.Flaky && test.Status != result.Other
	w.diagnostics(test, plain)
}

// writeScalar tags a long string. prove gives up on the whole stream at a quoted
// scalar past Perl's limit on repeats, and takes a tagged one for plain text.
func writeScalar(text string) string {
	const perlRepeats = 32766
	quoted := carry.Quote(text)
	if len(quoted) > perlRepeats {
		return "!!str " + quoted
	}
	return quoted
}

// diagnostics keeps to one quoted scalar a line, which both prove's YAML reader and real ones accept.
func (w *writer) diagnostics(test *result.Test, plain bool) {
	opened := false
	put := func(key, value string) {
		if !opened {
			fmt.Fprintln(w, "  ---")
		}
		opened = true
		fmt.Fprint(w, "  ", key, ": ", value, "\n")
	}
	shape := test.Shape()
	for _, field := range [...][2]string{
		{"description", shape.Description}, {"message", shape.Message}, {"stack", shape.Trace},
		{"expected", shape.Expected}, {"actual", shape.Actual}, {"file", test.File},
	} {
		if field[1] != "" {
			put(field[0], writeScalar(field[1]))
		}
	}
	if test.Line > 0 {
		put("line", fmt.Sprint(test.Line))
	}
	if test.Timed {
		put("duration_ms", fmt.Sprintf("%.3f", float64(test.Duration)/float64(time.Millisecond)))
	}
	if !plain {
		put(carry.Key, carry.Rider(test))
	}
	if opened {
		fmt.Fprintln(w, "  ...")
	}
}

// end makes every reader fail a run that is not green. TAP has no word for
// distrust, and some readers pass a stream with no plan, so the plan asks for a point that never comes.
func (w *writer) end(report *result.Report) {
	planned := w.points
	for _, reason := range report.Explain() {
		fmt.Fprintf(w, "# not trusted: %s\n", writeLine(reason))
		planned = w.points + 1
	}
	// After a bail-out that keeps its plan, prove says "All tests successful".
	if report.Counts.Failed == 0 && report.Verdict() != result.VerdictPassed {
		planned = w.points + 1
	}
	if planned > w.points {
		fmt.Fprintln(w, "# the plan is one too many, so that this run does not pass")
	}
	w.bailOut(report)
	fmt.Fprintf(w, "1..%d\n", planned)
}

// bailOut comes before the plan: tap-parser ignores one that follows a last plan.
func (w *writer) bailOut(report *result.Report) {
	var messages []string
	for _, err := range carry.Errors(report) {
		messages = append(messages, strings.TrimPrefix(err.String(), "Bail out! "))
		for row := range strings.Lines(err.Trace) {
			fmt.Fprintf(w, "# | %s\n", writeLine(strings.TrimSuffix(row, "\n")))
		}
	}
	if len(messages) > 0 {
		fmt.Fprintf(w, "Bail out! %s\n", writeLine(strings.Join(messages, "; ")))
	}
}
