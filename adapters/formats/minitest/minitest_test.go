package minitest_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func TestPrintsPluginsAndInterrupts(t *testing.T) {
	const (
		header   = "# Running:\n\n"
		finished = "\nFinished in 0.1s, 1.0 runs/s, 1.0 assertions/s.\n\n"
		green    = "1 runs, 1 assertions, 0 failures, 0 errors, 0 skips\n"
		red      = "1 runs, 1 assertions, 1 failures, 0 errors, 0 skips\n"
		end      = finished + green
		a        = "A#test_a = "
		pass     = "0.00 s = .\n"
		failure  = "  1) Failure:\nA#test_a [a.rb:1]:\nno\n"
	)
	for name, c := range map[string]struct{ log, want string }{
		"a bare summary": {red, "failed: 1 failed"},
		"pride": {
			header + a + "0.00 s = *\n\nFabulous run in 0.1s, 1.0 runs/s\n" + green, "passed: 1 passed",
		},
		"a name among the dots":     {header + "B#test_b = 1\n." + end, "passed: 1 passed"},
		"a test prints a result":    {header + a + "x\nB#test_b = " + pass + pass + end, "passed: 1 passed"},
		"a test prints a section":   {header + "Failure:\nB#test_b:\nno\n." + end, "passed: 1 passed"},
		"a message holds a summary": {header + finished + failure + green + "\n" + red, "failed: 1 failed"},
		"an interrupt":              {header + ".Interrupted. Exiting...\n" + end, "untrusted: 1 passed, doubted"},
		"a kill, and another run":   {header + ".\n" + header + end, "untrusted: 1 passed, doubted"},
		"parallel tests are killed": {header + a + "A#test_b = 0.00 s = F\n", "failed: no tests counted, doubted"},

		"namesakes fail": {
			header + finished + failure + "\n" + failure + "\n2 runs, 2 assertions, 2 failures, 0 errors, 0 skips",
			"failed: 2 failed",
		},
		"-Werror": {"2 runs, 2 assertions, 0 failures, 0 errors, 0 skips, 1 warnings", "failed: 1 passed, 1 failed"},
	} {
		got := formattest.Verdict(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
