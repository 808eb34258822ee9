package jserror_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/result"
	"runparity/fixtures/live"
)

func read(t testing.TB, output string) *result.Report {
	t.Helper()
	report, err := adapters.Read(strings.NewReader(output), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func recorded(t *testing.T, name string) string {
	t.Helper()
	paths, _ := filepath.Glob(live.Path("cases", name, "output.*"))
	output, err := os.ReadFile(strings.Join(paths, ""))
	if err != nil {
		t.Fatal(name, err)
	}
	return string(output)
}

func TestFormatsOfOneRunnerGiveFailuresOneNameAndMessage(t *testing.T) {
	for _, names := range [][]string{
		{"mocha/spec-awkward", "mocha/spec-awkward-parallel", "mocha/dot-awkward", "mocha/json-stream-awkward", "mocha/json-awkward"},
		{"jest/verbose-awkward", "jest/default-awkward-pty", "jest/json-awkward"},
		{"vitest/default-awkward", "vitest/verbose-awkward", "vitest/tree-awkward", "vitest/json-awkward"},
		{"vitest/default-awkward-v3", "vitest/default-awkward-v4-pty"},
	} {
		var first []string
		for _, name := range names {
			var failures []string
			for _, test := range read(t, recorded(t, name)).Tests {
				if test.Status == result.Failed {
					failures = append(failures, test.Joined(" ")+": "+test.Shape().Message)
				}
			}
			if slices.Sort(failures); first == nil {
				first = failures
			}
			if diff := cmp.Diff(first, failures); diff != "" || len(failures) < 5 {
				t.Errorf("%s has %d failures, against %s:\n%s", name, len(failures), names[0], diff)
			}
		}
	}
}

func TestPlacesAndValues(t *testing.T) {
	for _, c := range []struct{ name, test, file, expected, actual string }{
		{"mocha/spec-awkward", "kitchen > logs an object", "", "", ""},
		{"mocha/spec-awkward", "kitchen > oven > skips itself", "", "", ""},
		{"mocha/spec-awkward", "kitchen > compares menus", "", "{\n  \"soup\": 1\n  \"tea\": 3\n}", "{\n  \"soup\": 1\n  \"tea\": 2\n}"},
		{"jest/verbose-awkward-v29-pty", "kitchen > twins > has a twin", "kitchen.test.js", "", ""},
		{"jest/json-awkward", "kitchen > compares menus", "/home/dev/project/kitchen.test.js", `{"soup":1,"tea":3}`, `{"soup":1,"tea":2}`},
		{"jest/projects", "renders", "web/my page.test.js", "2", "1"},
		{"vitest/default-awkward", "kitchen > closed > is never run", "kitchen.test.js", "", ""},
		{"vitest/default-awkward", "kitchen > compares words", "kitchen.test.js", `"soup"`, `"tea"`},
		{"vitest/default-v3-no-colour", "train > crosses the Øresund", "train.test.js", "", ""},
		{"vitest/projects-colour", "renders", "my page.test.js", "2", "1"},
	} {
		if !slices.ContainsFunc(read(t, recorded(t, c.name)).Tests, func(test *result.Test) bool {
			return test.FullName() == c.test && test.File == c.file && test.Shape().Expected == c.expected && test.Shape().Actual == c.actual
		}) {
			t.Errorf("no test %+q", c)
		}
	}
}

// BenchmarkFailingNamesakes is the worst case for pairing errors with tests.
func BenchmarkFailingNamesakes(b *testing.B) {
	const n = 50_000
	each := func(format string) string {
		var text strings.Builder
		for i := range n {
			text.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i+1)))
		}
		return text.String()
	}
	for name, output := range map[string]string{
		"mocha": "\n\n  a\n" + each("    #) b\n") + fmt.Sprintf("\n\n  0 passing (1ms)\n  %d failing\n\n", n) +
			each("  #) a\n       b:\n     Error: #\n      at f (a.js:1:1)\n\n") + "\n\n",
		"jest": "FAIL ./a.test.js\n" + each("  ✕ b (1 ms)\n") + "\n" + each("  ● b\n\n    no #\n\n      at f (a.js:1:1)\n\n") +
			fmt.Sprintf("Test Suites: 1 failed, 1 total\nTests:       %d failed, %[1]d total\n", n),
		"vitest": " RUN  v5.1.2 /app\n" + each(" × a.test.js > b 1ms\n") + "⎯⎯ Failed Tests 1 ⎯⎯\n\n" +
			each(" FAIL  a.test.js > b\nError: #\n ❯ a.test.js:1:1\n\n⎯⎯[#/9]⎯\n\n") +
			fmt.Sprintf(" Test Files  1 failed (1)\n      Tests  %d failed (%[1]d)\n   Start at  07:09:39\n", n),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				if report := read(b, output); len(report.Tests) != n || !report.Trusted() {
					b.Fatal(len(report.Tests), report.Reasons())
				}
			}
		})
	}
}

func TestWhatFollowsAGreenSummaryCanFailTheRun(t *testing.T) {
	const (
		tape     = "TAP version 13\nok 1 a\n\n1..1\n# tests 1\n# pass  1\n\n# ok\n\n"
		spec     = "✔ a (1.5ms)\nℹ tests 1\nℹ pass 1\nℹ fail 0\nℹ duration_ms 5\n"
		jest     = "PASS ./a.test.js\nTest Suites: 1 passed, 1 total\nTests:       1 passed, 1 total\nTime:        1 s\nRan all test suites.\n"
		coverage = "ERROR: Coverage for lines (50%) does not meet global threshold (90%)\n"
		crash    = "/app/a.js:3\n    throw Error('late')\n    ^\n\nError: late\n    at x (/app/a.js:3:1)\n\nNode.js v22.1.0\n"
	)
	for log, want := range map[string]result.Verdict{
		tape + crash:                        result.VerdictFailed,
		tape + "> app@1.0.0 docs\n" + crash: result.VerdictFailed,
		tape + coverage:                     result.VerdictFailed,
		spec + coverage:                     result.VerdictFailed,
		jest + "Error: Jest: Got error running globalTeardown - /app/down.js, reason: no\n": result.VerdictFailed,
	} {
		if report := read(t, log); report.Verdict() != want || !report.Trusted() || report.Counts.Passed != 1 {
			t.Errorf("%q: got %s, %s, %q", log, report.Verdict(), report.Counts, report.Reasons())
		}
	}
}
