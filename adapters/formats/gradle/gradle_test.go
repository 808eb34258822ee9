package gradle_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters"
)

const (
	start   = "> Task :classes UP-TO-DATE\n"
	test    = "> Task :test\n"
	passes  = "\nCartTest > adds() PASSED\n\n"
	fails   = "\nCartTest > adds() FAILED\n    java.lang.AssertionError at CartTest.java:4\n\n"
	success = "BUILD SUCCESSFUL in 2s\n"
	failure = "BUILD FAILED in 2s\n"
	adds    = "; CartTest > adds()"
	tap     = "TAP version 13\n1..1\nok 1 - a\n"
)

func TestBuilds(t *testing.T) {
	for name, c := range map[string]struct{ log, want string }{
		"bare totals": {
			"5 tests completed, 1 failed, 1 skipped\n" + failure, "gradle: failed, 3 passed, 1 failed, 1 skipped",
		},
		"a green default build is no pass": {test + success, "gradle: untrusted, no tests counted"},
		"a cut between tasks":              {test + passes + "> Task :jar\n", "gradle: untrusted, 1 passed" + adds},
		"a test never finishes":            {test + "\nCartTest > adds() STARTED\n", "gradle: failed, 1 failed" + adds},
		"a killed build and the next": {
			start + "> Task :a:test\n" + passes + start + test + passes + success,
			"gradle: untrusted, 2 passed" + adds + adds,
		},
		"a later task fails": {test + passes + "> Task :jar FAILED\n" + failure, "gradle: failed, 1 passed" + adds},
		"ignoreFailures": {
			test + fails + "1 test completed, 1 failed\n" + success, "gradle: failed, 1 failed" + adds,
		},
		"a project is cached": {
			"> Task :a:test FROM-CACHE\n" + test + passes + success, "gradle: untrusted, 1 passed" + adds,
		},
		"or has no tests, or only checks them": {
			"> Task :a:test NO-SOURCE\n> Task :checkstyleTest UP-TO-DATE\n" + test + passes + success,
			"gradle: passed, 1 passed" + adds,
		},
		"old headers": {
			":a:test UP-TO-DATE\n:test\n" + passes + success, "gradle: untrusted, 1 passed" + adds,
		},
		"a build with no tests is no run": {start + success + tap, "tap: passed, 1 passed; a"},
		"a task starts another runner":    {start + test + tap + success, "tap: passed, 1 passed; a"},
		"after the tests": {
			test + passes + "> Task :lint\n" + tap + success, "gradle+tap: passed, 2 passed" + adds + "; a",
		},
		"and is cut": {test + passes + "> Task :lint\n" + tap, "gradle+tap: untrusted, 2 passed" + adds + "; a"},
		"a test prints another runner": {
			test + "\nCartTest > adds() STANDARD_OUT\n    ##teamcity[testFailed name='a']\n" + passes + success,
			"gradle: passed, 1 passed" + adds,
		},
		"totals stand under another header": {
			test + fails + "> Task :a:test\n3 tests completed, 1 failed\n> Task :test FAILED\n" + failure,
			"gradle: failed, 2 passed, 1 failed" + adds,
		},
		"a namesake clears no failure": {
			test + fails + passes + "2 tests completed, 1 failed\n" + failure,
			"gradle: failed, 1 passed, 1 failed" + adds + adds,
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
