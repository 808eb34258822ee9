package compare

import (
	"testing"

	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/parity/cases/truth"
)

func scoreOf(t *testing.T, w *Witness, json string) Score {
	t.Helper()
	options := Options{Witnesses: []*Witness{w}, KnownIDs: true}
	return *Outputs(external.NoResult(), printed(t, json), options).Captures[0].After.Score
}

func TestOneEntryStandsForItsNamesakes(t *testing.T) {
	w := WitnessOf(Native, run("p/a=passed q/a=failed r/a=failed p/b=passed q/b=passed"))
	for json, want := range map[string]Score{
		`{"a": "fail", "b": "ok"}`:                         {Right: 2},
		`{"a": "ok", "b": "ok"}`:                           {Right: 1, Wrong: 1},
		`{"q::a": "fail", "p::b": "ok"}`:                   {Right: 2, Missed: 3},
		`[["a", "fail"], ["b", "ok"]]`:                     {Right: 2, Missed: 3},
		`{"passed": ["a", "b"], "failed": ["a"]}`:          {Right: 3},
		`{"passed_tests": ["a", "b"], "failed_tests": []}`: {Right: 2, Missed: 2},
	} {
		if got := scoreOf(t, w, json); got != want {
			t.Errorf("%s: got %s, want %s", json, got, want)
		}
	}
}

func TestATruthMayAllowOtherStatusesAndLeaveTestsOptional(t *testing.T) {
	expect := &truth.Expect{Exact: new(false), Tests: []truth.Test{
		{Name: "a", Status: result.Pending, Also: []result.Status{result.Passed}, Suite: []string{"mine"}},
		{Name: "b", Status: result.Passed, Optional: true},
	}}
	w := WitnessOfTruth(expect, run("other/a=pending s/b=passed").Tests)
	for json, want := range map[string]Score{
		`{"mine::a": "ok"}`:                  {Right: 1},
		`{"mine::a": "xfail", "s::b": "ok"}`: {Right: 2},
		`{"mine::a": "fail", "b": "fail"}`:   {Wrong: 2},
	} {
		if got := scoreOf(t, w, json); got != want {
			t.Errorf("%s: got %s, want %s", json, got, want)
		}
	}
	expect.Exact = new(true)
	if got := scoreOf(t, WitnessOfTruth(expect, nil), `{"mine::a": "ok"}`); got != (Score{Missed: 1, Invented: 1}) {
		t.Errorf("an exact truth took another spelling: %s", got)
	}
}
