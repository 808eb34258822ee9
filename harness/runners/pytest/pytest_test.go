package pytest

import (
	"slices"
	"strings"
	"testing"

	"runparity/fixtures/live"
)

const help = `usage: pytest [options] [file_or_dir] [file_or_dir] [...]

general:
  -k EXPRESSION         Only run matching tests
  -x, --exitfirst       Stop at once
  -v, --verbose         Say more
  -r chars, --report-chars=chars
                        -rA lists all
  -n, --numprocesses numprocesses
  --cov=[SOURCE]        What to measure
`

func TestOperandsAreToldFromTheValuesOfFlags(t *testing.T) {
	for args, want := range map[string]string{
		"-k slow tests":             "tests",
		"-xvk slow tests":           "tests",
		"-rxk tests":                "tests",
		"-n 2 a.py --exitfirst b":   "a.py b",
		"--cov src tests":           "tests",
		"--cov -k slow tests":       "tests",
		"--numprocesses=2 -- -a.py": "-a.py",
	} {
		if got := readHelp(help).parse(strings.Fields(args)).Operands(); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: operands %q", args, got)
		}
	}
}

func TestFindNeedsAManifestThatNamesPytest(t *testing.T) {
	dir := t.TempDir()
	for _, step := range []struct{ file, content, want string }{
		{"pyproject.toml", "[project]\nname = 'depot'\n", ""},
		{"requirements-dev.txt", "pytest>=8\n", "pytest"},
		{".venv/bin/pytest", "", ".venv/bin/pytest"},
	} {
		live.Write(t, dir, step.file, step.content)
		if got := strings.Join(find(dir), " "); got != step.want {
			t.Errorf("with %s: %q", step.file, got)
		}
	}
}
