package probe

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/harness/parsers"
	"runparity/parity/cases"
)

const (
	green = "TAP version 13\nok 1 - opens\nok 2 - counts\n1..2\n"
	red   = "TAP version 13\nok 1 - opens\nnot ok 2 - pays\n1..2\n"
)

// printing is a prober for a parser that prints what parse makes of a console. Where that is "crash", it crashes.
func printing(parse func(console string) string) *Prober {
	return &Prober{Parser: func(_ context.Context, _ string, process capture.Capture) (*external.Output, error) {
		var console bytes.Buffer
		if err := capture.Copy(&console, process.Console); err != nil {
			return nil, err
		}
		printed := parse(console.String())
		if printed == "crash" {
			output := external.NoResult()
			output.Crash = &external.Crash{Reason: "exited with 1", Stderr: "Traceback\nValueError\n"}
			return output, nil
		}
		return adapters.ReadOutput(capture.Bytes(printed), external.Reading{})
	}}
}

// byPattern prints a map from the second group of each match to the first.
func byPattern(pattern string) func(string) string {
	return func(console string) string {
		var entries []string
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(console, -1) {
			entries = append(entries, fmt.Sprintf("%q: %q", match[2], match[1]))
		}
		return "{" + strings.Join(entries, ",") + "}"
	}
}

var anchored = byPattern(`(?m)^(ok|not ok) \d+ - (.*)$`)

func read(t *testing.T, prober *Prober, console string) Original {
	t.Helper()
	original := Original{Case: &cases.Case{Name: "till"}}
	if err := prober.Read(t.Context(), &original, []byte(console)); err != nil {
		t.Fatal(err)
	}
	return original
}

func textOf(t *testing.T, fault *Fault, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	} else if fault == nil {
		return ""
	}
	return fault.Text + "; " + fault.Example
}

func TestEachPerturbationFindsTheParserThatItBreaks(t *testing.T) {
	unless := func(sign, printed, otherwise string) func(string) string {
		return func(console string) string {
			if strings.Contains(console, sign) {
				return printed
			}
			return otherwise
		}
	}
	const failure = `[{"name": "pays", "status": "failed", "message": "no coins"}]`
	for _, c := range []struct {
		perturbation, console string
		parse                 func(string) string
		want                  string
	}{
		{"colour", green, anchored, `2 tests lost; such as "counts"`},
		{"timestamps", green, anchored, `2 tests lost; such as "counts"`},
		{"crlf", green, anchored, `2 tests lost; "counts" becomes "counts\r"`},
		{"bom", green, anchored, ""},
		{"noise", green, anchored, ""},
		{"bom", red, unless("\ufeff", "crash", failure), "the parser exited with 1; ValueError"},
		{"colour", red, unless("\x1b", `{"pays": "ok"}`, failure), "a failed run turns green; "},
		{"noise", green, unless("npm", `{"a": "ok", "npm": "ok"}`, `{"a": "ok"}`), `1 test invented; such as "npm"`},
		{
			"crlf", red, unless("\r", strings.Replace(failure, "coins", `coins\r!`, 1), failure),
			`1 test with another shape; pays message: "no coins" becomes "no coins\r!"`,
		},
		{Truncate, red, anchored, "a failed run turns green when it is cut short; cut after line 2: 1 passed"},
		{Truncate, green, anchored, "a run that is cut short is green; cut after line 2: 1 passed"},
	} {
		prober := printing(c.parse)
		fault, _, err := prober.Try(t.Context(), c.perturbation, read(t, prober, c.console))
		if got := textOf(t, fault, err); got != c.want {
			t.Errorf("%s: got %q, want %q", c.perturbation, got, c.want)
		}
	}
}

func TestTheBuiltinReadersStandEveryPerturbation(t *testing.T) {
	prober := &Prober{Parser: parsers.Builtin(external.Reading{})}
	for _, perturbation := range Names() {
		fault, _, err := prober.Try(t.Context(), perturbation, read(t, prober, red))
		if got := textOf(t, fault, err); got != "" {
			t.Errorf("%s: %s", perturbation, got)
		}
	}
	if replays := int(prober.Replays.Load()); replays <= len(disguises) {
		t.Errorf("only %d captures were replayed", replays)
	}
}

func TestARedRunAfterAGreenOneMustStayRed(t *testing.T) {
	firstRunOnly := func(console string) string {
		first, _, _ := strings.Cut(console, "1..2")
		return anchored(first)
	}
	for want, prober := range map[string]*Prober{
		"a red run after a green one is green; after till": printing(firstRunOnly),
		"": {Parser: parsers.Builtin(external.Reading{})},
	} {
		second := read(t, prober, red)
		second.Green = new(read(t, prober, green))
		fault, _, err := prober.Try(t.Context(), Append, second)
		if got := textOf(t, fault, err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAReportFileIsAlteredOnlyAsFilesAre(t *testing.T) {
	const report = "<testsuite tests=\"1\">\n<testcase name=\"opens\"/>\n</testsuite>\n"
	prober := printing(func(console string) string {
		if console != report {
			return "crash"
		}
		return console
	})
	var found []string
	for _, one := range disguises {
		if fault, _, err := prober.Try(t.Context(), one.name, read(t, prober, report)); textOf(t, fault, err) != "" {
			found = append(found, one.name)
		}
	}
	if got := strings.Join(found, " "); got != "crlf bom" {
		t.Errorf("it was altered by %s", got)
	}
}
