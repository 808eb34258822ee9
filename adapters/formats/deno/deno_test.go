package deno_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func TestVariations(t *testing.T) {
	const (
		plan  = "running 1 test from ./a_test.js\n"
		pass  = "one ... ok (1ms)\n"
		green = "\nok | 1 passed | 0 failed (9ms)\n"
		want  = "deno passed, 0 doubts: 1 passed; ./a_test.js > one passed"
	)
	for name, c := range map[string]struct{ log, want string }{
		"dots, or a tail": {".\n" + green, "deno passed, 0 doubts: 1 passed"},
		"dots with only": {
			".\n" + green + "\nerror: Test failed because the \"only\" option was used\n",
			`deno failed, 0 doubts: 1 passed; error Test failed because the "only" option was used`,
		},
		"a filter, or only without its last line": {
			"ok | 1 passed | 0 failed | 2 filtered out (9ms)\n\n", "deno untrusted, 1 doubts: 1 passed",
		},
		"a filter, in a log that goes on": {
			"ok | 1 passed | 0 failed | 2 filtered out (9ms)\n\nUploading\n", "deno passed, 0 doubts: 1 passed",
		},
		"a red tail":  {"FAILED | 1 passed | 2 failed (9ms)\n", "deno failed, 0 doubts: 1 passed, 2 failed"},
		"a slow test": {plan + "one ...'one' has been running for over (1m0s)\n ok (1m2s)\n" + green, want},
		"a test that runs Deno": {
			plan + "one ...\n------- output -------\nrunning 1 test from ./b_test.js\nb ...\n" +
				"------- output -------\nhi\n" +
				"----- output end -----\nb ... FAILED (1ms)\n----- output end -----\n" + pass + green,
			want,
		},
		"late output that is not closed": {plan + pass + "------- output -------\nbye\n" + green, want},
		"cargo's summary, as early versions have it": {
			plan + pass + "\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out (9ms)\n", want,
		},
		"a killed run and another": {
			"running 2 tests from ./b_test.js\nfirst ... ok (1ms)\n" + plan + pass + green,
			"deno untrusted, 1 doubts: 2 passed; ./b_test.js > first passed; ./a_test.js > one passed",
		},
		"fewer results than announced": {
			"running 2 tests from ./a_test.js\n" + pass + green,
			"deno untrusted, 1 doubts: 1 passed; ./a_test.js > one passed",
		},
		"a library registers the test": {
			plan + "one ... FAILED (due to 1 failed step) (1ms)\n\n ERRORS \n\none ... it => file:///lib/bdd.ts:3:1\n" +
				"error: Error: no\n\n FAILURES \n\nFAILED | 0 passed | 1 failed (1 step) (9ms)\n",
			"deno failed, 0 doubts: 1 failed; ./a_test.js > one failed it: Error: no",
		},
		"a type error": {
			"error: Type checking failed.\n", "deno failed, 0 doubts: no tests counted; error Type checking failed.",
		},
		"cargo keeps its own": {
			"running 1 test\ntest one ... ok\n\n" +
				"test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n",
			"cargo passed, 0 doubts: 1 passed; one passed",
		},
	} {
		got := formattest.Spell(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
