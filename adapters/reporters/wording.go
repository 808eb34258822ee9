package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/formats/carry"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

// What the reporters for people say alike. None of it is escaped yet.

var marks = [...]string{
	result.Passed: "✓", result.Failed: "✗", result.Skipped: "-", result.Pending: "~", result.Other: "?",
}

func ownName(test *result.Test) string {
	return cmp.Or(test.Name, strings.TrimSpace("unnamed test "+test.ID))
}

// TitleOf is the name under which a run's page has a test, for view.ResultAddress.
func TitleOf(test *result.Test) string {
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
		return test.Status.String() + ": " + firstLine(test.Shape().Message)
	}
}

// firstLine is what a list has room for of a message.
func firstLine(text string) string {
	return view.Excerpt(terminal.FirstLine(text), 1, 200)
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
	if cell := (capture.CellOf(capture.Mode(s.Mode), capture.TTY(s.TTY))).String(); cell != "" {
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
func (s *summary) notes() view.Blocks {
	unnamed := view.Plain.Line("Counted by the runner, but not named in its output: " + s.unnamed.String() + ".")
	replaced := view.Plain.Line("A rerun replaced " + terminal.Count(s.replaced, "earlier result") + ".")
	return view.Blocks{
		view.If(s.unnamed.Total() > 0, unnamed), view.If(s.replaced > 0 && len(s.Superseded) == 0, replaced),
	}
}

const (
	maxSupersededRuns     = 10
	maxSupersededFailures = 10 // of one run
)

// superseded tells of the replaced runs, those that did not pass first.
// Each has a title, and then a line for all that went wrong in it.
func (s *summary) superseded() [][]string {
	var red, green [][]string
	for _, old := range s.Superseded {
		var problems []string
		for _, test := range old.Failures() {
			message := firstLine(cmp.Or(test.Shape().Message, test.Shape().Trace))
			problems = append(problems, strings.TrimSuffix("failed: "+TitleOf(test)+": "+message, ": "))
		}
		for _, fatal := range carry.Errors(old) {
			problems = append(problems, "error: "+fatal.String())
		}
		for _, reason := range old.Reasons() {
			problems = append(problems, "not trusted: "+reason)
		}
		if left := len(problems) - maxSupersededFailures; left > 0 {
			problems = append(problems[:maxSupersededFailures], fmt.Sprintf("… and %d more; -r json has them all", left))
		}
		title := fmt.Sprintf("An earlier run was replaced, and is not counted: %s (%s)", old.Counts, old.Format)
		run := append([]string{title}, problems...)
		if old.Verdict() == result.VerdictPassed {
			green = append(green, run)
		} else {
			red = append(red, run)
		}
	}
	runs := slices.Concat(red, green)
	if left := len(runs) - maxSupersededRuns; left > 0 {
		more := fmt.Sprintf("… and %d more replaced runs; -r json has them all", left)
		runs = append(runs[:maxSupersededRuns], []string{more})
	}
	return runs
}

// supersededLines is for a format that has room only for plain lines.
func (s *summary) supersededLines() []string { return slices.Concat(s.superseded()...) }
