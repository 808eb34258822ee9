package matrix_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/jsonvalue"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/history"
	"runparity/parity/compare"
	"runparity/parity/flaky"
	"runparity/parity/matrix"
)

var media = map[string]view.Medium{"text": view.Screen, "markdown": view.Markdown, "html": view.HTML}

func shown(medium string, value reporters.Result) string {
	var out strings.Builder
	if err := view.Draw(&out, value.Document(), media[medium], false); err != nil {
		return err.Error()
	}
	return out.String()
}

func failed(name, message string) *result.Test {
	test := &result.Test{Name: name, Status: result.Failed}
	test.Edit().Message = message
	return test
}

func passed(name string) *result.Test { return &result.Test{Name: name, Status: result.Passed} }

func reportOf(tests ...*result.Test) *result.Report {
	return &result.Report{Format: "tap", SummaryDetected: true, Tests: tests, Counts: result.Tally(tests)}
}

func matrixOf(reports ...*result.Report) *matrix.Matrix {
	m := &matrix.Matrix{}
	for i, report := range reports {
		m.Cells = append(m.Cells, &matrix.Cell{Cell: capture.FullGrid().Cells()[i], Run: int64(i + 1), Report: report})
	}
	m.Compare()
	return m
}

func TestAMatrixAsAJobSummary(t *testing.T) {
	m := matrixOf(reportOf(passed("adds"), passed("draws")), reportOf(passed("adds"), failed("draws", "too wide")))
	in := func(night string, tty capture.TTY, status result.Status) history.Outcome {
		run := &history.Run{Meta: history.Meta{Group: night}}
		run.Cell = capture.CellOf(capture.Single, tty)
		return history.Outcome{Run: run, Status: status}
	}
	m.Timelines = map[history.TestName]history.Timeline{history.NameOf(passed("draws")): {
		in("1", capture.Pipe, result.Passed), in("1", capture.PTY, result.Passed),
		in("2", capture.Pipe, result.Passed), in("2", capture.PTY, result.Failed),
	}}
	want := strings.ReplaceAll(`## ❌ Parity is broken: 1 difference between 2 cells

|  | pipe | pty |
| --- | --- | --- |
| single | ✅ 2 passed (run 1) | ❌ 1 passed, 1 failed (run 2) |

### What differs between cells

#### ❌ draws ´pty´

- failed: single/pty
- passed: single/pipe

failure:

´´´text
too wide
´´´

- known to be flaky: 1 failure in its last 4 runs
- in single/pty, oldest first: 🟩🟥

`, "´", "`")
	if got := shown("markdown", m); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestUsersTextStaysTextInEveryMedium(t *testing.T) {
	const hostile = "<img src=x>\x1b[2J"
	before, after := reportOf(passed(hostile)), reportOf(failed(hostile, hostile))
	comparison := compare.Reports(before, after, compare.Options{Capture: hostile})
	comparison.Before, comparison.After = hostile, hostile
	m := matrixOf(before, after)
	m.Command, m.Notes = hostile, []string{hostile}
	found := &flaky.Result{StoredRuns: 2, Findings: []*flaky.Finding{{
		Test: after.Tests[0], Explanation: flaky.Explanation{Kind: flaky.Order, Polluters: before.Tests},
		Notes:    []string{hostile},
		Messages: []flaky.Message{{Text: hostile, Count: 1}}, Reproduce: hostile,
	}}}
	for medium, forbidden := range map[string]string{"text": "\x1b", "html": "<img", "markdown": " <img"} {
		for _, page := range []string{shown(medium, comparison), shown(medium, m), shown(medium, found)} {
			if !strings.Contains(page, "img src=x") || strings.Contains(page, forbidden) || strings.Contains(page, "\x1b") {
				t.Errorf("%s:\n%s", medium, page)
			}
		}
	}
}

func TestAHugeMatrixFitsAJobSummaryAndSaysWhatIsLeftOut(t *testing.T) {
	var passes, failures []*result.Test
	message := strings.Repeat(strings.Repeat("x ", 300)+"\n", 40) // which tells of no cause
	for i := range 300 {
		passes = append(passes, passed(fmt.Sprint("t", i)))
		failures = append(failures, failed(fmt.Sprint("t", i), message))
	}
	m := matrixOf(reportOf(passes...), reportOf(failures...))
	m.Unsteady = passes[:57]
	for medium, card := range map[string]string{"text": "[pty]", "markdown": "#### "} {
		page := shown(medium, m)
		confession := fmt.Sprintf("%d more are not shown", len(failures)-strings.Count(page, card))
		if !strings.Contains(page, confession) || !strings.Contains(page, "Warning: 7 more") {
			t.Errorf("%s does not say %q, or that warnings are left out", medium, confession)
		}
		if medium == "markdown" && len(page) > 1<<20 {
			t.Errorf("the summary has %d bytes", len(page))
		}
	}
}

func TestAMatrixThatProvesNothingIsNeverGreen(t *testing.T) {
	m := matrixOf(reportOf(), reportOf())
	if document := jsonvalue.Encode(m); !strings.Contains(document, `"parity": false`) {
		t.Errorf("got %s", document)
	}
	for medium, want := range map[string]string{
		"text": "Nothing was proved", "markdown": "## ❌ Nothing was proved", "html": `<header class="bad">`,
	} {
		if page := shown(medium, m); !strings.Contains(page, want) {
			t.Errorf("%s:\n%s", medium, page)
		}
	}
}

func TestWhatBrokeSinceTheBaselineComesBeforeWhatWasMended(t *testing.T) {
	before, now := reportOf(failed("a", "no"), passed("b")), reportOf(passed("a"), failed("b", "no"), passed("c"))
	m := matrixOf(now, now)
	m.AddBaseline(m.Cells[0], 1, before)
	inOrder := regexp.MustCompile(`(?s)What broke since.*No longer failing since.*Added since`)
	for medium := range media {
		if page := shown(medium, m); !inOrder.MatchString(page) {
			t.Error(page)
		}
	}
}

func TestThreeNightsAreThreeMarksWhateverTheReruns(t *testing.T) {
	m := matrixOf(reportOf(passed("draws")), reportOf(failed("draws", "too wide")))
	var timeline history.Timeline
	for night := range 3 {
		for again := range 4 {
			for at, cell := range m.Cells {
				run := &history.Run{}
				run.Group, run.Commit, run.Partial = fmt.Sprint(night), fmt.Sprint("c0ffee0", night), again > 0
				run.Cell, run.Started = cell.Cell, time.Date(2026, 3, 1+night, 12, again, 0, 0, time.Local)
				timeline = append(timeline, history.Outcome{Run: run, Status: m.Cells[at].Report.Tests[0].Status})
			}
		}
	}
	m.Timelines = compare.Pasts{history.NameOf(passed("draws")): timeline}
	if text := shown("text", m); !strings.Contains(text, "in single/pty, oldest first: FFF\n") {
		t.Error(text)
	}
	page := shown("html", m)
	marks := [2]int{strings.Count(page, `<td class="good"`), strings.Count(page, `<td class="bad"`)}
	if marks != [2]int{3, 3} || !strings.Contains(page, "Mar 3<br><code>c0ffee02</code>") {
		t.Error(marks, page)
	}
}

func TestALongFailureShowsBothEnds(t *testing.T) {
	m := matrixOf(reportOf(passed("a")), reportOf(failed("a", "the start\n"+strings.Repeat("step\n", 40)+"the cause")))
	for medium := range media {
		if page := shown(medium, m); !strings.Contains(page, "the start") || !strings.Contains(page, "the cause") {
			t.Error(page)
		}
	}
}

func TestAPassOnRetryShowsItsFirstFailureOnce(t *testing.T) {
	retried := func(name string) *result.Test {
		test := passed(name)
		test.AddAttempt(failed(name, "port of "+name+" is taken"))
		test.Flaky = true
		return test
	}
	before, after := reportOf(passed("alike"), failed("differs", "no")), reportOf(retried("alike"), retried("differs"))
	comparison := compare.Reports(before, after, compare.Options{Executions: true})
	for _, page := range []string{shown("html", matrixOf(before, after)), shown("html", comparison)} {
		if strings.Count(page, "port of alike is taken") != 1 || strings.Count(page, "port of differs is taken") != 1 {
			t.Error(page)
		}
	}
}
