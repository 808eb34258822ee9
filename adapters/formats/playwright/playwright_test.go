package playwright_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func TestVariations(t *testing.T) {
	const (
		one   = "\nRunning 1 test using 1 worker\n\n"
		two   = "\nRunning 2 tests using 1 worker\n\n"
		pass  = "  ✓  1 a.spec.js:1:1 › one (2ms)\n"
		green = "\n  1 passed (1.0s)\n"
		want  = "playwright passed, 0 doubts: 1 passed; one passed"
	)
	for name, c := range map[string]struct{ log, want string }{
		"a tail": {"  1 skipped\n  2 passed (1.0s)\n", "playwright passed, 0 doubts: 2 passed, 1 skipped"},
		"a red tail": {
			"  1 failed\n    [x] › a.spec.js:1:1 › one ───\n  2 passed (1.0s)\n",
			"playwright failed, 0 doubts: 2 passed, 1 failed; [x] > one failed",
		},
		"the marks of Windows": {
			two + "  ok 1 e2e\\a.spec.js:1:1 › one (2ms)\n  x  2 e2e\\a.spec.js:2:1 › two (2ms)\n\n  2 passed (1.0s)\n",
			"playwright passed, 0 doubts: 1 passed, 1 pending; one passed; two pending",
		},
		"a summary with nothing to bear it out": {one + green, "playwright untrusted, 1 doubts: 1 passed"},
		"a printed row with the next number":    {one + "  ✓  1 b.spec.js:1:1 › ghost (2ms)\n" + pass + green, want},
		"a title of two lines": {
			one + "  ✘  1 a.spec.js:1:1 › one\nmore (2ms)\n  ✓  2 a.spec.js:1:1 › one\nmore (retry #1) (2ms)\n\n" +
				"  1 flaky\n    a.spec.js:1:1 › one\nmore ───\n",
			"playwright passed, 0 doubts: 1 passed; one\nmore passed",
		},
		"a test did not run": {
			two + pass + "\n  1 did not run\n  1 passed (1.0s)\n",
			"playwright untrusted, 1 doubts: 1 passed, 1 skipped; one passed",
		},
		"a teardown fails": {
			one + pass + "Error: no\n" + green + "  1 error was not a part of any test, see above for details\n",
			"playwright failed, 0 doubts: 1 passed; one passed; error Error: no",
		},
		"the line reporter hides which test was skipped": {
			two + "[1/2] a.spec.js:1:1 › one\n[2/2] a.spec.js:2:1 › two\n  1 skipped\n  1 passed (1.0s)\n",
			"playwright passed, 0 doubts: 1 passed, 1 skipped",
		},
		"GitHub's notice counts once": {
			two + "·°\n  1 skipped\n  1 passed (1.0s)\n##[notice]  1 skipped\n  1 passed (1.0s)\n",
			"playwright passed, 0 doubts: 1 passed, 1 skipped",
		},
		"killed on a terminal, and another run": {
			two + "     1 a.spec.js:1:1 › hangs\n" + one + pass + green,
			"playwright failed, 1 doubts: 1 passed, 1 failed; " +
				"hangs failed the test started and never finished; one passed",
		},
		"the second of two repeats fails": {
			two + pass + "  ✘  2 a.spec.js:1:1 › one (2ms)\n\n  1) a.spec.js:1:1 › one ───\n\n    Error: no\n\n" +
				"  1 failed\n    a.spec.js:1:1 › one ───\n  1 passed (1.0s)\n",
			"playwright failed, 0 doubts: 1 passed, 1 failed; one passed; one failed Error: no",
		},
		"no tests": {"Error: No tests found\n", "playwright failed, 0 doubts: no tests counted; error no tests found"},
	} {
		got := formattest.Spell(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
