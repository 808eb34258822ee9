package verify

import (
	"context"
	"io"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/view/progress"
	"runparity/harness"
	"runparity/harness/parsers"
	"runparity/parity/cases"
	"runparity/parity/cases/truth"
	"runparity/parity/compare"
)

const (
	green = "TAP version 13\n1..2\nok 1 - opens\nok 2 - pays\n"
	red   = "TAP version 13\n1..2\nok 1 - opens\nnot ok 2 - pays\n"
)

// parser prints what parse makes of a console.
func parser(parse func(console string) string) parsers.Parser {
	return func(_ context.Context, _ string, process capture.Capture) (*external.Output, error) {
		reader, err := process.Console.Open()
		if err != nil {
			return nil, err
		}
		defer reader.Close()
		console, err := io.ReadAll(reader)
		if err != nil {
			return nil, err
		}
		return adapters.ReadOutput(capture.Bytes(parse(string(console))), external.Reading{})
	}
}

func always(output string) parsers.Parser { return parser(func(string) string { return output }) }

func logged(console string) *cases.Case {
	return &cases.Case{Name: "till", Capture: capture.Capture{Console: capture.Bytes(console)}}
}

func between(before, after parsers.Parser, all ...*cases.Case) *job {
	session := &harness.Session{Board: progress.NewBoard(io.Discard)}
	return &job{session: session, before: side{parser: before}, after: side{parser: after}, cases: all}
}

func judged(t *testing.T, before, after parsers.Parser, one *cases.Case) *compare.Comparison {
	t.Helper()
	c, err := between(before, after, one).replayAll(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEachWitnessOutranksTheNext(t *testing.T) {
	one := logged(green)
	check := func(after parsers.Parser, class compare.Class, by compare.Source) {
		t.Helper()
		changes := judged(t, always(`{"opens": "ok", "pays": "skip"}`), after, one).Changes
		if last := changes[len(changes)-1]; last.Name != "pays" || last.Class != class || last.Witness != by {
			t.Errorf("want %s by %q: %+v", class, by, changes)
		}
	}
	passes := always(`{"opens": "ok", "pays": "ok"}`)
	check(parsers.Builtin(external.Reading{}), compare.Changed, "")
	check(passes, compare.Recovered, compare.OwnReading)
	one.Capture.Side = capture.Bytes(red)
	check(passes, compare.Changed, compare.Native)
	one.Expect = &truth.Expect{Tests: []truth.Test{
		{Name: "opens", Status: result.Passed}, {Name: "pays", Status: result.Skipped},
	}}
	check(passes, compare.Regressed, compare.Approved)
	one.Expect.Approved = new(false)
	check(passes, compare.Changed, compare.Native)
}

func TestNoResultTurnsGreenOnlyForARunThatEndedWell(t *testing.T) {
	exited := logged("prose\n")
	exited.Capture.Exit.Code = new(1)
	for name, c := range map[string]struct {
		one        *cases.Case
		falseGreen bool
	}{
		"green":               {logged(green), false},
		"in no known format":  {logged("prose\n"), false},
		"with a bad exit":     {exited, true},
		"red":                 {logged(red), true},
		"cut short":           {logged(strings.Replace(green, "1..2", "1..3", 1)), true},
		"cut after a failure": {logged("TAP version 13\nnot ok 1 - opens\n"), true},
	} {
		got := judged(t, always("null"), always(`{"passed": 2, "failed": 0}`), c.one)
		if got.Changes[0].FalseGreen != c.falseGreen || got.Holds() == c.falseGreen {
			t.Errorf("%s: %+v", name, got.Changes)
		}
	}
}

func TestARemarkThatAnEmptyCaptureAlsoGetsIsNoResult(t *testing.T) {
	giveUp := always(`{"error": "no summary", "suites": []}`)
	if c := judged(t, giveUp, giveUp, logged(red)); !strings.Contains(c.Void(), "neither side yields") {
		t.Errorf("%+v", c)
	}
	ownWords := parser(func(console string) string {
		if console == "" {
			return "{}"
		}
		return `{"opens": "good", "pays": "bad"}`
	})
	if c := judged(t, ownWords, ownWords, logged(red)); !c.Holds() {
		t.Errorf("%+v", c)
	}
}
