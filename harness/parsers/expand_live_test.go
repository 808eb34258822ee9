package parsers

import (
	"strings"
	"testing"

	"runparity/fixtures/live"
)

func TestAGlobGivesEachFunctionOnce(t *testing.T) {
	const method = "class %:\n def parse_log(self, log): return 1\n"
	dir := live.Folder(t, tree{
		"a/go.py": "from x import parse_other\nimport re\nparse_re = re.compile('')\nparse_kept = parse_other\n" +
			"def parse_go(log): pass\nparse_alias = parse_go\ndef _parse(log): pass\nparse_short = lambda log: 1",
		"a/broken.py":    "def parse_go(",
		"a/deep/one.py":  strings.ReplaceAll(method, "%", "A"),
		"a/deep/two.py":  strings.ReplaceAll(method, "%", "A") + strings.ReplaceAll(method, "%", "B"),
		"a/deep/base.py": "class Base:\n def parse_log(self, log): raise NotImplementedError",
		"a/.venv/lib.py": "def parse_log(log): pass",
		"n/exits.cjs":    "process.exit(1)",
		"n/go.mjs": `export { parseTap } from "./tap.cjs"; export function parseGo() {}; export { parseGo as parseAlias };
			export const parseLimit = 3`,
		"n/tap.cjs": "exports.parseTap = (log) => null",
	})
	for spec, want := range map[string]string{
		"cat *.py":                  "cat *.py",
		"python:a/none.py:parse":    "python:a/none.py:parse",
		"python:a/go.py:*":          "python:a/go.py:parse_go python:a/go.py:parse_short",
		"python:a/*.py:parse_alias": "python:a/broken.py:parse_alias python:a/go.py:parse_alias",
		"python:a/deep/*.py:B.*":    "python:a/deep/two.py:B.parse_log",
		"python:a/*/**/*.py:parse_log": "python:a/deep/one.py:parse_log " +
			"python:a/deep/two.py:A.parse_log python:a/deep/two.py:B.parse_log",
		"python:a/deep/*.py:read": "python:a/deep/*.py:read: no function of a/deep/*.py matches read: correct the name",
		"python:b/*.py:read":      "python:b/*.py:read: no file matches b/*.py: give the glob from the current folder",
		"node:n/*js:parse*":       "node:n/exits.cjs:parse* node:n/go.mjs:parseGo node:n/tap.cjs:parseTap",
	} {
		t.Run(spec, func(t *testing.T) {
			t.Parallel()
			needInterpreter(t, spec)
			specs, err := Expand(t.Context(), dir, spec)
			got := strings.Join(specs, " ")
			if err != nil {
				got = err.Error()
			}
			if got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}
