package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/adapters/view/terminal"
)

const (
	maxListedTests  = 200 // a terminal lists only the oddities of a larger run
	maxListedOddity = 20
	maxFullFailures = 100 // the rest get a line each
	slowTest        = 100 * time.Millisecond
)

// drawn shows a run's document.
func drawn(out *output) hooks {
	return hooks{summary: func(s *summary) error {
		if out.medium == view.HTML {
			s.quote(out)
		}
		return out.draw(s.document(view.Later(s.list)))
	}}
}

const dotsPerLine = 72

var dots = [...]string{
	result.Passed: ".", result.Failed: "F", result.Skipped: "s", result.Pending: "p", result.Other: "?",
}

// compact prints a character for each test, then the failures.
func compact(out *output) hooks {
	count := 0
	return hooks{
		test: func(test *result.Test) {
			fmt.Fprint(out, view.ToneOf(test.Status).Paint(out.paint, dots[test.Status]))
			count++
			if count%dotsPerLine == 0 {
				out.line(" %d", count)
			}
		},
		summary: func(s *summary) error {
			if count%dotsPerLine != 0 {
				out.line("")
			}
			if count > 0 {
				out.line("")
			}
			return out.draw(s.document(nil))
		},
	}
}

// document is a run for people. The list of tests is what a terminal shows before the failures.
func (s *summary) document(tests view.Block) *view.Document {
	unshown := s.failures[min(len(s.failures), maxFullFailures):]
	failures := view.Each(s.failures, s.failure).OnScreen(maxFullFailures,
		view.Each(unshown, func(test *result.Test) view.Block {
			return view.Line{view.Bad.Of("FAIL"), {Text: " " + TitleOf(test)}}
		}),
		view.Line{},
		view.Plain.Line(fmt.Sprintf("The first %d failures are shown in full; -r json has them all.", maxFullFailures)),
		view.Line{})
	return &view.Document{
		Layout: view.Failures,
		Verdict: view.Verdict{
			Tone: view.ToneOf(s.Verdict()), Text: s.heading(), Totals: s.totals(), Source: s.provenance(),
		},
		Summary: s.trouble(),
		Blocks: view.Blocks{
			view.Only{In: view.Terminal, Show: view.Blocks{tests, failures}},
			view.Only{In: view.Markdown, Show: view.Blocks{failures.Under("Failures"), view.Later(s.oddTables)}},
			view.Only{In: view.HTML, Show: view.Later(s.page)},
		},
	}
}

// trouble is all that bears on the verdict, apart from the tests.
func (s *summary) trouble() view.Blocks {
	blocks := view.Blocks{s.phaseTable(), view.Each(s.fatals, func(fatal result.RunError) view.Block {
		return s.fold("error", "ERROR", fatal.String(), result.Shape{Trace: fatal.Trace}, fatal.Span, nil)
	})}
	for _, run := range s.superseded() {
		blocks = append(blocks, view.Plain.Line(run[0]))
		for _, problem := range run[1:] {
			blocks = append(blocks, view.Plain.Line("    "+problem))
		}
	}
	blocks = append(blocks, view.Each(s.AllDoubts(), func(doubt result.Doubt) view.Block {
		return view.Line{view.Warn.Of("Not trusted:"), {Text: " "}, {Text: doubt.String(), Link: view.LogAddress(doubt.Span)}}
	}), s.notes())
	return append(blocks, s.outputs())
}

// failure is the fold of a test that failed or, on a page, that passed on a retry.
func (s *summary) failure(test *result.Test) view.Block {
	first := test.FirstFailure()
	fold := s.fold("failed", "FAIL", TitleOf(test), first.Shape(), first.Span, view.Each(test.Attempts(), attemptFold))
	fold.Aside = strings.TrimSpace(location(test) + "  " + remark(test))
	fold.Links = append(fold.Links, view.Link("History of this test", testAddress(test)))
	if test.Flaky {
		fold.Tone, fold.Badge = view.Warn, "flaky"
	}
	return fold
}

func (s *summary) fold(badge, mark, title string, shape result.Shape, span result.Span, attempts view.Block) view.Fold {
	return view.Fold{
		Tone: view.Bad, Badge: badge, Mark: view.Bad.Line(mark), Title: title, Open: true, Links: view.Line{logLink(span)},
		Body: func() view.Blocks {
			return append(shapeBlocks(shape), view.Only{In: view.HTML, Show: view.Blocks{attempts, s.logFold(span)}})
		},
	}
}

func shapeBlocks(shape result.Shape) view.Blocks {
	told := tell(shape)
	// Side by side, it says more than the runner's own.
	unlessRepeated := view.Later(func() view.Blocks { return view.Blocks{view.If(!told.textHasDiff(), told.Diff)} })
	return view.Blocks{view.Code{Text: told.text}, view.Only{In: view.HTML, Show: told.Diff, Else: unlessRepeated}}
}

// list shows the tests in their suites or, of a large run, only the oddities.
func (s *summary) list() (lines view.Blocks) {
	if len(s.Tests) > maxListedTests {
		oddities := s.oddities
		more := fmt.Sprintf("… and %d more that were skipped, pending or flaky", len(oddities)-maxListedOddity)
		list := view.Each(oddities, func(test *result.Test) view.Block { return testLine(0, test, TitleOf(test)) })
		return view.Blocks{list.OnScreen(maxListedOddity, view.Plain.Line(more)), view.If(len(oddities) > 0, view.Line{})}
	}
	tree := base{hooks: hooks{
		suiteStart: func(path []string) {
			depth := len(path) - 1
			lines = append(lines, view.Line{{Text: strings.Repeat("  ", depth)}, {Text: path[depth], Bold: true}})
		},
		test: func(test *result.Test) { lines = append(lines, testLine(len(test.Suite), test, ownName(test))) },
	}}
	for _, test := range s.Tests {
		tree.show(test)
	}
	return append(lines, view.If(len(lines) > 0, view.Line{}))
}

func testLine(depth int, test *result.Test, name string) view.Line {
	mark := view.ToneOf(test.Status).Of(marks[test.Status])
	line := view.Line{{Text: strings.Repeat("  ", depth)}, mark, {Text: " " + name}}
	if note := remark(test); note != "" {
		line = append(line, view.Faint.Of(" ("+note+")"))
	}
	if test.Duration >= slowTest {
		line = append(line, view.Faint.Of(" "+elapsed(test.Duration)))
	}
	if failure := firstFailure(test); failure != "" {
		line = append(line, view.Faint.Of("  "+failure))
	}
	return line
}

// firstFailure tells why a test that passed on a retry did not at once, if that is known.
func firstFailure(test *result.Test) string {
	if text := cmp.Or(test.Failure().Message, test.Failure().Trace); test.Flaky && text != "" {
		return "first failure: " + firstLine(text)
	}
	return ""
}

// oddTables are all the tests that Markdown lists, since it goes into a pull request.
func (s *summary) oddTables() view.Blocks {
	return view.Blocks{testTable("Flaky", s.flaky), testTable("Skipped or pending", s.notRun())}
}

func (s *summary) notRun() []*result.Test {
	return slices.DeleteFunc(slices.Clone(s.oddities), func(test *result.Test) bool { return test.Flaky })
}

func testTable(heading string, tests []*result.Test) view.Block {
	table := view.TableOf(tests, testRow, "Status", "Test", "File", "Note", "Time")
	table.Filtered, table.Names = true, 1
	withLog := table
	withLog.Columns = append(slices.Clip(table.Columns), "Log")
	withLog.Rows = view.TableOf(tests, func(test *result.Test) view.Line {
		return append(testRow(test), view.Link(fmt.Sprint("line ", test.Span.First), view.LogAddress(test.Span)))
	}).Rows
	return view.If(len(tests) > 0, view.Heading(heading), view.Only{In: view.Served, Show: withLog, Else: table})
}

func testRow(test *result.Test) view.Line {
	status, took := view.Outcome(test.Status, false), "" // its note tells of a retry
	if test.Timed {
		took = elapsed(test.Duration)
	}
	note := terminal.Join("; ", remark(test), firstFailure(test))
	if shape := test.Shape(); test.Status == result.Failed {
		note = terminal.Join("; ", note, firstLine(cmp.Or(shape.Message, shape.Trace)))
	}
	return view.Line{
		status, {Text: TitleOf(test), Link: testAddress(test)}, {Text: location(test)}, {Text: note}, {Text: took},
	}
}
