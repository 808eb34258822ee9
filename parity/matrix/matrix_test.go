package matrix

import (
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// report reads tests such as "a.js:one" and "a.js:two!message". One that ends in "…" cuts the run short.
func report(spec string) *result.Report {
	r := &result.Report{Format: "tap", SummaryDetected: true}
	for _, word := range strings.Fields(spec) {
		word, message, failed := strings.Cut(word, "!")
		word, hung := strings.CutSuffix(word, "…")
		place, name, _ := strings.Cut(word, ":")
		test := &result.Test{Name: name, File: place, Status: result.Passed}
		if !strings.Contains(place, ".") {
			test.File, test.Suite = "", []string{place}
		}
		if failed {
			test.Status, test.Edit().Message = result.Failed, message
		}
		if message == "panic" {
			test.Detail.Trace = "panic: boom\n\ngoroutine 1 [running]:"
		}
		if hung {
			test.MarkUnfinished()
			r.SummaryDetected, r.Doubts = false, []result.Doubt{{Kind: result.Reported, Text: "cut short"}}
		}
		r.Tests = append(r.Tests, test)
	}
	r.Counts = result.Tally(r.Tests)
	return r
}

// grid takes single/pipe, single/pty, multi/pipe and multi/pty, each with its reruns after a comma.
func grid(cells ...string) *Matrix {
	m := &Matrix{}
	for i, runs := range cells {
		cell := &Cell{Cell: capture.FullGrid().Cells()[i]}
		for run := range strings.SplitSeq(runs, ",") {
			cell.Reruns = append(cell.Reruns, report(run))
		}
		cell.Report, cell.Reruns = cell.Reruns[0], cell.Reruns[1:]
		m.Cells = append(m.Cells, cell)
	}
	m.Compare()
	return m
}

func answer(m *Matrix) string {
	var rows []string
	for _, change := range m.Changes {
		rows = append(rows, strings.TrimPrefix(change.Name, "p > ")+" "+change.Cause)
	}
	if m.Void() != "" {
		rows = append(rows, "void")
	}
	return strings.Join(rows, "; ")
}

func TestEachDifferenceIsOneRowWithItsCause(t *testing.T) {
	const pass, fail, whole = "p:a", "p:a!no", "a.js:1 a.js:2 a.js:3 b.js:4"
	for why, c := range map[string]struct {
		cells []string
		want  string
	}{
		"the same failure everywhere":  {[]string{fail, fail, fail, fail}, ""},
		"one cell":                     {[]string{pass, fail, pass, pass}, "a single+pty"},
		"one axis":                     {[]string{pass, fail, pass, fail}, "a pty"},
		"a diagonal":                   {[]string{fail, pass, pass, fail}, "a single+pipe, multi+pty"},
		"another message":              {[]string{fail, fail, "p:a!other", "p:a!other"}, "a multi"},
		"a rerun with another status":  {[]string{pass, fail + "," + pass, pass, pass}, "a flaky"},
		"a rerun with another message": {[]string{pass, "p:a!id1,p:a!id2", pass, "p:a!id3"}, "a pty"},
		"only messages, and they vary": {[]string{"p:a!x,p:a!y", fail, fail, fail}, "a flaky"},
		"a subtest": {
			[]string{"p:Test p:Test/s", "p:Test! p:Test/s!no", "p:Test p:Test/s", "p:Test p:Test/s"},
			"Test/s single+pty",
		},
		"a parent that also fails": {[]string{"p:Test p:Test/s", "p:Test!own p:Test/s!no"}, "Test pty; Test/s pty"},
		"namesakes that swap":      {[]string{"a.js:x b.js:x!no", "a.js:x!no b.js:x"}, "x pty; x pipe"},
		"a crash":                  {[]string{"a.js:1 a.js:2…", "a.js:1 a.js:2…", whole, whole}, "a.js single"},
		"a file that does not load": {
			[]string{whole, whole, "a.js:a.js!load b.js:4", "a.js:a.js!load b.js:4"}, "a.js multi",
		},
		"a panic":                    {[]string{"p:a p:b!panic q:a", "p:a p:b p:c p:d q:a"}, "p pipe"},
		"a panic that costs nothing": {[]string{"p:a p:b!panic", "p:a p:b"}, "b pipe"},
		"a panic in both modes": {
			[]string{"p:a p:b p:c", "p:a p:b!panic", "p:a p:b p:c", "p:a p:b!panic p:c"}, "p pty",
		},
		"a hang everywhere":              {[]string{"a.js:1 a.js:2…", "a.js:1 a.js:2…"}, "void"},
		"a hang that holds up its files": {[]string{"a.js:1 a.js:2…", "a.js:a.js… b.js:b.js…"}, "void"},
		"no tests":                       {[]string{"", ""}, "void"},
	} {
		if got := answer(grid(c.cells...)); got != c.want {
			t.Errorf("%s: got %q, want %q", why, got, c.want)
		}
	}
}

func TestAQuietFormatIsComparedByItsTotals(t *testing.T) {
	for passed, want := range map[int]string{2: "", 1: " pty"} {
		m := grid("p:a p:b p:c!no", "p:c!no")
		m.Cells[1].Report.Counts.Passed = passed
		m.Compare()
		if answer(m) != want {
			t.Errorf("with %d unnamed passes: got %q, want %q", passed, answer(m), want)
		}
	}
}

func TestSkipsThatOnlyOneProgramCountsAreNoDifference(t *testing.T) {
	for format, want := range map[string]string{"nextest": "", "tap": " multi"} {
		m := grid("p:a", "p:a", "p:a", "p:a")
		for _, cell := range m.Cells[2:] {
			cell.Report.Format, cell.Report.Counts.Skipped = format, 1
		}
		m.Compare()
		if answer(m) != want {
			t.Errorf("%s: got %q", format, answer(m))
		}
	}
}

func TestRerunsGoToTheOddCellsAndOneControl(t *testing.T) {
	m := grid("p:a p:b", "p:a!no p:b,p:a!no p:b!no", "p:a p:b", "p:a p:b")
	if suspects := m.suspects(); len(suspects) != 2 || suspects[1] != m.Cells[1] {
		t.Errorf("the suspects are %v", suspects)
	}
	if len(m.Unsteady) != 1 || m.Unsteady[0].Name != "b" {
		t.Errorf("the flake of the rerun is lost: %v", m.Unsteady)
	}
}

func TestAFileThatKeepsAllFromLoadingIsOneRow(t *testing.T) {
	m := grid("", "b.py:1 b.py:2")
	for _, cell := range m.Cells {
		cell.Report.Errors = []result.RunError{{File: "a.py", Message: "no module"}}
	}
	m.Compare()
	if answer(m) != "a.py pipe" {
		t.Errorf("got %q", answer(m))
	}
}

func TestWhatFollowsFromAChangeSinceTheBaselineHasNoRow(t *testing.T) {
	for tonight, want := range map[string]string{
		"p:Test p:Test/s a.js:1 a.js:2…":                  "a.js",
		"p:Test! p:Test/s!no a.js:1 a.js:2 a.js:3 b.js:4": "p > Test/s",
		"p:Test p:Test/s a.js:1 a.js:2":                   "3 4",
	} {
		m := grid(tonight)
		m.AddBaseline(m.Cells[0], 1, report("p:Test p:Test/s a.js:1 a.js:2 a.js:3 b.js:4"))
		var names []string
		for _, change := range m.Baseline.Changes {
			names = append(names, change.Name)
		}
		if got := strings.Join(names, " "); got != want || !m.Broken() {
			t.Errorf("%s: got %q, want %q", tonight, got, want)
		}
	}
}

func TestAnExitWithinAPackageIsOneRow(t *testing.T) {
	m := grid("p:a p:b p:c p:d q:a", "p:a p:b… q:a")
	m.Cells[1].Report.SummaryDetected, m.Cells[1].Report.Doubts = true, nil
	m.Compare()
	if answer(m) != "p pty" {
		t.Errorf("got %q", answer(m))
	}
}

func TestACrashThatOnlyOneModeCanPlaceIsOneRow(t *testing.T) {
	const whole = "a.sh:1 b.sh:2 b.sh:3 c.sh:4"
	m := grid(whole, "a.sh:1 b.sh:2", whole, "a.sh:1 b.sh:2 c.sh:4")
	for cell, file := range map[int]string{1: "", 3: "b.sh"} {
		r := m.Cells[cell].Report
		r.SummaryDetected, r.Doubts = false, []result.Doubt{{Kind: result.Reported, Text: "cut short"}}
		r.Errors = []result.RunError{{File: file, Message: "killed"}}
	}
	m.Compare()
	if answer(m) != "b.sh pty" {
		t.Errorf("got %q", answer(m))
	}
}

func TestABaselineWithoutTestsProvesNothing(t *testing.T) {
	m := grid("p:a")
	m.AddBaseline(m.Cells[0], 7, report(""))
	if m.Holds() || !strings.Contains(m.Void(), "run 7") {
		t.Errorf("got %q", m.Void())
	}
}

func TestALineMovesSinceTheBaselineButNotBetweenCells(t *testing.T) {
	cellAt := func(line string, tty capture.TTY) *Cell {
		cell := &Cell{Cell: capture.CellOf(capture.AsTyped, tty), Report: report("a.rb:x")}
		cell.Report.Tests[0].Name = "example at a.rb:" + line
		return cell
	}
	m := &Matrix{Cells: []*Cell{cellAt("12", capture.Pipe), cellAt("112", capture.PTY)}}
	m.Compare()
	if !m.Broken() {
		t.Error("cells that name different lines agree")
	}
	m = &Matrix{Cells: []*Cell{cellAt("112", capture.Pipe)}}
	m.Compare()
	m.AddBaseline(m.Cells[0], 1, cellAt("12", capture.Pipe).Report)
	if !m.Holds() {
		t.Errorf("since the baseline: %+v", m.Baseline.Changes)
	}
}
