package bun_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/formats/formattest"
)

func TestVariations(t *testing.T) {
	const (
		head  = "bun test v1.3.11 (b165350f)\n\na.test.js:\n"
		green = "\n 1 pass\n 0 fail\nRan 1 test across 1 file. [9.00ms]\n"
		pass  = "(pass) one [0.10ms]\n"
	)
	for name, c := range map[string]struct{ log, want string }{
		"a tail": {green, "bun passed, 0 doubts: 1 passed"},
		"a red tail": {
			" 1 pass\n 2 fail\nRan 3 tests across 1 files. [9.00ms]\n", "bun failed, 0 doubts: 1 passed, 2 failed",
		},
		"a lost counter": {
			head + pass + " 1 pass\nRan 2 tests across 1 file. [9.00ms]\n",
			"bun untrusted, 1 doubts: 1 passed; a.test.js > one passed",
		},
		"a printed summary": {head + green + pass + green, "bun passed, 0 doubts: 1 passed; a.test.js > one passed"},
		"a printed summary, then an exit": {
			head + green + pass, "bun untrusted, 1 doubts: 1 passed; a.test.js > one passed",
		},
		"a printed pass": {
			head + "(pass) ghost [0.10ms]\n" + pass + green,
			"bun untrusted, 1 doubts: 2 passed; a.test.js > ghost passed; a.test.js > one passed",
		},
		"a printed tick on a terminal": {
			head + "✓ connected\n✓ one [0.10ms]\n" + green, "bun passed, 0 doubts: 1 passed; a.test.js > one passed",
		},
		"a killed run and another": {
			head + "(pass) first [0.10ms]\n" + head + pass + green,
			"bun untrusted, 1 doubts: 2 passed; a.test.js > first passed; a.test.js > one passed",
		},
		"another tool's tick after the run": {
			head + pass + green + "✓ built in 3ms\n", "bun passed, 0 doubts: 1 passed; a.test.js > one passed",
		},
		"a name of two lines": {
			head + "(pass) one\nmore [0.10ms]\n" + green, "bun passed, 0 doubts: 1 passed; a.test.js > one\nmore passed",
		},
		"no tests": {"bun test v1.3.11 (b165350f)\nNo tests found!\n", "bun untrusted, 0 doubts: no tests counted"},
		"errors that run ahead under --parallel": {
			"bun test v1.5.0 (9749a871a) 2x PARALLEL\n\na.test.js:\nerror: no\n" + pass +
				"(fail) slow [5.00ms]\n  ^ this test timed out after 5ms.\n(fail) bad\n\n" +
				" 1 pass\n 2 fail\nRan 3 tests across 1 file. [9.00ms]\n",
			"bun failed, 0 doubts: 1 passed, 2 failed; a.test.js > one passed; " +
				"a.test.js > slow failed this test timed out after 5ms.; a.test.js > bad failed no",
		},
	} {
		got := formattest.Spell(adapters.Read(strings.NewReader(c.log), adapters.Options{}))
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
