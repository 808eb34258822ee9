package reporters

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/terminal"
)

// What the reporters for people say alike. None of it is escaped yet.

var marks = [...]string{result.Passed: "✓", result.Failed: "✗", result.Skipped: "-", result.Pending: "~", result.Other: "?"}

func ownName(test *result.Test) string {
	return cmp.Or(test.Name, strings.TrimSpace("unnamed test "+test.ID))
}

func fullName(test *result.Test) string {
	if test.Name == "" {
		return test.FullName() + ownName(test)
	}
	return test.FullName()
}

func location(test *result.Test) string {
	if test.File == "" || test.Line <= 0 {
		return test.File
	}
	return fmt.Sprintf("%s:%d", test.File, test.Line)
}

// remark is what the status alone does not say: a reason for a skip, or retries.
func remark(test *result.Test) string {
	switch {
	case test.Flaky:
		return "flaky: passed on attempt " + fmt.Sprint(max(2, int(test.Retries)+1))
	case test.Status == result.Failed && test.Retries > 0:
		return fmt.Sprintf("failed %d times", int(test.Retries)+1)
	case test.Status == result.Passed || test.Status == result.Failed:
		return ""
	case test.Shape().Message == "":
		return test.Status.String()
	default:
		reason, _, _ := strings.Cut(strings.TrimSpace(test.Shape().Message), "\n")
		return test.Status.String() + ": " + excerpt(reason, 1, 200)
	}
}

// excerpt keeps both ends of a long text: some runners put the cause first, and some last.
func excerpt(text string, maxLines, maxLineBytes int) string {
	rows := strings.Split(text, "\n")
	if left := len(rows) - maxLines; left > 1 {
		gap := fmt.Sprintf("… %d more lines", left)
		rows = append(append(rows[:maxLines/2:maxLines/2], gap), rows[maxLines/2+left:]...)
	}
	for i, row := range rows {
		if len(row) > maxLineBytes {
			rows[i] = strings.ToValidUTF8(row[:maxLineBytes], "") + fmt.Sprintf("… %d more bytes", len(row)-maxLineBytes)
		}
	}
	return strings.Join(rows, "\n")
}

func elapsed(duration time.Duration) string {
	if duration < time.Second {
		return duration.Round(time.Millisecond).String()
	}
	return duration.Round(10 * time.Millisecond).String()
}

// totals is as in "8 passed, 1 failed, 1 error".
func (s *summary) totals() string {
	text := s.Counts.String()
	if len(s.flaky) > 0 {
		text += fmt.Sprintf(" (%d flaky)", len(s.flaky))
	}
	if len(s.fatals) > 0 {
		text += ", " + terminal.Count(len(s.fatals), "error")
	}
	return text
}

// provenance is as in "tcltest, parsed; single/pty; exit code 1; 1.2s".
func (s *summary) provenance() string {
	var parts []string
	if s.Format != "" {
		parts = append(parts, fmt.Sprintf("%s, %s", s.Format, s.Confidence))
	}
	if cell := (capture.Cell{Mode: capture.Mode(s.Mode), TTY: capture.TTY(s.TTY)}).String(); cell != "" {
		parts = append(parts, cell)
	}
	if s.ExitCode != nil {
		parts = append(parts, fmt.Sprintf("exit code %d", *s.ExitCode))
	}
	if s.Duration > 0 {
		parts = append(parts, elapsed(s.Duration))
	}
	return strings.Join(parts, "; ")
}

func (s *summary) heading() string { return strings.ToUpper(string(s.Verdict())) }

// notes are the facts that explain why the tests shown do not add up to the totals.
func (s *summary) notes() []string {
	var notes []string
	if s.unnamed.Total() > 0 {
		notes = append(notes, "Counted by the runner, but not named in its output: "+s.unnamed.String()+".")
	}
	if s.replaced > 0 {
		notes = append(notes, "A rerun replaced "+terminal.Count(s.replaced, "earlier result")+".")
	}
	return notes
}
