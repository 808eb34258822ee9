package history

import (
	"os"
	"slices"
	"testing"
	"time"

	"runparity/adapters/capture"
)

func TestPruneByAgeKeepsBaselinesUnlessAsked(t *testing.T) {
	for name, test := range map[string]struct {
		pruning Pruning
		left    []int64
	}{
		"by default": {Pruning{}, []int64{7, 6, 5, 4, 3, 2}},
		"labelled":   {Pruning{Labelled: true}, []int64{7, 6, 4, 3, 2}},
		"baselines":  {Pruning{Baselines: true}, []int64{7}},
		"dry run":    {Pruning{Baselines: true, DryRun: true}, []int64{7, 6, 5, 4, 3, 2, 1}},
	} {
		h := newHistory(t)
		put(h, Meta{}, "a:p", daysAgo(9))
		put(h, Meta{Label: "nightly"}, "a:p", daysAgo(8))
		put(h, Meta{Label: "nightly"}, "a:p", daysAgo(8), onPTY) // a baseline, which keeps its night
		put(h, Meta{Label: "nightly"}, "a:p", daysAgo(7))
		put(h, Meta{Label: "nightly", Partial: true}, "a:p", daysAgo(6))
		put(h, Meta{Label: "release"}, "a:p", daysAgo(20))
		put(h, Meta{}, "a:p", daysAgo(1))
		test.pruning.Before = time.Now().AddDate(0, 0, -5)
		must(Prune(h.path, test.pruning, nil))
		if left := idsOf(must(h.List(Filter{}))); !slices.Equal(left, test.left) {
			t.Errorf("%s: %v are left, want %v", name, left, test.left)
		}
	}
}

func TestPruneBySizeShrinksTheFile(t *testing.T) {
	h := newHistory(t)
	for _, outcomes := range []string{"gone:p kept:p", "kept:p", "kept:p", "kept:f"} {
		put(h, Meta{}, outcomes, func(recording *capture.Recording) { recording.Captures[0].Console = noise(300_000) })
	}
	pruned := must(Prune(h.path, Pruning{MaxBytes: 800_000}, nil))
	size := must(os.Stat(h.path)).Size()
	if size > 800_000 || size != pruned.BytesAfter || !slices.Equal(idsOf(pruned.Dropped), []int64{1, 2}) {
		t.Errorf("%d bytes are left after %+v", size, pruned)
	}
	_, err := h.FindTest("gone")
	wantError(t, err, "no stored run")
	timeline := must(h.Timeline(must(h.FindTest("kept")), Filter{}))
	if len(timeline) != 2 || timeline[1].Message != "kept went wrong" {
		t.Errorf("the timeline is %+v", timeline)
	}
}

func TestNumbersAreNeverReused(t *testing.T) {
	h := newHistory(t)
	put(h, Meta{}, "a:p")
	put(h, Meta{}, "a:p")
	if pruned := must(Prune(h.path, Pruning{MaxBytes: 1}, nil)); len(pruned.Dropped) != 2 {
		t.Fatalf("pruned %+v", pruned)
	}
	if id := put(h, Meta{}, "a:p"); id != 3 {
		t.Errorf("the next run is %d", id)
	}
}
