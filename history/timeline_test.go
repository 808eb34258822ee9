package history

import (
	"fmt"
	"testing"
	"time"

	"runparity/adapters/result"
)

func TestFindTest(t *testing.T) {
	h := newHistory(t)
	put(h, Meta{}, "add:p cart/add:p cart/remove:p cart/remove-all:p a/twin:p b/twin:p shop/cart/100%:p")
	for text, want := range map[string]string{
		"add": "add", "cart > add": "cart > add", "remove": "cart > remove",
		"-ALL": "cart > remove-all", "%": "shop > cart > 100%",
	} {
		if got := must(h.FindTest(text)); got.String() != want {
			t.Errorf("%q finds %q, want %q", text, got, want)
		}
	}
	_, err := h.FindTest("twin")
	wantError(t, err, `fits 2 tests: give one in full: "a > twin", "b > twin"`)
	_, err = h.FindTest("absent")
	wantError(t, err, "no stored run names")
}

func TestTimelineFindsWhereFailuresBegan(t *testing.T) {
	h := newHistory(t)
	for _, outcomes := range []string{"a:f", "a:p", "b:p", "a:f", "a:s", "a:f", "a:p"} {
		put(h, Meta{}, outcomes)
	}
	put(h, Meta{}, "a:p", onPTY, daysAgo(1))
	timeline := must(h.Timeline(TestName{Name: "a"}, Filter{}))
	cells := timeline.ByPlace()
	if len(timeline) != 7 || timeline[0].Run.ID != 8 || len(cells) != 2 {
		t.Fatalf("%d outcomes in %d cells, starting with run %d", len(timeline), len(cells), timeline[0].Run.ID)
	}
	onset := cells[0].Onset()
	first, before := onset.Bad, onset.Good
	if first.Run.ID != 4 || before.Run.ID != 2 || first.Message != "a went wrong" {
		t.Errorf("failures began with %+v after %+v", first, before)
	}
	if onset := cells[1].Onset(); onset != (Onset{}) {
		t.Errorf("a test that never failed has %+v", onset)
	}
	if newest := must(h.Timeline(TestName{Name: "a"}, Filter{Limit: 2})); len(newest) != 2 || newest[1].Run.ID != 7 {
		t.Errorf("the newest two are %+v", newest)
	}
}

func TestEachTestKeepsItsOwnDuration(t *testing.T) {
	h := newHistory(t)
	outcomes := ""
	for i := range pageSize + 10 {
		outcomes += fmt.Sprintf("t%d:p ", i)
	}
	report := reportOf(outcomes)
	var names []TestName
	for i, test := range report.Tests {
		names = append(names, NameOf(test))
		if i%3 > 0 {
			test.Took(time.Duration(i) * 1001 * time.Microsecond)
		}
	}
	must(h.Add(Meta{}, recordingOf(""), report))
	timelines := must(h.Timelines(names, Filter{}))
	for _, test := range report.Tests {
		if got := timelines[NameOf(test)][0].Duration; (got != nil) != test.Timed || got != nil && *got != test.Duration {
			t.Fatalf("%s took %v, not %v", test.Name, test.Duration, got)
		}
	}
}

func TestTheIndexKeepsTheFirstLineWithWords(t *testing.T) {
	h, report := newHistory(t), reportOf("dumps:f")
	report.Tests[0].Edit().Shape = result.Shape{Trace: "{\n  input: 3,\n}"}
	must(h.Add(Meta{}, recordingOf(""), report))
	if got := must(h.Timeline(TestName{Name: "dumps"}, Filter{}))[0].Message; got != "input: 3," {
		t.Errorf("it kept %q", got)
	}
}

func TestLatestGoesBackPastTheRunsThatLackATest(t *testing.T) {
	h := newHistory(t)
	for _, outcomes := range []string{"a:p", "a:f", "b:p", "b:p", "b:p", "a:s", "b:f", "b:p"} {
		put(h, Meta{}, outcomes)
	}
	names := []TestName{{Name: "b"}, {Name: "a"}, {Name: "unknown"}}
	latest, got := must(must(h.Ledger(time.Now())).Latest(names, 2)), ""
	for _, name := range names {
		for _, outcome := range latest[name] {
			got += fmt.Sprintf("%s %s in %d; ", name, outcome.Status, outcome.Run.ID)
		}
	}
	if got != "b failed in 7; b passed in 8; a failed in 2; a skipped in 6; " {
		t.Error(got)
	}
}
