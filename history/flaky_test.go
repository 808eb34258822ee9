package history

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

func ranking(h *History) string {
	var lines []string
	for _, flake := range must(h.Flaky(Filter{})) {
		lines = append(lines, fmt.Sprintf("%s %d/%d in %v, last %d", flake.TestName, flake.Failures, flake.Runs, flake.Cells,
			flake.LastFailure.ID))
	}
	return strings.Join(lines, "; ")
}

func TestWhatIsFlaky(t *testing.T) {
	one, two := Meta{Sources: "one"}, Meta{Sources: "two"}
	for name, test := range map[string]struct {
		store func(*History)
		want  string
	}{
		"both outcomes on the same sources": {func(h *History) { put(h, one, "a:f"); put(h, one, "a:p") },
			"a 1/2 in [pipe], last 1"},
		"a pass on retry": {func(h *History) { put(h, Meta{}, "a:r") }, "a 1/1 in [pipe], last 1"},
		"broken by a commit": {func(h *History) { put(h, one, "a:p"); put(h, two, "a:f"); put(h, two, "a:f") },
			""},
		"broken in one cell": {func(h *History) { put(h, one, "a:p"); put(h, one, "a:f", onPTY) }, ""},
		"broken under one command": {func(h *History) { put(h, one, "a:p"); put(h, one, "a:f", running("bats")) },
			""},
		"skipped, then failed":  {func(h *History) { put(h, one, "a:s"); put(h, one, "a:f") }, ""},
		"namesakes that differ": {func(h *History) { put(h, one, "a:p a:f"); put(h, one, "a:f a:p") }, ""},
		"unknown sources":       {func(h *History) { put(h, Meta{}, "a:p"); put(h, Meta{}, "a:f") }, ""},
		"unknown sources in one invocation": {func(h *History) {
			put(h, Meta{Group: "g"}, "a:p")
			put(h, Meta{Group: "g"}, "a:f")
		}, "a 1/2 in [pipe], last 2"},
		"broken by a new runner": {func(h *History) {
			put(h, one, "a:p")
			put(h, one, "a:f", func(recording *capture.Recording) { recording.RunnerVersion = "25" })
		}, ""},
		"cut off by Ctrl-C": {func(h *History) {
			put(h, one, "a:p")
			recording, report := recordingOf(""), reportOf("a:f")
			recording.Captures[0].Exit = capture.Exit{Interrupted: true}
			report.Tests[0].MarkUnfinished()
			must(h.Add(one, recording, report))
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory(t)
			test.store(h)
			if got := ranking(h); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if flaky := must(h.Timeline(TestName{Name: "a"}, Filter{})).IsFlaky(); flaky != (test.want != "") {
				t.Errorf("the timeline says flaky is %t", flaky)
			}
		})
	}
}

func TestRankingGoesByRateAndLeavesOutBrokenCommits(t *testing.T) {
	h := newHistory(t)
	var others strings.Builder
	for i := range 2*pageSize + 7 {
		fmt.Fprintf(&others, "many/t%d:p ", i)
	}
	for _, outcomes := range []string{"s/rare:p z/often:f", "s/rare:f z/often:f", "z/often:p s/rare:p"} {
		put(h, Meta{Sources: "one"}, others.String()+outcomes)
	}
	put(h, Meta{Sources: "broken"}, "s/rare:f z/often:f")
	put(h, Meta{Sources: "fine"}, "s/rare:p")
	if got, want := ranking(h), "z > often 2/3 in [pipe], last 2; s > rare 1/4 in [pipe], last 2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamelessPointsGoByTheirNumbers(t *testing.T) {
	h := newHistory(t)
	for _, status := range []result.Status{result.Passed, result.Failed} {
		report := &result.Report{Tests: []*result.Test{{ID: "1", Status: result.Failed}, {ID: "2", Status: status}}}
		must(h.Add(Meta{Sources: "one"}, recordingOf(""), report))
	}
	if got, want := ranking(h), "2 1/2 in [pipe], last 2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
