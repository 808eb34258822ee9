package unittest_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func section(title string) string {
	return strings.Repeat("=", 70) + "\n" + title + "\n" + strings.Repeat("-", 70) + "\nAssertionError: no\n\n"
}

func ran(tests int, verdict string) string {
	return fmt.Sprintf("%s\nRan %d tests in 0.1s\n\n%s\n", strings.Repeat("-", 70), tests, verdict)
}

func TestSummariesAreHeldAgainstWhatWasSeen(t *testing.T) {
	const (
		a, b  = "test_a (m.C.test_a) ... ", "test_b (m.C.test_b) ... "
		aPass = a + "ok\n"
	)
	const (
		found    = "Found 3 test(s).\n"
		tornDown = "Destroying test database for alias 'default'...\n"
		inner    = "test_i (n.D.test_i) ... "
	)
	errsA, failsInner := section("ERROR: test_a (m.C.test_a)"), section("FAIL: test_i (n.D.test_i)")
	failsA, banner := section("FAIL: test_a (m.C.test_a)"), strings.Repeat("=", 70)+"\nERROR: no cache\nretrying\n"
	for name, c := range map[string]struct{ log, want string }{
		"a summary alone": {ran(3, "OK (skipped=1)"), "passed: 2 passed, 1 skipped"},
		"nose's skips":    {ran(3, "OK (SKIP=1)"), "passed: 2 passed, 1 skipped"},
		"an unexpected success": {
			".u\n" + ran(2, "FAILED (unexpected successes=1)"), "failed: 1 passed, 1 failed",
		},
		"subtests exceed the total":  {ran(1, "FAILED (failures=3)"), "failed: 3 failed"},
		"no verdict":                 {"Ran 3 tests in 0.1s\n", "untrusted: no tests counted, doubted"},
		"nothing ran":                {ran(0, "NO TESTS RAN"), "untrusted: no tests counted"},
		"an unknown word":            {ran(3, "OK (crashed=1)"), "untrusted: 3 passed, doubted"},
		"FAILED for no reason":       {aPass + ran(1, "FAILED"), "failed: 1 passed"},
		"a skipped class is no test": {"s.\n" + ran(1, "OK (skipped=1)"), "passed: 1 passed, 1 skipped"},
		"a named failure is not replaced": {
			failsA + ran(1, "FAILED (failures=1)") + ran(1, "OK"), "failed: 1 passed, 1 failed",
		},
		"the top of the listing is lost": {aPass + ran(2, "OK"), "untrusted: 2 passed, doubted"},
		"a section is lost": {
			aPass + b + "FAIL\n" + ran(2, "FAILED (failures=1)"), "failed: 1 passed, 1 failed",
		},
		"cut in a heading":         {aPass + strings.Split(failsA, "-")[0], "failed: 1 failed, doubted"},
		"a mark is lost in output": {a + "okclosing\n" + b + "ok\n" + ran(2, "OK"), "passed: 2 passed"},
		"and could be either": {
			a + "okclosing\n" + b + "okclosing\n" + ran(2, "OK (expected failures=1)"),
			"untrusted: 1 passed, 1 pending, 2 other, doubted",
		},
		"a test prints a summary": {aPass + b + ".\n" + ran(1, "OK") + "ok\n" + ran(2, "OK"), "passed: 2 passed"},
		"absltest": {
			"Running tests under Python 3.12.1: python3\n[ RUN      ] C.test_a\n[       OK ] C.test_a\n" + ran(1, "OK"),
			"passed: 1 passed",
		},
		"a failure quotes one": {
			a + "FAIL\n" + failsA + ran(1, "OK") + ran(1, "FAILED (failures=1)"), "failed: 1 failed",
		},
		"a step that a test prints": {aPass + "loading ... ok\n" + b + "ok\n" + ran(2, "OK"), "passed: 2 passed"},
		"another tool's banner":     {banner + ran(1, "OK"), "passed: 1 passed"},
		"one of two namesakes fails": {
			a + "FAIL\n" + aPass + failsA + ran(2, "FAILED (failures=1)"), "failed: 1 passed, 1 failed",
		},
		"Django cannot pass a failure on": {
			aPass + "test_b (m.C) failed:\n\n    KeyError('x')\n", "failed: 1 passed, 1 failed, doubted",
		},
		"an error in tearDown names its test again": {
			a + "FAIL\n" + a + "ERROR\n" + b + "ok\n" + errsA + failsA + ran(2, "FAILED (failures=1, errors=1)"),
			"failed: 1 passed, 1 failed",
		},
		"so does a namesake that fails too": {
			a + "FAIL\n" + a + "FAIL\n" + failsA + failsA + ran(2, "FAILED (failures=2)"), "failed: 2 failed",
		},
		"a subtest's docstring ends like an id": {
			"test_a (m.C.test_a)\nUses f (os.path) ... \n  test_a (m.C.test_a) (i=1)\nUses f (os.path) ... FAIL\n" +
				failsA + ran(1, "FAILED (failures=1)"),
			"failed: 1 failed",
		},
		"a print is glued to a name": {
			"seeding" + a + "FAIL\n" + failsA + ran(1, "FAILED (failures=1)"), "failed: 1 failed",
		},
		"the first class is skipped, before Python 3.11": {
			"skipped 'no GIS'\ntest_a (m.C) ... ok\n" + ran(1, "OK (skipped=1)"), "passed: 1 passed",
		},
		"a test runs a suite that fails": {
			aPass + b + inner + "FAIL\n" + failsInner + ran(1, "FAILED (failures=1)") + "ok\n" + ran(2, "OK"),
			"passed: 2 passed",
		},
		"and is cut short after it": {
			aPass + b + inner + "ok\n" + ran(1, "OK") + "ok\n", "untrusted: 2 passed, doubted",
		},
		"a test dies, and the next run fails": {
			aPass + b + inner + "FAIL\n" + failsInner + ran(1, "FAILED (failures=1)"), "failed: 1 passed, 1 failed, 1 other, doubted",
		},
		"the next run opens with a docstring": {
			aPass + ran(1, "OK") + "test_b (m.C.test_b)\nAdds up. ... ok\n" + ran(1, "OK"), "passed: 2 passed",
		},
		"Django is interrupted": {found + "..\n" + ran(2, "OK"), "untrusted: 2 passed, doubted"},
		"after a skip": {
			found + ".s\n" + ran(2, "OK (skipped=1)"), "untrusted: 1 passed, 1 skipped, doubted",
		},
		"with its stdout buffered": {"..\n" + ran(2, "OK") + tornDown + found, "untrusted: 2 passed, doubted"},
		"in its second run": {
			found + ran(3, "OK") + tornDown + found + "..\n" + ran(2, "OK"), "untrusted: 2 passed, doubted",
		},
		"Django skips a class of two": {
			found + ".s\n" + ran(1, "OK (skipped=1)"), "passed: 1 passed, 1 skipped",
		},
		"Django follows plain unittest":            {aPass + ran(1, "OK") + found + ran(3, "OK"), "passed: 4 passed"},
		"or precedes it, with its stdout buffered": {ran(3, "OK") + found + aPass + ran(1, "OK"), "passed: 4 passed"},
		"stdout is flushed after the run": {
			aPass + ran(1, "OK") + "Segmentation fault\n", "untrusted: 1 passed, doubted",
		},
	} {
		got := formattest.Verdict(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestEveryTestKeepsItsDocstring(t *testing.T) {
	log := "test_a (m.C.test_a)\nSaves. ... ok\ntest_b (m.C.test_b)\nWaits. ... skipped 'later'\n" +
		"test_c (m.C.test_c)\nTalks. ... hello\nok\ntest_d (m.C.test_d) ... ok\n" +
		"test_e (m.C.test_e)\nIs lucky. ... unexpected success\n" + ran(5, "FAILED (skipped=1, unexpected successes=1)")
	report, err := adapters.Read(strings.NewReader(log), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, test := range report.Tests {
		got = append(got, test.Shape().Description)
	}
	if want := "Saves.|Waits.|Talks.||Is lucky."; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
