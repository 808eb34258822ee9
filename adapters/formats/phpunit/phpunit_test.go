package phpunit_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters"
)

const (
	banner   = "PHPUnit 9.6.7 by Sebastian Bergmann and contributors.\n\n"
	runtime  = "Runtime:       PHP 8.2.37\n\n"
	took     = "\nTime: 00:00.012, Memory: 6.00 MB\n\n"
	ok       = "OK (1 test, 1 assertion)\n"
	one      = ".      1 / 1 (100%)\n" + took
	green    = banner + one + ok
	teamcity = "##teamcity[testStarted name='a']\n##teamcity[testFinished name='a']\n"
	tap      = "TAP version 13\n1..1\nok 1 - a\n"
)

func TestRuns(t *testing.T) {
	for name, c := range map[string]struct{ log, want string }{
		"a bare summary": {
			"Tests: 3, Assertions: 2, Failures: 1, Risky: 1.\n", "phpunit: failed, 2 passed, 1 failed",
		},
		"an unknown outcome":       {"Tests: 3, Assertions: 2, Broken: 1.\n", "phpunit: untrusted, 3 passed"},
		"--version before a run":   {banner + green, "phpunit: passed, 1 passed"},
		"or before another runner": {banner + tap, "tap: passed, 1 passed; a"},
		"or before other marks": {
			banner + "lint\nstyle\n\n...  3 / 3 (100%)\n" + green, "phpunit: passed, 1 passed",
		},
		"--teamcity counts once":    {banner + runtime + teamcity + took + ok, "teamcity: passed, 1 passed; a"},
		"no tests":                  {banner + "No tests executed!\n", "phpunit: untrusted, no tests counted"},
		"exit(0) in a test":         {banner + ".WF", "phpunit: untrusted, no tests counted"},
		"in the first of a second":  {green + banner, "phpunit: untrusted, 1 passed"},
		"a killed run and the next": {banner + "..\n" + green, "phpunit: untrusted, 1 passed"},
		"a fatal error":             {banner + "..PHP Fatal error:  no memory\n", "phpunit: failed, no tests counted"},
		"that of a child process":   {banner + ".\nPHP Fatal error:  no\n" + one + ok, "phpunit: passed, 1 passed"},
		"a crash after the banner":  {banner + "Segmentation fault\n" + green, "phpunit: untrusted, 1 passed"},
		"a test prints a summary": {
			banner + ".\n" + took + ok + ".   2 / 2 (100%)\n" + took + "OK (2 tests, 2 assertions)\n",
			"phpunit: passed, 2 passed",
		},
		"or another runner": {banner + ".\n1..1\nnot ok 1 - a\n" + one + ok, "phpunit: passed, 1 passed"},
		"notices come before the marks": {
			banner + "Deprecated: a\nDeprecated: b\n" + one + "There was 1 failure:\n\n1) A::testB\nno\n\n" +
				"FAILURES!\nTests: 1, Assertions: 1, Failures: 1.\n",
			"phpunit: failed, 1 failed; A > testB",
		},
		"testdox ends in its first risky test": {
			banner + "A\n ⚠ B\n ☢ C\n" + took + "Tests: 2, Assertions: 1, Warnings: 1, Risky: 1.\n",
			"phpunit: untrusted, 2 passed; A > B; A > C",
		},
		"or in its second, so that the first stopped nothing": {
			banner + "A\n ☢ B\n ☢ C\n" + took + "Tests: 2, Assertions: 0, Risky: 2.\n",
			"phpunit: passed, 2 passed; A > B; A > C",
		},
		"an empty class is no pass": {
			banner + one + "There was 1 warning:\n\n1) Warning\nNo tests found in class \"A\".\n\n" +
				"WARNINGS!\nTests: 1, Assertions: 0, Warnings: 1.\n",
			"phpunit: untrusted, 1 skipped; Warning",
		},
		"a bad provider is an error of the run since 10": {
			banner + one + "There was 1 PHPUnit error:\n\n1) A::testB\nThe data provider is invalid\n\n" +
				"ERRORS!\nTests: 1, Assertions: 1, Errors: 1.\n",
			"phpunit: failed, 1 passed",
		},
		"a failed test is risky too": {
			banner + one +
				"There was 1 failure:\n\n1) A::testB\nno\n\n--\n\nThere was 1 risky test:\n\n1) A::testB\nprints\n\n" +
				"FAILURES!\nTests: 1, Assertions: 1, Failures: 1, Risky: 1.\n",
			"phpunit: failed, 1 failed; A > testB",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := adapters.Read(strings.NewReader(c.log), adapters.Options{})
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprintf("%s: %s, %s", report.Format, report.Verdict(), report.Counts)
			for _, test := range report.Tests {
				got += "; " + test.FullName()
			}
			if got != c.want {
				t.Errorf("got %s %q %v\nwant %s", got, report.Reasons(), report.Errors, c.want)
			}
		})
	}
}
