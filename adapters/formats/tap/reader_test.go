package tap_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters"
	"runparity/adapters/result"
)

func readTAP(t testing.TB, stream string) *result.Report {
	t.Helper()
	report, err := adapters.Read(strings.NewReader(stream), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestStreams(t *testing.T) {
	const passed, failed, untrusted = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted
	for _, c := range []struct {
		name, stream string
		verdict      result.Verdict
		tests        string
		doubt        string
	}{
		{"points with no numbers", "1..2\nok\nnot ok a\n", failed, "passed , failed a", ""},
		{"bare points before their plan", "ok\nok\n1..2\n", passed, "passed , passed ", ""},
		{"a bare point that fills a gap", "1..3\nok 1 - a\nok\nok 3 - c\n", passed, "passed a, passed , passed c", ""},
		{"a bare failure past the plan", "1..1\nok\nnot ok\n", failed, "passed , failed ", "but 2 ran"},
		{"a point past the plan", "1..1\nok 1 - a\nok 2 - b\n", untrusted, "passed a, passed b", "but 2 ran"},
		{"a number used twice", "1..2\nok 1 - a\nok 1 - b\n", untrusted, "passed a, passed b", "line 3: test number 1 is used twice"},
		{"any order in TAP 14", "TAP version 14\n1..2\nok 2 - b\nok 1 - a\n", passed, "passed b, passed a", ""},
		{"only one order in TAP 13", "TAP version 13\n1..2\nok 2 - b\nok 1 - a\n", untrusted, "passed b, passed a", "where 1 is due"},
		{"a number outside the plan", "TAP version 14\n1..1\nok 5 - a\n", untrusted, "passed a", "the number 5"},
		{"a plan between tests", "ok 1 - a\n1..2\nok 2 - b\n", untrusted, "passed a, passed b", "between tests"},
		{"no plan", "TAP version 14\nok 1 - a\n", untrusted, "passed a", "no plan"},
		{"two streams add up", "1..1\nnot ok 1 - a\nok 1 - b\n1..1\n", failed, "failed a, passed b", ""},
		{"a red bare summary before a stream", "# pass 0\n# fail 1\nok 1 - a\n1..1\n", failed, "passed a", ""},
		{"a rerun replaces", "1..1\nnot ok 1 - a\n1..1\nok 1 - a\n", untrusted, "passed a", "--runs"},
		{"a word like a directive", "1..1\nnot ok 1 - lists # todos\n", failed, "failed lists # todos", ""},
		{"a directive after another #", "1..1\nnot ok 1 - bug #7 keeps # TODO notes\n", failed, "failed bug #7 keeps # TODO notes", ""},
		{"the same in TAP 14", "TAP version 14\n1..1\nnot ok 1 - bug #7 # SKIP it\n", failed, "failed bug #7 # SKIP it", ""},
		{"prove stops at a # within a word", "1..1\nnot ok 1 - Jar#fill # TODO\n", failed, "failed Jar#fill # TODO", ""},
		{"and TAP 14 does not", "TAP version 14\n1..1\nnot ok 1 - Jar#fill # TODO\n", untrusted, "pending Jar#fill", ""},
		{"a directive after an escaped #", "1..1\nnot ok 1 - bug \\#7 # TODO\n", untrusted, "pending bug #7", ""},
		{"a skip of bats after another #", "1..1\nok 1 bug #7 # skip\n", untrusted, "skipped bug #7", ""},
		{"a heading before the version", "# Subtest: a.js\nTAP version 13\nok 1 - b\n1..1\n", passed, "passed b", ""},
		{"a subtest that dies before another stream", "# Subtest: a\nKilled\nTAP version 13\nok 1 - b\n1..1\n", failed, "failed a, passed b", "no plan"},
		{"other text in a strict stream", "TAP version 13\npragma +strict\n1..1\noops\nok 1 - a\n", untrusted, "passed a", "line 4: this line is not TAP"},
		{"and once it is lax again", "TAP version 13\npragma +strict\npragma -strict\noops\nok 1 - a\n1..1\n", passed, "passed a", ""},
		{"and after its end", "TAP version 13\npragma +strict\n\n# note\nok 1 - a\n1..1\nDone.\n", passed, "passed a", ""},
		{
			"and after a strict subtest",
			"TAP version 14\n# Subtest: a\n    pragma +strict\n    ok 1 - b\n    1..1\nok 1 - a\n    oops\n1..1\n", passed, "passed a > b", "",
		},
		{"a failed skip with no version", "1..1\nnot ok 1 - a # SKIP\n", failed, "failed a", ""},
		{"a failed skip in TAP 14", "TAP version 14\n1..1\nnot ok 1 - a # Skipped: why\n", untrusted, "skipped a", ""},
		{"escapes", "TAP version 14\n1..1\nok 1 - a \\# b \\\\ # TODO\n", untrusted, `pending a # b \`, ""},
		{"a counter that the points deny", "TAP version 13\nok 1 a\n1..1\n# pass 1\n# fail 2\n", failed, "passed a", "says 2 failed"},
		{
			"subtests named only by their points",
			"TAP version 14\n        ok 1 - c\n        1..1\n    ok 1 - b\n    1..1\nok 1 - a\n1..1\n", passed, "passed a > b > c", "",
		},
		{"a heading at the child's indentation", "    # Subtest: a\n    ok 1 - b\n    1..1\nok 1 - a\n1..1\n", passed, "passed a > b", ""},
		{
			"braces after YAML",
			"TAP version 13\n1..2\nok 1 - a\n  ---\n  x: 1\n  ...\n{\n    1..1\n    ok 1 - b\n}\nok 2 - opens {\n", passed, "passed a > b, passed opens {", "",
		},
		{"a green parent over a red child", "# Subtest: a\n    not ok 1 - b\n    1..1\nok 1 - a\n1..1\n", failed, "failed a > b", ""},
		{"a green parent short of its plan", "# Subtest: a\n    1..2\n    ok 1 - b\nok 1 - a\n1..1\n", untrusted, "passed a > b", "but 1 ran"},
		{"a subtest that dies", "1..1\n# Subtest: a\n    ok 1 - b\n", failed, "passed a > b, failed a", "never closed"},
		{"a bail-out in a subtest", "1..1\n# Subtest: a\n    Bail out! no disk\nBail out! no disk\n", failed, "", "but 0 ran"},
		{"YAML that is never closed", "1..2\nok 1 - a\n  ---\n  x: 1\nnot ok 2 - b\n", failed, "passed a, failed b", "line 5: the YAML"},
		{"tape's tests are suites", "TAP version 13\n# a\nok 1 same\n# b\nok 2 same\n1..2\n", passed, "passed a > same, passed b > same", ""},
		{"bats beside a report", "1..2\nok 1 a # skip\nok 2 b # in 23 ms\n", passed, "skipped a, passed b", ""},
		{"a retry of bats", "1..1\nsuite /a.bats\nbegin 1 a\nbegin 1 a\nok 1 a\n", passed, "passed a", ""},
		{"a subtest of Test2 that skips all", "ok 1 - a {\n    1..0 # SKIP no disk\n}\n1..1\n", untrusted, "skipped a", ""},
		{
			"names that bats begins", "1..3\nsuite /a.bats\nbegin 1 - a\nok 1 - a\nbegin 2 b # todo c\nok 2 b # todo c\nbegin 3 d\nok 3 d # skip\n",
			passed, "passed - a, passed b # todo c, skipped d", "",
		},
		{"prove cut between files", "t/a.t .. \n1..1\nok 1 - a\nok\n", untrusted, "passed a", "before prove's result"},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := readTAP(t, c.stream)
			var tests []string
			for _, test := range report.Tests {
				tests = append(tests, test.Status.String()+" "+test.FullName())
			}
			if got := strings.Join(tests, ", "); got != c.tests || report.Verdict() != c.verdict {
				t.Errorf("got %s with %q, want %s with %q", report.Verdict(), got, c.verdict, c.tests)
			}
			if reasons := strings.Join(report.Reasons(), "\n"); !strings.Contains(reasons, c.doubt) || c.doubt == "" && reasons != "" {
				t.Errorf("got the reasons %q, want %q", reasons, c.doubt)
			}
		})
	}
}

func TestDiagnostics(t *testing.T) {
	for name, c := range map[string]struct {
		below string
		want  result.Shape
	}{
		"quoted scalars": {
			"  ---\n  message: \"a\\n\\u001b \\\"b\\\"\"\n  expected: 'it''s'\n  actual: \"\"\n  stack: at x\n  ...\n",
			result.Shape{Message: "a\n\x1b \"b\"", Expected: "it's", Trace: "at x"},
		},
		"the example of TAP 13": {
			"  ---\n  message: >-\n    First line\n    invalid\n  data:\n    got: Flirble\n    expect:\n      - a\n      - b\n  ...\n",
			result.Shape{Message: "First line invalid", Expected: "- a\n- b", Actual: "Flirble"},
		},
		"JavaScript that is no YAML": {
			"  ---\n    expected: 'it\\'s'\n    actual:   [Error: a: b]\n  ...\n",
			result.Shape{Expected: "it's", Actual: "[Error: a: b]"},
		},
		"AVA's details": {
			"  ---\n    details:\n      'Difference:': |-\n        - 1\n    message: ''\n  ...\n",
			result.Shape{Message: "'Difference:': |-\n  - 1"},
		},
		"Vitest's error": {
			"  ---\n  error:\n      name: \"AssertionError\"\n      message: \"1 is not 2\"\n  ...\n", result.Shape{Message: "1 is not 2"},
		},
		"Mocha's indented text": {
			"  stuck\n  Error: stuck\n      at a.js:1:1\n", result.Shape{Message: "stuck\nError: stuck\n    at a.js:1:1"},
		},
		"Perl values of several lines": {
			"#   Failed test 'a'\n#   at t/a.t line 2.\n#          got: 'x\n# y'\n#     expected: undef\n",
			result.Shape{Message: "         got: 'x\ny'\n    expected: undef", Trace: "at t/a.t line 2.", Expected: "undef", Actual: "x\ny"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := readTAP(t, "TAP version 13\nnot ok 1 - a\n"+c.below+"1..1\n")
			if diff := cmp.Diff(c.want, report.Tests[0].Shape()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNestingPastTheLimitIsDoubted(t *testing.T) {
	report := readTAP(t, "TAP version 14\n"+strings.Repeat("    ", 300)+"ok 1 - deep\nok 1 - a\n1..1\n")
	if reasons := strings.Join(report.Reasons(), "\n"); !strings.Contains(reasons, "nest deeper") {
		t.Errorf("got the reasons %q", reasons)
	}
}

func BenchmarkRead(b *testing.B) {
	var stream strings.Builder
	stream.WriteString("TAP version 13\n1..200000\n")
	for number := 1; number <= 200_000; number++ {
		if number%50 == 0 {
			fmt.Fprintf(&stream, "not ok %d - case %[1]d\n  ---\n  expected: 1\n  actual: 2\n  stack: |\n    at a.js:1:1\n  ...\n", number)
		} else {
			fmt.Fprintf(&stream, "ok %d - case %[1]d\n", number)
		}
	}
	b.SetBytes(int64(stream.Len()))
	for b.Loop() {
		readTAP(b, stream.String())
	}
}
