package verify

import (
	"strings"
	"testing"

	"runparity/adapters/result"
	"runparity/parity/cases"
	"runparity/parity/compare"
)

func TestARedRunThenAGreenOneIsAWitnessOnceItIsKnownWhichCounts(t *testing.T) {
	log, started := logged(red+green), logged(red+green)
	started.Capture.Command = []string{"sh", "loop.sh"}
	for name, c := range map[string]struct {
		one  *cases.Case
		runs result.Runs
		want result.Verdict // empty for no witness
	}{
		"a log":                  {log, result.RunsUndecided, ""},
		"a log with --runs last": {log, result.LastRun, result.VerdictPassed},
		"a log with --runs all":  {log, result.AllRuns, result.VerdictFailed},
		"a started process":      {started, result.RunsUndecided, result.VerdictFailed},
	} {
		j := between(always("{}"), always("{}"))
		j.Reading.Runs = c.runs
		read, err := j.read(t.Context(), c.one, false)
		if err != nil {
			t.Fatal(err)
		}
		var got result.Verdict
		for _, witness := range read.Witnesses {
			if witness.Source == compare.OwnReading {
				got = witness.Verdict
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALogWithTheSameTestsTwiceIsNoWitnessUntilRunsDecides(t *testing.T) {
	for name, shape := range map[string]struct{ keeps, loses string }{
		"a map": {`{"opens": "ok", "pays": "fail"}`, `{"opens": "ok", "pays": "ok"}`},
		"a list": {
			`[{"name": "opens", "status": "ok"}, {"name": "pays", "status": "fail"},
			  {"name": "opens", "status": "ok"}, {"name": "pays", "status": "ok"}]`,
			`[{"name": "opens", "status": "ok"}, {"name": "pays", "status": "ok"}]`,
		},
		"a summary": {`{"passed": 3, "failed": 1}`, `{"passed": 2, "failed": 0}`},
	} {
		for _, c := range []struct {
			console, command string
			runs             result.Runs
			right            string // the output that is recovered; the other breaks parity
		}{
			{red + green, "", result.RunsUndecided, ""},
			{red + green, "", result.AllRuns, shape.keeps},
			{green + red, "", result.AllRuns, shape.keeps},
			{red + green, "", result.LastRun, shape.loses},
			{red + green, "./loop", result.RunsUndecided, shape.keeps},
			{red + green, "./loop", result.LastRun, shape.loses},
		} {
			for before, after := range map[string]string{shape.keeps: shape.loses, shape.loses: shape.keeps} {
				one := logged(c.console)
				one.Capture.Command = strings.Fields(c.command)
				j := between(always(before), always(after), one)
				j.Reading.Runs = c.runs
				got, err := j.replayAll(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				recovered := got.Holds() && len(got.Changes) > 0 && got.Changes[0].Class == compare.Recovered
				asks := strings.Contains(strings.Join(got.Notes, "\n"), "--runs")
				if right := after == c.right; recovered != right || got.Broken() == right || asks != (c.right == "") {
					t.Errorf("%s, %+v, to %s:\n%+v %q", name, c, after, got.Changes, got.Notes)
				}
			}
		}
	}
}

func TestOneEntryStandsForEveryRunOfItsTestAndForItsNamesakes(t *testing.T) {
	const twins = "TAP version 13\n1..3\nok 1 - opens\nok 2 - pays\nnot ok 3 - pays\n"
	for _, c := range []struct {
		console, printed string
		warns            bool
	}{
		{red + green, `{"opens": "ok", "pays": "fail"}`, false},
		{red + green, `{"opens": "ok", "pays": "ok"}`, true},
		{red + green, `{"pays": "fail"}`, true},
		{red + green, `[{"name": "opens", "status": "ok"}, {"name": "pays", "status": "fail"}]`, true},
		{twins, `{"opens": "ok", "pays": "fail"}`, false},
		{twins, `{"opens": "ok", "pays": "ok"}`, true},
	} {
		one := logged(c.console)
		one.Capture.Command = []string{"./loop"}
		got := judged(t, always(c.printed), always(c.printed), one).Captures[0]
		if (got.Contradicted != "") != c.warns {
			t.Errorf("%s over %q scores %s", c.printed, c.console, got.After.Score)
		}
	}
}

func TestARerunOfAGreenRunIsNoWitnessEither(t *testing.T) {
	both, last := always(`{"passed": 4, "failed": 0}`), always(`{"passed": 2, "failed": 0}`)
	if got := judged(t, both, last, logged(green+green)); got.Holds() {
		t.Errorf("%+v", got.Changes)
	}
}
