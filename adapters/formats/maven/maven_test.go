package maven_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters"
)

const (
	start   = "[INFO] Scanning for projects...\n"
	step    = "[INFO] --- exec:3.1.0:exec (lint) @ web ---\n"
	success = "[INFO] --------------------\n[INFO] BUILD SUCCESS\n"
	opening = "[INFO]  T E S T S\n[INFO] Running shop.CartTest\n"
	class   = "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.03 s -- in shop.CartTest\n"
	totals  = "[INFO] Results:\n[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n"
	green   = opening + class + totals
	failure = "[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0 s <<< FAILURE!" +
		" -- in shop.CartTest\n[ERROR] shop.CartTest.adds -- Time elapsed: 0 s <<< FAILURE!\njava.lang.AssertionError\n\n"
	redTotals = "[ERROR] Tests run: 1, Failures: 1, Errors: 0, Skipped: 0\n"
	red       = opening + failure + redTotals
	adds      = "; shop.CartTest > adds"
	tap       = "TAP version 13\n1..1\nok 1 - a\n"
)

func TestBuilds(t *testing.T) {
	for name, c := range map[string]struct{ log, want string }{
		"classes count once":          {green, "maven: passed, 3 passed"},
		"bare totals add up":          {redTotals + green, "maven: failed, 3 passed, 1 failed"},
		"the next module is broken":   {green + "[INFO] BUILD FAILURE", "maven: failed, 3 passed"},
		"modules have namesakes":      {red + red, "maven: failed, 2 failed" + adds + adds},
		"a cut between modules":       {start + green + step, "maven: untrusted, 3 passed"},
		"a killed build and the next": {start + opening + start + green + success, "maven: untrusted, 3 passed"},
		"tests are skipped": {
			start + "[INFO] Tests are skipped.\n" + success, "maven: untrusted, no tests counted",
		},
		"and run by a second build": {
			start + "[INFO] Tests are skipped.\n" + success + start + green + success, "maven: passed, 3 passed",
		},
		"a build with no tests is no run": {start + step + tap + success, "tap: passed, 1 passed; a"},
		"another runner between modules": {
			start + green + step + "TAP version 13\n1..1\nnot ok 1 - a\n" + green + success,
			"maven+tap: failed, 6 passed, 1 failed; a",
		},
		"a green one":                  {start + green + step + tap + success, "maven+tap: passed, 4 passed; a"},
		"and a cut":                    {start + green + step + tap + step, "maven+tap: untrusted, 4 passed; a"},
		"and a kill":                   {start + green + step + tap + start + success, "maven+tap: untrusted, 4 passed; a"},
		"a test prints another runner": {opening + "1..1\nnot ok 1 - a\n" + class + totals, "maven: passed, 3 passed"},
		"or the failure of another class": {
			opening + strings.ReplaceAll(failure, "Cart", "Inner") + redTotals + class + totals,
			"maven: passed, 3 passed",
		},
		"or the end of a build": {opening + totals + "[INFO] BUILD SUCCESS\n", "maven: untrusted, 3 passed"},
		"totals come as a class runs": {
			opening + opening + totals + class + totals + success, "maven: passed, 6 passed",
		},
		"a fork times out, is ignored": {
			green + "[ERROR] There was a timeout in the fork\n" + success, "maven: failed, 3 passed",
		},
		"-q hides the totals of flakes": {
			failure + "[ERROR]   Run 1: CartTest.adds:4\n", "maven: untrusted, 1 passed" + adds + " again",
		},
		"and their list": {
			failure + strings.ReplaceAll(failure, "adds", "pays") + "[ERROR] Failures: \n[ERROR] shop.CartTest.adds\n" +
				"[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Flakes: 1\n",
			"maven: failed, 1 passed, 1 failed" + adds + "; shop.CartTest > pays again",
		},
		"the plain format names all": {
			opening + class + "[INFO] adds(shop.CartTest)  Time elapsed: 0 s\n[INFO] pays(shop.CartTest) skipped\n" +
				"[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 1\n",
			"maven: passed, 1 passed, 1 skipped" + adds + "; shop.CartTest > pays",
		},
		"a tail has only the list": {
			"[ERROR] Failures: \n[ERROR]   CartTest.adds:4->check:9 no\n" + redTotals,
			"maven: failed, 1 failed; CartTest > adds",
		},
		"so has an old one": {
			"Results :\n\nFailed tests:   adds(shop.CartTest): no\n\n" + redTotals[len("[ERROR] "):],
			"maven: failed, 1 failed" + adds,
		},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := adapters.Read(strings.NewReader(c.log), adapters.Options{})
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprintf("%s: %s, %s", report.Format, report.Verdict(), report.Counts)
			for _, test := range report.Tests {
				got += "; " + test.FullName() + strings.Repeat(" again", int(test.Retries))
			}
			if got != c.want {
				t.Errorf("got %s %q %v\nwant %s", got, report.Reasons(), report.Errors, c.want)
			}
		})
	}
}
