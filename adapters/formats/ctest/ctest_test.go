package ctest_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func TestRunsAndTheirEnds(t *testing.T) {
	const (
		header = "Test project /build\n"
		aPass  = "    Start 1: a\n1/2 Test #1: a ......   Passed    0.01 sec\n"
		aFail  = "    Start 1: a\n1/2 Test #1: a ......***Failed    0.01 sec\n"
		bPass  = "    Start 2: b\n2/2 Test #2: b ......   Passed    0.01 sec\n"
		green  = "100% tests passed, 0 tests failed out of 2\n"
		red    = "50% tests passed, 1 tests failed out of 2\n"
		inner  = "Test project /build/inner\n    Start 1: x\n"
	)
	for name, c := range map[string]struct{ log, want string }{
		"a bare summary": {green, "passed: 2 passed"},

		"the tail lists a skip": {
			green + "The following tests did not run:\n\t  2 - b (Skipped)\n", "passed: 1 passed, 1 skipped",
		},
		"the head is missing":    {bPass + green, "passed: 2 passed"},
		"a result is missing":    {header + bPass + green, "untrusted: 2 passed, doubted"},
		"4.4 counts no failures": {header + aPass + bPass + "100% tests passed out of 2\n", "passed: 2 passed"},
		"a list before the run":  {header + "Total Tests: 2\n" + header + aPass + bPass + green, "passed: 2 passed"},
		"a kill, and another run": {
			header + aPass + "Test project /other\n" + aPass + bPass + green, "untrusted: 3 passed, doubted",
		},
		"two builds add up": {
			header + aFail + bPass + red + "Test project /other\n" + aPass + bPass + green,
			"failed: 3 passed, 1 failed",
		},
		"an inner run is killed": {header + aFail + inner + bPass + red, "failed: 1 passed, 1 failed"},
		"an inner run as long": {
			header + aFail + inner + aFail + bPass + red + bPass + red, "failed: 1 passed, 1 failed",
		},
		"a failure prints a start": {header + aFail + "    Start 7: x\n" + bPass + red, "failed: 1 passed, 1 failed"},
		"the stop time passes": {
			header + aPass + "100% tests passed, 0 tests failed out of 1\n", "untrusted: 1 passed, doubted",
		},
		"Windows breaks the line": {
			header + "1/2 Test #1: a ......Exit code 0xc0000135\n***Exception:   0.01 sec\n" + bPass + red,
			"failed: 1 passed, 1 failed",
		},
	} {
		got := formattest.Verdict(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
