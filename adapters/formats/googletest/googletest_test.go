package googletest_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func TestCrashesAndOtherCompilers(t *testing.T) {
	const (
		header  = "[==========] Running 1 test from 1 test suite.\n"
		run     = "[ RUN      ] A.b\n"
		ok      = "[       OK ] A.b (0 ms)\n"
		ran     = "[==========] 1 test from 1 test suite ran. (0 ms total)\n"
		green   = ran + "[  PASSED  ] 1 test.\n"
		red     = ran + "[  PASSED  ] 0 tests.\n"
		other   = header + "[ RUN      ] C.d\n[       OK ] C.d (0 ms)\n" + green
		failure = "a.cc(7): error: Value of: x\n  Actual: false\nExpected: true\n"
		failed  = "[  FAILED  ] A.b (0 ms)\n"
	)
	for name, c := range map[string]struct{ log, want string }{
		"a bare summary": {green, "passed: 1 passed"},
		"the tail lists a failure": {
			red + "[  FAILED  ] 1 test, listed below:\n[  FAILED  ] A.b\n", "failed: 1 failed",
		},
		"a crash, and another binary": {header + run + other, "failed: 1 passed, 1 failed, doubted"},
		"a test runs another binary":  {header + run + other + ok + green, "passed: 1 passed"},
		"Microsoft's failure":         {header + run + failure + failed + red, "failed: 1 failed"},
		"and one in a hook":           {header + failure + run + ok + green, "failed: 1 passed"},
		"and one in brief output":     {failure + green, "failed: 1 passed"},
		"a hook runs a compiler":      {header + "a.cc:7: error: no\n" + run + ok + green, "passed: 1 passed"},
		"a crash in brief output":     {green + "a.cc:7: Failure\n" + failed, "failed: 1 passed, 1 failed, doubted"},

		"a death test's child prints its banner": {
			header + run + "Running main() from gtest_main.cc\n" + ok + green, "passed: 1 passed",
		},
		"a shard names another's disabled test": {
			header + run + ok + "[ DISABLED ] A.DISABLED_c\n" + green, "passed: 1 passed, 1 skipped",
		},
		"a name with a space and a dot": {
			header + "[ RUN      ] A/long int.b 1.5\n[       OK ] A/long int.b 1.5 (0 ms)\n" + green,
			"passed: 1 passed",
		},
		"an iteration lacks its header": {
			header + run + ok + green + "Repeating all tests (iteration 2) . . .\n" + run + failed + red,
			"failed: 1 failed",
		},
		"an iteration is cut short": {
			header + run + ok + green + "Repeating all tests (iteration 2) . . .\n" + header,
			"untrusted: 1 passed, doubted",
		},
	} {
		got := formattest.Verdict(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
