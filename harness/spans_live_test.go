package harness_test

import (
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness"
)

func TestSpansBehindAWrapperAreLinesOfItsWholeConsole(t *testing.T) {
	live.Need(t, "sh", "pytest", "node", "go")
	const nodeTests = "const test = require('node:test');\n"
	dir := live.Folder(t, map[string]string{
		"test_a.py": "def test_opens(): pass\ndef test_shuts(): raise OSError('jammed')\n",
		"a.js":      nodeTests + "test('weighs', () => {});\ntest('packs', () => { throw Error('no box') });\n",
		"go.mod":    "module shop\n",
		"a_test.go": "package shop\nimport \"testing\"\nfunc TestPays(t *testing.T) { t.Error(\"no cash\") }\n" +
			"func TestShips(t *testing.T) { t.Run(\"far\", func(t *testing.T) { t.Error(\"no van\") }) }\n",
	})
	const runners = "seq 50; pytest -v; seq 50; node --test a.js | cat; go test ./...; "
	for _, script := range []string{runners + "exit 1", runners + "echo 1..1; echo ok 1 - by hand; exit 1"} {
		suite := harness.Suite{Command: []string{"sh", "-c", script}, Dir: dir}
		run, err := harness.Run(t.Context(), suite, harness.Options{Cell: capture.Cell{}})
		if err != nil {
			t.Fatal(err)
		}
		defer run.Close()
		var console strings.Builder
		if err := capture.Copy(&console, run.Recording.Captures[0].Console); err != nil {
			t.Fatal(err)
		}
		replayed, err := adapters.ReportOf(run.Recording.Captures[0], adapters.Reading{Runs: result.AllRuns})
		if err != nil || len(run.Calls) != 3 || len(run.Report.Tests) < 7 {
			t.Fatalf("%d runners gave %s: %v", len(run.Calls), run.Report.Counts, err)
		}
		rows := strings.Split("\n"+console.String(), "\n")
		for _, test := range run.Report.Tests {
			shown := strings.Join(rows[test.Span.First:test.Span.Last+1], "\n")
			if !strings.Contains(shown, test.Name) || !strings.Contains(shown, test.Shape().Message) {
				t.Errorf("%s has the lines %+v:\n%s", test.Name, test.Span, shown)
			}
			for _, again := range replayed.Tests {
				if again.Name == test.Name && again.Span != test.Span {
					t.Errorf("%s has %+v, and %+v in a replay", test.Name, test.Span, again.Span)
				}
			}
		}
	}
}
