package exunit_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func TestSummariesOfEachVersion(t *testing.T) {
	const (
		header   = "Running ExUnit with seed: 1, max_cases: 4\n"
		finished = "\nFinished in 0.1 seconds (0.00s async, 0.1s sync)\n"
		green    = finished + "1 test, 0 failures\n"
		failure  = "\n  1) property adds (ATest)\n     test/a_test.exs:3\n     no\n\n"
		module   = "ATest [test/a_test.exs]\n"
		bats     = "a.bats\n ✓ opens\n\n1 test, 0 failures\n"
	)
	for name, c := range map[string]struct{ log, want string }{
		"kinds of test": {
			"2 doctests, 1 property, 5 tests, 0 failures, 1 excluded, 1 invalid",
			"failed: 6 passed, 1 failed, 1 skipped",
		},
		"1.19": {"5 tests, 0 failures (2 excluded)", "passed: 5 passed, 2 skipped"},
		"1.20": {
			header + finished + "\nResult: 3 passed (2 tests, 1 doctest), 1 excluded", "passed: 3 passed, 1 skipped",
		},
		"1.20, red": {
			header + failure + finished + "\nResult: 2/3 passed\nFailed: 1 property\n", "failed: 2 passed, 1 failed",
		},
		"a kind of one's own": {header + finished + "2 scenarios, 1 test, 0 failures", "passed: 3 passed"},
		"apps add up": {
			"2 tests, 0 failures, 2 invalid\n3 tests, 0 failures", "failed: 3 passed, 2 failed",
		},
		"a test prints a summary": {"9 tests, 0 failures\n." + green, "passed: 1 passed"},
		"and another fails": {
			"9 tests, 0 failures\n" + failure + finished + "1 test, 1 failure", "failed: 1 failed",
		},
		"a section is missing":    {header + finished + "1 test, 1 failure", "failed: 1 failed, doubted"},
		"a kill, and another run": {header + ".\n" + header + green, "untrusted: 1 passed, doubted"},
		"bats alone":              {bats, "passed: 1 passed"},
		"bats first":              {bats + ".." + finished + "2 tests, 0 failures", "passed: 3 passed"},

		"the next app is broken": {
			green + "== Compilation error in file test/b_test.exs ==\n", "failed: 1 passed, doubted",
		},
		"a name that ends like a result": {
			module + "  * test a (skipped) [L#3]\r  * test a (skipped) (0.1ms) [L#3]\n" + green, "passed: 1 passed",
		},
		"a log with no carriage returns": {
			module + "  * test a [L#3]  * test a (0.1ms) [L#3]\n" + green, "passed: 1 passed",
		},
	} {
		got := formattest.Verdict(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
