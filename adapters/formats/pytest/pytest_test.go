package pytest_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"runparity/adapters"
	"runparity/adapters/result"
	"runparity/fixtures/live"
)

const header = "=== test session starts ===\n"

func read(t testing.TB, output string) *result.Report {
	t.Helper()
	report, err := adapters.Read(strings.NewReader(output), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func describe(report *result.Report) string {
	parts := []string{string(report.Verdict()), report.Counts.String()}
	if !report.Trusted() {
		parts = append(parts, "doubted")
	}
	for _, test := range report.Tests {
		parts = append(parts, fmt.Sprintf("%s %s", test.FullName(), test.Status))
	}
	for _, failure := range report.Errors {
		parts = append(parts, failure.String())
	}
	return strings.Join(parts, " | ")
}

func TestConsole(t *testing.T) {
	for name, c := range map[string]struct{ output, want string }{
		"a test under -s prints a summary and the process dies": {
			header + "collected 3 items\n\na.py .\n=== 1 passed in 0.01s ===\n",
			"untrusted | 1 passed | doubted",
		},
		"a pass under another Python is no rerun": {
			header + "platform linux -- Python 3.9.1, pytest-8.0.0, pluggy-1.4.0\nrootdir: /app\na.py::test_a FAILED\n=== 1 failed in 0.01s ===\n" +
				header + "platform linux -- Python 3.12.1, pytest-8.0.0, pluggy-1.4.0\nrootdir: /app\na.py::test_a PASSED\n=== 1 passed in 0.01s ===\n",
			"failed | 1 passed, 1 failed | a.py > test_a failed | a.py > test_a passed",
		},
		"too little coverage after captured output": {
			header + "collected 1 item\n\na.py . [100%]\n=== PASSES ===\n___ test_a ___\n--- Captured stdout call ---\nhi\n" +
				"--- coverage: platform linux, python 3.9.1-final-0 ---\nFAIL Required test coverage of 90% not reached.\n=== 1 passed in 0.01s ===\n",
			"failed | 1 passed | FAIL Required test coverage of 90% not reached.",
		},
		"an expected failure in pytest 3": {
			header + "collected 1 item\n\na.py::test_a xfail [100%]\n=== 1 xfailed in 0.01 seconds ===\n",
			"untrusted | 1 pending | a.py > test_a pending",
		},
		"a test under -sv prints a verdict of its own": {
			header + "collected 1 item\n\na.py::test_a PASSED\nFAILEDcleaning up\n\n=== short test summary info ===\nFAILED a.py::test_a - no\n=== 1 failed in 0.01s ===\n",
			"failed | 1 failed | doubted | a.py > test_a failed",
		},
		"a passing test prints a red session": {
			header + "collected 1 item\n\na.py . [100%]\n=== PASSES ===\n___ test_a ___\n--- Captured stdout call ---\n" +
				header + "collected 1 item\n\nb.py F [100%]\n=== 1 failed in 0.01s ===\n=== 1 passed in 0.02s ===\n",
			"passed | 1 passed",
		},
		"a session that a test printed is interrupted before its banner": {
			header + "collected 1 item\n\na.py . [100%]\n=== PASSES ===\n___ test_a ___\n--- Captured stdout call ---\n" +
				"!!! KeyboardInterrupt !!!\n=== short test summary info ===\nPASSED a.py::test_a\n=== 1 passed in 0.02s ===\n",
			"passed | 1 passed | a.py > test_a passed",
		},
		"a log ends within a session that a passing test printed": {
			header + "collected 1 item\n\na.py . [100%]\n=== PASSES ===\n___ test_a ___\n--- Captured stdout call ---\n" +
				header + "collected 2 items\n\nb.py::test_b FAILED [ 50%]\n",
			"untrusted | 1 passed | doubted",
		},
		"a message quotes a banner": {
			header + "collected 1 item\n\na.py F [100%]\n=== FAILURES ===\n___ test_a ___\nE   " + header +
				"a.py:3: OSError\n=== 1 failed in 0.02s ===\n",
			"failed | 1 failed | a.py > test_a failed",
		},
		"a real run in tmp_path is no session of pytester": {
			header + "rootdir: /tmp/pytest-of-dev/pytest-0/test_ci0\ncollected 1 item\n\na.py . [100%]\n" +
				"=== 1 passed in 0.02s ===\n",
			"passed | 1 passed",
		},
		"a killed run under -q does not take the summary of the next": {
			"... [ 50%]\n" + header + "collected 1 item\n\nb.py . [100%]\n=== PASSES ===\n--- Captured stdout call ---\n" +
				"=== 1 failed in 0.01s ===\n=== 1 passed in 0.02s ===\n",
			"untrusted | 4 passed | doubted",
		},
		"-x in pytest 4": {
			header + "collected 3 items\n\na.py .F\n=== FAILURES ===\n___ test_b ___\na.py:3: OSError\n" +
				"=== 1 failed, 1 passed in 0.02 seconds ===\n",
			"failed | 1 passed, 1 failed | a.py > test_b failed",
		},
		"a killed run is followed by a green one": {
			header + "collected 2 items\n\na.py::test_a " + header + "collected 1 item\n\nb.py::test_b PASSED [100%]\n=== 1 passed in 0.01s ===\n",
			"failed | 1 passed, 1 failed | doubted | a.py > test_a failed | b.py > test_b passed",
		},
		"the same ids under another rootdir add up": {
			header + "rootdir: /api\ncollected 1 item\n\na.py::test_a FAILED [100%]\n=== 1 failed in 0.01s ===\n" +
				header + "rootdir: /web\ncollected 1 item\n\na.py::test_a PASSED [100%]\n=== 1 passed in 0.01s ===\n",
			"failed | 1 passed, 1 failed | a.py > test_a failed | a.py > test_a passed",
		},
		"an interruption under -q": {
			"..\n!!! KeyboardInterrupt !!!\n/a.py:3: KeyboardInterrupt\n2 passed in 0.51s\n",
			"untrusted | 2 passed | doubted",
		},
		"-qq has no summary": {"..s [100%]\n", "untrusted | 2 passed, 1 skipped | doubted"},
		"another runner follows -qq": {
			"..s   [100%]\nrunning 1 test\ntest a ... FAILED\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured\n",
			"failed | 2 passed, 1 failed, 1 skipped | doubted | a failed",
		},
		"-q follows -qq": {
			".F   [100%]\n=== short test summary info ===\nFAILED a.py::test_a - no\n...   [100%]\n3 passed in 0.01s\n",
			"failed | 4 passed, 1 failed | doubted | a.py > test_a failed",
		},
		"a reason opens with a bracket": {
			"xxx   [100%]\n=== short test summary info ===\nXFAIL a.py::test_a - [NOTRUN] \nXFAIL a.py::test_b[1] - [NOTRUN] \nXFAIL a.py::test_c - [bug 4]\n3 xfailed in 0.01s\n",
			"untrusted | 3 pending | a.py > test_a pending | a.py > test_b[1] pending | a.py > test_c pending",
		},
		"a result line is lost": {
			header + "collected 2 items\n\na.py::test_b PASSED [100%]\n=== 2 passed in 0.01s ===\n",
			"untrusted | 2 passed | doubted | a.py > test_b passed",
		},
		"a teardown error without a traceback counts once": {
			header + "collected 2 items\n\na.py .E. [100%]\n=== short test summary info ===\nERROR a.py::test_a - OSError\n=== 2 passed, 1 error in 0.01s ===\n",
			"failed | 1 passed, 1 failed | a.py > test_a failed",
		},
		"a collection error under -q --tb=no": {
			"=== short test summary info ===\nERROR a.py - NameError: x\n!!! Interrupted: 1 error during collection !!!\n1 error in 0.10s\n",
			"failed | no tests counted | a.py: NameError: x",
		},
		"a collection error that only the totals show": {
			".E [100%]\n1 passed, 2 errors in 0.10s\n",
			"failed | 1 passed, 1 failed | error during collection",
		},
		"the tail of a log": {
			"FAILED a - b.py::test_a[x - y] - KeyError: 'a::b'\n=== 1 failed, 8 passed in 61.00s (0:01:01) ===\n",
			"failed | 8 passed, 1 failed | a - b.py > test_a[x - y] failed",
		},
		"a test that is collected twice": {
			header + "collected 2 items\n\na.py::test_a PASSED [100%]\na.py::test_a FAILED [100%]\n=== 1 failed, 1 passed in 0.01s ===\n",
			"failed | 1 passed, 1 failed | a.py > test_a passed | a.py > test_a failed",
		},
		"inherited tests and the items of plugins": {
			header + "collected 2 items\n\na.py::TestA::test_a <- base.py PASSED [ 50%]\nflows.yaml::log in twice PASSED [100%]\n=== 2 passed in 0.01s ===\n",
			"passed | 2 passed | a.py > TestA > test_a passed | flows.yaml > log in twice passed",
		},
		"coverage is too low": {
			header + "collected 1 item\n\na.py . [100%]\n=== tests coverage ===\nFAIL Required test coverage of 90% not reached. Total coverage: 50.00%\n=== 1 passed in 0.01s ===\n",
			"failed | 1 passed | FAIL Required test coverage of 90% not reached. Total coverage: 50.00%",
		},
		"only collecting passes nothing": {
			header + "collected 2 items\n\n<Module a.py>\n=== 2 tests collected in 0.01s ===\n",
			"untrusted | no tests counted",
		},
	} {
		if got := describe(read(t, c.output)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestSessionsPastTheLimitsOfNesting(t *testing.T) {
	const (
		outer   = header + "rootdir: /app\ncollected 30 items\n\na.py "
		inner   = header + "rootdir: /tmp/pytest-of-dev/pytest-0/test_a0\ncollected 2 items\n\nb.py F\n"
		summary = "=== 30 passed in 0.02s ===\n"
	)
	flood := strings.Repeat("a line of a log\n", 100_000)
	for name, c := range map[string]struct{ output, want string }{
		"many die in a row":   {outer + strings.Repeat(inner+".", 30) + "\n" + summary, "passed | 30 passed"},
		"a long one is whole": {outer + inner + flood + "=== 2 failed in 0.01s ===\n" + summary, "passed | 30 passed"},
		"a long one is cut":   {outer + inner + flood + summary, "untrusted | 30 passed | doubted"},
		"a long guess is wrong": {
			outer + "\n=== FAILURES ===\n___ test_a ___\na.py:1: OSError\n--- Captured log call ---\n" + flood +
				"=== 1 failed, 29 passed in 0.02s ===\n",
			"failed | 29 passed, 1 failed | a.py > test_a failed",
		},
	} {
		if got := describe(read(t, c.output)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestReasonsAndDurations(t *testing.T) {
	report := read(t, header+"collected 2 items\n\na.py::test_a SKIPPED (the ferry (north)\ndoes not run)   [ 50%]\na.py::test_b PASSED [100%]\n"+
		"=== slowest 2 durations ===\n1.50s call     a.py::test_b\n0.25s setup    a.py::test_b\n=== 1 passed, 1 skipped in 1.80s ===\n")
	if reason, took := report.Tests[0].Shape().Message, report.Tests[1].Duration; reason != "the ferry (north) does not run" || took != 1750*time.Millisecond {
		t.Errorf("%q, %s", reason, took)
	}
}

func recorded(t testing.TB, path string) string {
	t.Helper()
	output, err := os.ReadFile(live.Path("cases", "pytest", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func TestTheReportLogGivesTheTracesOfTheConsole(t *testing.T) {
	logged := read(t, recorded(t, "reportlog-outcomes/output.jsonl")).Tests
	for _, printed := range read(t, recorded(t, "verbose-outcomes/output.log")).Tests {
		at := slices.IndexFunc(logged, func(test *result.Test) bool { return test.Key() == printed.Key() })
		if at < 0 || logged[at].Shape() != printed.Shape() && printed.Status == result.Failed || logged[at].Line == 0 || !logged[at].Timed {
			t.Errorf("%s: the console has %+q", printed.ID, printed.Shape())
		}
	}
}

func TestADamagedRecordKeepsTheOtherResults(t *testing.T) {
	records := strings.SplitAfter(recorded(t, "reportlog-reruns/output.jsonl"), "\n")
	last := len(records) - 4
	records[last] = records[last][:40] + "\n"
	report := read(t, strings.Join(records, ""))
	if len(report.Tests) != 3 || report.Trusted() || !strings.HasPrefix(report.Reasons()[0], fmt.Sprintf("line %d:", last+1)) {
		t.Errorf("%s %q", describe(report), report.Reasons())
	}
}

func BenchmarkVerboseConsole(b *testing.B) {
	const tests = 200_000
	var output strings.Builder
	output.WriteString(header)
	for i := range tests {
		fmt.Fprintf(&output, "tests/test_%d.py::TestCrate::test_packs[%d] PASSED [%3d%%]\n", i/100, i, (i+1)*100/tests)
	}
	fmt.Fprintf(&output, "=== %d passed in 1.00s ===\n", tests)
	b.SetBytes(int64(output.Len()))
	for b.Loop() {
		if report := read(b, output.String()); len(report.Tests) != tests {
			b.Fatal(report.Counts)
		}
	}
}
