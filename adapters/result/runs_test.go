package result

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestOnlyTheUserLetsALaterRunEraseAFailure(t *testing.T) {
	red, green := script{tests: "a=failed b=passed", ending: complete}, script{tests: "a=passed b=passed",
		ending: complete}
	cut, other := script{tests: "a=passed"}, script{tests: "a=passed b=failed", ending: complete}
	for name, c := range map[string]struct {
		runs                 []script
		undecided, last, all string // the verdict, the counts, and how many runs were superseded
	}{
		"red, then green": {[]script{red, green},
			"untrusted: 2 passed; 1", "passed: 2 passed; 1", "failed: 3 passed, 1 failed; 0"},
		"red, then green twice": {[]script{red, green, green},
			"untrusted: 2 passed; 2", "passed: 2 passed; 2", "failed: 5 passed, 1 failed; 0"},
		"green twice": {[]script{green, green},
			"passed: 2 passed; 1", "passed: 2 passed; 1", "passed: 4 passed; 0"},
		"cut, then green": {[]script{cut, green},
			"untrusted: 2 passed; 1", "passed: 2 passed; 1", "untrusted: 3 passed; 0"},
		"two different failures": {[]script{red, other},
			"failed: 1 passed, 1 failed; 1", "failed: 1 passed, 1 failed; 1", "failed: 2 passed, 2 failed; 0"},
		"bare summaries": {[]script{bare(0, 1), bare(24, 0)},
			"untrusted: 24 passed; 1", "passed: 24 passed; 1", "failed: 24 passed, 1 failed; 0"},
	} {
		for choice, want := range map[Runs]string{RunsUndecided: c.undecided, LastRun: c.last, AllRuns: c.all} {
			report := folded(choice, c.runs...)
			if got := fmt.Sprintf("%s: %s; %d", report.Verdict(), report.Counts, len(report.Superseded)); got != want {
				t.Errorf("%s with --runs %q: got %s, want %s", name, choice, got, want)
			}
		}
	}
}

func TestTheReasonNamesBothRunsAndTheFailureIsKept(t *testing.T) {
	report := folded(RunsUndecided,
		script{tests: "x=passed", ending: complete}, script{tests: "a=failed b=passed", ending: complete},
		script{tests: "a=passed b=passed", ending: complete})
	for _, part := range []string{"run 2 (1 passed, 1 failed)", "run 3 (2 passed)", "--runs last", "--runs all"} {
		if !strings.Contains(strings.Join(report.Reasons(), "\n"), part) {
			t.Errorf("%q lacks %q", report.Reasons(), part)
		}
	}
	if kept := report.Superseded[0].Tests; len(kept) != 1 || kept[0].Name != "a" {
		t.Errorf("kept %v", kept)
	}
}

func TestARunTooFarBackAddsUp(t *testing.T) {
	runs := []script{{tests: "a=failed@first.js", ending: complete}}
	for i := range maxRivals {
		runs = append(runs, script{tests: fmt.Sprintf("a=passed@%d.js", i), ending: complete})
	}
	rerun := script{tests: "a=passed@first.js", ending: complete}
	if near := folded(LastRun, append(slices.Clone(runs[:maxRivals]), rerun)...); near.Verdict() != VerdictPassed {
		t.Errorf("within the limit: %s", near.Counts)
	}
	if far := folded(LastRun, append(runs, rerun)...); far.Verdict() != VerdictFailed {
		t.Errorf("past the limit: %s", far.Counts)
	}
}
