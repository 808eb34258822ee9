package ava_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func TestVariations(t *testing.T) {
	const (
		green = "\n  ✔ one\n  ─\n\n  1 test passed\n"
		want  = "ava passed, 0 doubts: 1 passed; one passed"
	)
	for name, c := range map[string]struct{ log, want string }{
		"ticks alone":            {green, want},
		"a tail":                 {"  ─\n\n  2 tests passed\n", "ava passed, 0 doubts: 2 passed"},
		"a counter with no rule": {"  2 tests passed\n", "unreadable"},
		"AVA 3 on a terminal": {
			"⠋ one\n\n  1 passed\x1b[2K\x1b[1G\x1b[1A\x1b[2K\x1b[1G\x1b[1A\x1b[2K\x1b[1G  1 test passed\n",
			"ava passed, 0 doubts: 1 passed",
		},
		"two runs": {
			green + strings.Replace(green, "one", "two", 1), "ava passed, 0 doubts: 2 passed; one passed; two passed",
		},
		"a printed summary": {"\n  ─\n\n  3 tests passed" + green, want},
		"a printed pass among several files": {
			"\n  ✔ ghost\n  ✔ a › one\n  ─\n\n  1 test passed\n", "ava passed, 0 doubts: 1 passed; a > one passed",
		},
		"a killed red run is no print": {
			"\n  ✘ [fail]: first\n" + green, "ava failed, 1 doubts: 1 passed, 1 failed; first failed; one passed",
		},
		"a killed green run": {"\n  ✔ first\n" + green, "ava untrusted, 1 doubts: 2 passed; first passed; one passed"},
		"AVA 4 marks skips and todos alike": {
			"\n  - a\n  - b" + green + "  1 test skipped\n  1 test todo\n",
			"ava passed, 0 doubts: 1 passed, 1 skipped, 1 pending; one passed",
		},
		"a hook beside a failed test": {
			"\n  ✘ [fail]: one no\n  ✘ [fail]: after hook mess\n  ─\n\n  one\n\n  no\n\n\n\n  " +
				"after hook\n\n  mess\n\n  ─\n\n  1 hook failed\n  1 test failed\n",
			"ava failed, 0 doubts: 1 failed; one failed no; error after hook: mess",
		},
		"Mocha keeps its own, also after AVA": {
			green + "\n  ✔ two\n  - three\n\n  1 passing (2ms)\n  1 pending\n",
			"ava+mocha passed, 0 doubts: 2 passed, 1 pending; one passed; two passed; three pending",
		},
		"Mocha with AVA's separator": {
			"\n  ✔ a › b\n\n  1 passing (2ms)\n", "mocha passed, 0 doubts: 1 passed; a › b passed",
		},
		"another tool's rule": {"  ─\n1..1\nok 1 - a\n", "tap passed, 0 doubts: 1 passed; a passed"},
	} {
		got := formattest.Spell(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
