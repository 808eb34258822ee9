package history

import (
	"errors"
	"slices"
	"testing"
	"time"

	"runparity/adapters/result"
)

func TestResolve(t *testing.T) {
	h := newHistory(t)
	_, err := h.Resolve("last")
	wantError(t, err, "holds none yet")
	put(h, Meta{Label: "nightly"}, "a:p", daysAgo(2))
	put(h, Meta{Label: "nightly"}, "a:p", daysAgo(1))
	put(h, Meta{}, "a:p")
	put(h, Meta{Label: "nightly"}, "a:p", daysAgo(9))
	for reference, want := range map[string]int64{"1": 1, "#3": 3, "last": 4, "last~0": 4, "last~3": 1, "nightly": 2} {
		if got := must(h.Resolve(reference)).ID; got != want {
			t.Errorf("%s is run %d, want %d", reference, got, want)
		}
	}
	for _, reference := range []string{
		"", "0", "5", "last~4", "last~", "last~-1", "night%", "99999999999999999999", "last~99999999999999999999",
	} {
		if _, err := h.Resolve(reference); !errors.Is(err, ErrNoRun) {
			t.Errorf("%q gives %v", reference, err)
		}
	}
}

func TestLabelsCannotBeMistakenForOtherRuns(t *testing.T) {
	for _, label := range []string{"7", "007", "#7", "last", "Last", "last~2", "-r", " x", "a\x1b[2J"} {
		wantError(t, CheckLabel(label), "the label")
	}
	for _, label := range []string{"nightly", "last-night", "1.2.3", "2026-01-01", "release 7"} {
		if err := CheckLabel(label); err != nil {
			t.Error(err)
		}
	}
}

func TestListFilters(t *testing.T) {
	h := newHistory(t)
	put(h, Meta{Label: "x", Commit: "abc123"}, "a:p", daysAgo(3))
	put(h, Meta{Group: "g", Commit: "123abc"}, "a:f", onPTY)
	put(h, Meta{Group: "g", Partial: true}, "a:p", running("bats"))
	for _, test := range []struct {
		filter Filter
		want   []int64
	}{
		{Filter{}, []int64{3, 2, 1}},
		{Filter{Label: "x"}, []int64{1}},
		{Filter{Group: "g"}, []int64{3, 2}},
		{Filter{Commit: "abc"}, []int64{1}},
		{Filter{Verdict: result.VerdictFailed}, []int64{2}},
		{Filter{Command: []string{"prove"}, Limit: 1}, []int64{2}},
		{Filter{Dir: "/elsewhere"}, nil},
		{Filter{Since: time.Now().Add(-time.Hour)}, []int64{3, 2}},
	} {
		if got := idsOf(must(h.List(test.filter))); !slices.Equal(got, test.want) {
			t.Errorf("%+v gives %v, want %v", test.filter, got, test.want)
		}
	}
}

func TestBaselineHasOneWholeRunForEachCell(t *testing.T) {
	h := newHistory(t)
	put(h, Meta{Label: "nightly", Group: "monday"}, "a:p")
	put(h, Meta{Label: "nightly", Group: "monday"}, "a:p", onPTY)
	put(h, Meta{Label: "nightly", Group: "tuesday"}, "a:p")
	put(h, Meta{Label: "nightly", Partial: true}, "a:p")
	for reference, want := range map[string][]int64{"nightly": {3, 2}, "1": {1, 2}, "3": {3}} {
		if got := idsOf(must(h.Baseline(reference))); !slices.Equal(got, want) {
			t.Errorf("the baseline %s is %v, want %v", reference, got, want)
		}
	}
	_, err := h.Baseline("last")
	wantError(t, err, "no baseline")
}
