package adapters_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// sideTest takes "file|suite|…|name".
func sideTest(status, path string) string {
	parts := strings.Split(path, "|")
	suites := strings.ReplaceAll(fmt.Sprintf("%q", parts[1:len(parts)-1]), `" "`, `","`)
	return fmt.Sprintf(`{"runparity":1,"event":"test","status":%q,"file":%q,"suite":%s,"name":%q}`+"\n",
		status, parts[0], suites, parts[len(parts)-1])
}

func sidePasses(paths ...string) (records string) {
	for _, path := range paths {
		records += sideTest("passed", path)
	}
	return records
}

const sideEnd = `{"runparity":1,"event":"end"}` + "\n"

func TestResultsOfASideChannelHaveTheLinesOfTheConsole(t *testing.T) {
	const jestEnd = "\nTest Suites: 2 passed, 2 total\nTests:       2 passed, 2 total\n"
	const pytestDots = "a.py .F                    [100%]\n\n===== FAILURES =====\n_____ test_b _____\n\n" +
		"    def test_b():\n>       assert test_a()\nE       assert None\n\na.py:4: AssertionError\n" +
		"===== short test summary info =====\nFAILED a.py::test_b - assert None\n" +
		"===== 1 failed, 1 passed in 0.01s =====\n"
	for name, c := range map[string]struct{ side, console, want string }{
		"namesakes go by their files": {
			sidePasses("b/x.js|adds", "a/x.js|adds") + sideEnd,
			"PASS a/x.js\n  ✓ adds\n\nPASS b/x.js\n  ✓ adds\n" + jestEnd, "5 2",
		},
		"which may be spelled from elsewhere": {
			sidePasses("/app/b.js|adds", "/app/a.js|adds") + sideEnd,
			"PASS a.js\n  ✓ adds\n\nPASS b.js\n  ✓ adds\n" + jestEnd, "5 2",
		},
		"or else by their order": {
			sidePasses("a.js|adds", "b.js|adds") + sideEnd, "1..2\nok 1 - adds\nok 2 - adds\n", "2 3",
		},
		"and by their outcomes": {
			sidePasses("|adds") + sideTest("failed", "|adds") + sideEnd, "1..2\nnot ok 1 - adds\nok 2 - adds\n", "3 2",
		},
		"but not where one is missing": {sidePasses("|adds", "|adds") + sideEnd, "1..1\nok 1 - adds\n", "none none"},
		"suites may be joined": {
			sidePasses("|till|adds", "|cart|adds") + sideEnd, "1..2\nok 1 - cart adds\nok 2 - till > adds\n", "3 2",
		},
		"or left out": {sidePasses("|cart|adds") + sideEnd, "1..1\nok 1 - adds\n", "2"},
		"dots name no pass, nor does another's trace": {
			sidePasses("a.py|a.py|test_a") + sideTest("failed", "a.py|a.py|test_b") + sideEnd, pytestDots, "none 4-10",
		},
		"a reporter of the user's names tests": {
			sidePasses("|adds", "|adds two", "|cart|pays", "|till|pays", "|add", "|ships") + sideEnd,
			"[y] adds two\n[y] \x1b[1madds\x1b[0m\n[y] till: pays\n[y] cart: pays\nships…\n[y] ships\n", "2 1 4 3 none none",
		},
		"errors are matched too": {
			`{"runparity":1,"event":"error","message":"no disk"}` + "\n" + sideEnd, "1..1\nBail out! no disk\n", "2",
		},
		"a cut run has the last line": {sidePasses("|adds"), "starting\n.\n.\n", "none 3"},
		"totals have the summary": {
			sidePasses("|adds") + `{"runparity":1,"event":"end","counts":{"passed":2}}` + "\n",
			"\n  .\n\n  1 passing (1ms)\n\nbye\n", "none 4",
		},
		"a damaged record has no line": {sidePasses("|adds") + "{\n" + sideEnd, "1..1\nok 1 - adds\n", "2 none"},
		"nor has an empty console any": {sidePasses("|adds") + sideEnd, "", "none"},
	} {
		process := capture.Capture{Console: capture.Bytes(c.console), Side: capture.Bytes(c.side)}
		report, err := adapters.ReportOf(process, adapters.Reading{Runs: result.AllRuns})
		if got := spelled(allSpans(report)); err != nil || got != c.want {
			t.Errorf("%s: got %s, want %s (%v)", name, got, c.want, err)
		}
	}
}

func TestEveryCaseIsFoundInItsOwnConsole(t *testing.T) {
	eachCase(t, func(t *testing.T, c recorded) {
		if report := read(t, c.output); report != nil {
			// A doubt about a rerun is not raised again.
			report.Doubts = slices.DeleteFunc(report.Doubts, func(d result.Doubt) bool { return d.Kind == result.ReplacedRun })
			want := spelled(allSpans(report))
			adapters.Locate(report, capture.Capture{Console: capture.Bytes(c.output)})
			if got := spelled(allSpans(report)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}

func TestWithNoSpansTheConsoleIsNotOpened(t *testing.T) {
	process := capture.Capture{Side: capture.Bytes(sidePasses("|adds") + sideEnd)} // opening no console would panic
	report, err := adapters.ReportOf(process, adapters.Reading{NoSpans: true})
	if got := spelled(allSpans(report)); err != nil || got != "none" {
		t.Errorf("got the spans %s (%v)", got, err)
	}
}
