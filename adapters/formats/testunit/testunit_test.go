package testunit_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func TestSummariesAndLookAlikes(t *testing.T) {
	const (
		header   = "Loaded suite a_test\nStarted\n"
		verbose  = header + "ATest: \n"
		finished = "\nFinished in 5.1e-05 seconds.\n"
		green    = "1 tests, 1 assertions, 0 failures, 0 errors, 0 pendings, 0 omissions, 0 notifications\n"
		red      = "1 tests, 1 assertions, 1 failures, 0 errors, 0 pendings, 0 omissions, 0 notifications\n"
		rule     = "========================================\n"
		failure  = rule + "Failure: test: f(X): y(ATest): no.\na_test.rb:3:in `test'\n" + rule
		pass     = ".: (0.000100)\n"
		end      = finished + green
	)
	for name, c := range map[string]struct{ log, want string }{
		"a bare summary": {red, "failed: 1 failed"},
		"Ruby 1.9": {
			header + finished + "2 tests, 2 assertions, 0 failures, 0 errors, 1 skips", "passed: 1 passed, 1 skipped",
		},
		"a section is missing":    {header + "F" + finished + red, "failed: 1 failed, doubted"},
		"a kill, and another run": {header + ".\n" + header + end, "untrusted: 1 passed, doubted"},
		"no header after green":   {header + end + failure + finished + red, "failed: 1 passed, 1 failed"},
		"a name with no tab":      {verbose + "  test: a: b:" + pass + end, "passed: 1 passed"},
		"spaces for tabs":         {verbose + "  test_a:     hello\n" + pass + end, "passed: 1 passed"},
		"a test prints a heading": {header + ".\nATest: \n  test_b:\t1\n" + end, "passed: 1 passed"},
		"a test prints the end":   {verbose + "  test_a:\t" + finished + red + pass + end, "passed: 1 passed"},

		"a name that holds a class": {
			verbose + "  test: f(X): y:\tF\n" + failure + ": (0.000100)\n" + finished + red, "failed: 1 failed",
		},
		"an interrupt": {header + end + "a_test.rb:5:in `sleep': Interrupt\n", "untrusted: 1 passed, doubted"},
	} {
		got := formattest.Verdict(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
