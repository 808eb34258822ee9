package loglines_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/adapters/view"
	"runparity/parity/loglines"
)

// sideWith has one test, and a capture for each console.
func sideWith(test *result.Test, consoles ...string) loglines.Side {
	side := loglines.Side{Report: &result.Report{Tests: []*result.Test{test}, SummaryDetected: true}}
	for i, console := range consoles {
		side.Captures = append(side.Captures, capture.Capture{Name: fmt.Sprint(i, ".js"), Console: capture.Bytes(console)})
	}
	return side
}

func beside(t *testing.T, left, right loglines.Side) (columns []string) {
	t.Helper()
	subject := loglines.Subject{Tests: [2]*result.Test{left.Report.Tests[0], right.Report.Tests[0]}}
	found, err := loglines.Beside([2]loglines.Side{left, right}, []loglines.Subject{subject})
	if err != nil {
		t.Fatal(err)
	}
	for _, log := range found[0] {
		var rows []string
		for _, row := range log.(view.Log).Rows {
			text := fmt.Sprint(row.Number, " ")
			for _, part := range row.Parts {
				text += part.Text
			}
			rows = append(rows, strings.TrimSpace(text+" "+row.Notes.String()))
		}
		columns = append(columns, strings.Join(rows, "|"))
	}
	return columns
}

func TestWhatOnlyOneSidePrintedIsShownHoweverFarFromTheResult(t *testing.T) {
	onPipe := "took 1.5s\nplain bar\n" + strings.Repeat("type: test\n", 20) + "ok draws\n"
	onPTY := "took 2.5s\ngreen bar\n" + strings.Repeat("\n", 20) + "not ok draws\n"
	got := beside(t, sideWith(&result.Test{Name: "draws", Span: result.At(23)}, onPipe),
		sideWith(&result.Test{Name: "draws", Span: result.At(23)}, onPTY))
	want := []string{
		"2 plain bar only here|3 type: test|0 17 more lines|21 type: test|22 type: test|23 ok draws",
		"2 green bar only here|3|0 17 more lines|21|22|23 not ok draws",
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q", got)
	}
}

func TestATestThatNoLineNamesIsShownByTheProcessOfItsFile(t *testing.T) {
	inSecond := result.Span{First: 1, Last: 1, Capture: 2}
	got := beside(t, sideWith(&result.Test{Name: "draws", File: "1.js"}, "other file\n", "plain bar\n"),
		sideWith(&result.Test{Name: "draws", Span: inSecond}, "other file\n", "not ok draws\n"))
	if fmt.Sprint(got) != "[1 plain bar only here|0 No line of this log names it. 1 not ok draws]" {
		t.Errorf("got %q", got)
	}
}

func TestASideWithNoConsoleLeavesTheOtherAloneAndUnmarked(t *testing.T) {
	got := beside(t, sideWith(&result.Test{Name: "draws"}), sideWith(&result.Test{Name: "draws"}, "bar\nnot ok draws\n"))
	if fmt.Sprint(got) != "[1 bar|2 not ok draws]" {
		t.Errorf("got %q", got)
	}
}

func TestLinesThatDifferOnlyInWhenTheyWerePrintedAreOnBothSides(t *testing.T) {
	for _, line := range []string{
		`{"Time":"2027-01-04T13:58:0%d.5Z","Action":"start","Package":"shop"}`,
		`{"Time":"2027-01-04T13:58:0%d.5Z","Action":"output","Package":"shop","Output":"opening\n"}`,
		"2027-01-04T13:58:0%d.1234567Z opening",
	} {
		side := func(second int) loglines.Side {
			return sideWith(&result.Test{Name: "draws", Span: result.At(2)}, fmt.Sprintf(line, second)+"\nok draws\n")
		}
		if got := beside(t, side(1), side(2)); strings.Contains(fmt.Sprint(got), "only here") {
			t.Errorf("got %q", got)
		}
	}
}
