package reporters

import (
	"strings"
	"time"

	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

const (
	maxListedTests  = 200 // a larger run lists only what did not simply pass
	maxListedOddity = 20
	maxFullFailures = 100 // the rest get a line each
	maxShownLines   = 60
	maxShownBytes   = 1000 // of a line
	slowTest        = 100 * time.Millisecond
)

// detailed lists the tests, then shows each failure in full.
func detailed(out *output) hooks {
	return hooks{summary: func(s *summary) error {
		if len(s.Tests) <= maxListedTests {
			listAll(out, s.Tests)
		} else {
			listOddities(out, s.Tests)
		}
		conclude(out, s)
		return nil
	}}
}

func listAll(out *output, tests []*result.Test) {
	tree := base{hooks: hooks{
		suiteStart: func(path []string) {
			out.line("%s%s", strings.Repeat("  ", len(path)-1), out.paint.Bold(terminal.Line(path[len(path)-1])))
		},
		test: func(test *result.Test) {
			out.line("%s%s", strings.Repeat("  ", len(test.Suite)), testLine(out.paint, test, ownName(test)))
		},
	}}
	for _, test := range tests {
		tree.show(test)
	}
	if len(tests) > 0 {
		out.line("")
	}
}

func listOddities(out *output, tests []*result.Test) {
	count := 0
	for _, test := range tests {
		if test.Status == result.Failed || test.Status == result.Passed && !test.Flaky {
			continue
		}
		if count++; count <= maxListedOddity {
			out.line("%s", testLine(out.paint, test, fullName(test)))
		}
	}
	if count > maxListedOddity {
		out.line("… and %d more that were skipped, pending or flaky", count-maxListedOddity)
	}
	if count > 0 {
		out.line("")
	}
}

func testLine(paint terminal.Paint, test *result.Test, name string) string {
	line := paint.Status(test.Status, marks[test.Status]) + " " + terminal.Line(name)
	if note := remark(test); note != "" {
		line += paint.Faint(" (" + terminal.Line(note) + ")")
	}
	if test.Duration >= slowTest {
		line += paint.Faint(" " + elapsed(test.Duration))
	}
	return line
}

// conclude prints the failures, the errors, the reasons for distrust and, last, the verdict.
func conclude(out *output, s *summary) {
	for i, test := range s.failures {
		if i < maxFullFailures {
			showFailure(out, test)
		} else {
			out.line("%s %s", out.paint.Bad("FAIL"), terminal.Line(fullName(test)))
		}
	}
	if len(s.failures) > maxFullFailures {
		out.line("\nThe first %d failures are shown in full; -r json has them all.\n", maxFullFailures)
	}
	for _, fatal := range s.fatals {
		out.line("%s %s", out.paint.Bad("ERROR"), out.paint.Bold(terminal.Line(fatal.String())))
		indent(out, account(result.Shape{Trace: fatal.Trace}))
		out.line("")
	}
	for _, run := range s.superseded() {
		out.line("%s", terminal.Line(run.title))
		for _, problem := range run.problems {
			out.line("    %s", terminal.Line(problem))
		}
	}
	for _, doubt := range s.doubts {
		out.line("%s %s", out.paint.Warn("Not trusted:"), terminal.Line(doubt))
	}
	for _, note := range s.notes() {
		out.line("%s", note)
	}
	status, _ := result.ParseStatus(string(s.Verdict()))
	line := out.paint.Status(status, out.paint.Bold(s.heading())) + "  " + s.totals()
	if source := s.provenance(); source != "" {
		line += out.paint.Faint("  (" + terminal.Line(source) + ")")
	}
	out.line("%s", line)
}

func showFailure(out *output, test *result.Test) {
	heading := out.paint.Bad("FAIL") + " " + out.paint.Bold(terminal.Line(fullName(test)))
	if aside := strings.TrimSpace(location(test) + "  " + remark(test)); aside != "" {
		heading += "  " + out.paint.Faint(terminal.Line(aside))
	}
	out.line("%s", heading)
	told := tell(test.Shape())
	indent(out, told.text)
	rows := told.rows(out.paint)
	for _, row := range rows[:min(len(rows), maxShownLines)] {
		out.line("    %s", row)
	}
	if len(rows) > maxShownLines {
		out.line("    … %d more lines", len(rows)-maxShownLines)
	}
	out.line("")
}

func indent(out *output, text string) {
	if text == "" {
		return
	}
	for row := range strings.SplitSeq(terminal.Block(excerpt(text, maxShownLines, maxShownBytes)), "\n") {
		out.line("%s", strings.TrimRight("    "+row, " "))
	}
}
