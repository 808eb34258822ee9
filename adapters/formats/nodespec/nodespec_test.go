package nodespec_test

import (
	"fmt"
	"os"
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

func summary(suites, pass, fail int) string {
	return fmt.Sprintf("ℹ tests %d\nℹ suites %d\nℹ pass %d\nℹ fail %d\nℹ cancelled 0\nℹ skipped 0\nℹ todo 0\nℹ duration_ms 9.5\n", pass+fail, suites, pass, fail)
}

func TestOutputs(t *testing.T) {
	const passed, failed, untrusted = result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted
	for _, c := range []struct {
		name, output string
		verdict      result.Verdict
		tests        string
	}{
		{"no summary", "▶ a\n  ✔ b (1.5ms)\n✔ a (2.5ms)\n", untrusted, "passed a > b"},
		{"a summary that counts more", "✔ a (1.5ms)\n" + summary(0, 2, 0), untrusted, "passed a"},
		{"a failure that the summary denies", "✔ a (1.5ms)\n✖ b (1.5ms)\n" + summary(0, 1, 0), failed, "passed a, failed b"},
		{"a throwing suite whose recap is cut", "✔ a (1.5ms)\n✖ b (1.5ms)\n" + summary(1, 1, 0), failed, "passed a"},
		{"lines padded by a terminal", strings.ReplaceAll("▶ a\n  ✔ b (1.5ms)\n✔ a (2.5ms)\n"+summary(1, 1, 0), "\n", "  \n"), passed, "passed a > b"},
		{"whole milliseconds", "✔ a (1ms)\n" + summary(0, 1, 0), passed, "passed a"},
		{"Node 18 closes a group with its mark", "▶ a\n  ✖ b (1.5ms)\n▶ a (2.5ms)\n" + summary(1, 0, 1), failed, "failed a > b"},
		{"results glued to output", "x▶ a\n..  ✔ b (1.5ms)\n✔ a (2.5ms)\ny" + summary(1, 1, 0), passed, "passed a > b"},
		{"too little coverage", "✔ a (1.5ms)\n" + summary(0, 1, 0) + "ℹ Error: 61.54% line coverage does not meet threshold of 90%.\n", failed, "passed a"},
		{"the tail of a log", summary(0, 5, 1) + "\n✖ failing tests:\n\ntest at a.js:1:1\n✖ b (1.5ms)\n  'no'\n", failed, "failed b"},
		{"a rerun after a recap", "✖ a (1.5ms)\n" + summary(0, 0, 1) + "\n✖ failing tests:\n\ntest at a.js:1:1\n✖ a (1.5ms)\n  'no'\n✔ a (1.2ms)\n" + summary(0, 1, 0), result.VerdictUntrusted, "passed a"},
		{"a printed failure inside a group", "▶ a\n✖ printed\n  ✔ b (1.5ms)\n✔ a (2.5ms)\n" + summary(1, 1, 0), passed, "passed a > b"},
		{"a red bare summary before a green run", "ℹ pass 0\nℹ fail 1\n✔ a (1.5ms)\n" + summary(0, 1, 0), failed, "passed a"},
		{"the later bare summary", "ℹ pass 3\nℹ fail 0\nℹ pass 2\nℹ fail 1\n", failed, ""},
		{"a bare summary with a timeout", "ℹ pass 3\nℹ fail 0\nℹ cancelled 1\n", failed, ""},
		{"a bare summary cut before its timeout", "ℹ tests 4\nℹ suites 0\nℹ pass 3\nℹ fail 0\n", untrusted, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := read(t, c.output)
			var tests []string
			for _, test := range report.Tests {
				tests = append(tests, test.Status.String()+" "+test.FullName())
			}
			if got := strings.Join(tests, ", "); got != c.tests || report.Verdict() != c.verdict {
				t.Errorf("got %s with %q %q, want %s with %q", report.Verdict(), got, report.Reasons(), c.verdict, c.tests)
			}
		})
	}
}

func TestSpecAndTAPGiveTheSameShapes(t *testing.T) {
	shapes := func(t *testing.T, name string) map[string]string {
		output, err := os.ReadFile(live.Path("cases", "node", name, "output.log"))
		if err != nil {
			t.Fatal(err)
		}
		byName := map[string]string{}
		for _, test := range read(t, string(output)).Tests {
			shape := test.Shape()
			byName[test.FullName()] = fmt.Sprintf("%s %q %q %q", test.Status, shape.Message, shape.Expected, shape.Actual)
		}
		return byName
	}
	for tap, others := range map[string][]string{
		"shop-node22-pipe-tap": {"shop-node20-pipe-tap", "shop-node22-pty-spec", "shop-node25-pipe-spec", "shop-node25-pty-spec"},
		"shapes-node22-tap":    {"shapes-node25-pty-spec", "shapes-node25-single-spec"},
		"outcomes-node22-tap":  {"outcomes-node22-single-tap", "outcomes-node25-spec"},
		"subtests-tap":         {"subtests-spec"},
	} {
		for _, other := range others {
			t.Run(other, func(t *testing.T) {
				if diff := cmp.Diff(shapes(t, tap), shapes(t, other)); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func BenchmarkRead(b *testing.B) {
	var output strings.Builder
	for suite := range 2000 {
		fmt.Fprintf(&output, "▶ suite %d\n", suite)
		for test := range 100 {
			fmt.Fprintf(&output, "  ✔ case %d (1.104729ms)\n", test)
		}
		fmt.Fprintf(&output, "✔ suite %d (9.5ms)\n", suite)
	}
	output.WriteString(summary(2000, 200_000, 0))
	b.SetBytes(int64(output.Len()))
	for b.Loop() {
		read(b, output.String())
	}
}
