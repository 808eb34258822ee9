package harness

import (
	"strings"
	"testing"

	"runparity/fixtures/live"
)

func TestARunThatCanStopAtAFailureIsKnown(t *testing.T) {
	for _, c := range []struct {
		command, file, text string
		want                bool
	}{
		{"pytest -q --strict-markers", "pytest.ini", "[pytest]\n# addopts = -x", false},
		{"pytest -qx", "a", "", true},
		{"pytest", "pyproject.toml", `addopts = "--maxfail=2"`, true},
		{"env GOFLAGS=-failfast go test", "a", "", true},
		{"go test -x", "a", "", false},
		{"mocha", ".mocharc.json", `{"bail": true}`, true},
		{"jest", "jest.config.js", "// bail: 1,\nbail: 0,", false},
		{"rspec", ".rspec", "--fail-fast", true},
		{"cargo test", "a", "", true},
		{"cargo test --no-fail-fast", "a", "", false},
	} {
		suite := Suite{Command: strings.Fields(c.command), Dir: t.TempDir()}
		live.Write(t, suite.Dir, c.file, c.text)
		if got := suite.MayHaveStopped(nil); got != c.want {
			t.Errorf("%s with %q: got %v", c.command, c.text, got)
		}
	}
}
