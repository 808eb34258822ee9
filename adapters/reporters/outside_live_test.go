package reporters_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"runparity/adapters/result"
	"runparity/fixtures/awkward"
	"runparity/fixtures/live"
)

// forOutsiders returns every awkward test in one run, the same without its failures, and the runs that only look green.
func forOutsiders() map[string]*result.Report {
	var all, green []*result.Test
	for _, one := range awkward.Cases() {
		for _, test := range one.Report().Tests {
			all = append(all, test)
			if test.Status != result.Failed {
				green = append(green, test)
			}
		}
	}
	runs := notGreen()
	runs["awkward"], runs["green"] = reportOf(all...), reportOf(green...)
	return runs
}

func saved(t *testing.T, name string, report *result.Report) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report."+name)
	if err := os.WriteFile(path, []byte(shown(t, name, report)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestProveAgreesOnTheTAP(t *testing.T) {
	live.Need(t, "prove")
	for name, report := range forOutsiders() {
		said, err := exec.Command("prove", "--exec", "cat", saved(t, "tap", report)).CombinedOutput()
		green := report.Verdict() == result.VerdictPassed
		if (err == nil) != green || strings.Contains(string(said), "Result: PASS") != green {
			t.Errorf("%s is %s, but prove says:\n%s", name, report.Verdict(), said)
		}
		if name == "awkward" {
			mustHold(t, string(said), fmt.Sprintf("Tests: %d Failed: %d)", report.Counts.Total(), report.Counts.Failed))
			if strings.Contains(string(said), "Parse errors") {
				t.Errorf("prove says:\n%s", said)
			}
		}
	}
}

func TestTapParserAgreesOnTheTAP(t *testing.T) {
	live.Slow(t)
	live.Need(t, "tap-parser")
	for name, report := range forOutsiders() {
		// Strict mode fails a stream for lines that the usual mode passes over.
		usual := exec.Command("tap-parser", "--json=0")
		usual.Stdin = strings.NewReader(shown(t, "tap", report))
		if said, err := usual.Output(); (err == nil) != (report.Verdict() == result.VerdictPassed) {
			t.Errorf("%s is %s, but tap-parser says:\n%s", name, report.Verdict(), said)
		}
		parser := exec.Command("tap-parser", "--json=0", "--strict")
		parser.Stdin = strings.NewReader(shown(t, "tap", report))
		said, err := parser.Output()
		if (err == nil) != (report.Verdict() == result.VerdictPassed) {
			t.Errorf("%s is %s, but tap-parser says:\n%s", name, report.Verdict(), said)
		}
		if name != "awkward" {
			continue
		}
		var events [][]any
		if err := json.Unmarshal(said, &events); err != nil {
			t.Fatal(err)
		}
		var points []map[string]any
		for _, event := range events {
			switch event[0] {
			case "assert":
				points = append(points, event[1].(map[string]any))
			case "extra":
				t.Errorf("tap-parser takes %q for no TAP", event[1])
			}
		}
		if len(points) != len(report.Tests) {
			t.Fatalf("%d points for %d tests", len(points), len(report.Tests))
		}
		for i, test := range report.Tests {
			failed := points[i]["ok"] == false && points[i]["todo"] == false && points[i]["skip"] == false
			diagnostics, _ := points[i]["diag"].(map[string]any)
			if failed != (test.Status == result.Failed) || failed && diagnostics["message"] != test.Shape().Message {
				t.Errorf("%q is %s, but tap-parser says %v", test.Name, test.Status, points[i])
			}
		}
	}
}

func TestXmllintAgreesOnTheXML(t *testing.T) {
	live.Need(t, "xmllint")
	for name, report := range forOutsiders() {
		const query = `concat(count(//testcase[not(error)]), " ", count(//testcase/failure), " ", ` +
			`boolean(//testcase/failure | //testcase/error))`
		said, err := exec.Command("xmllint", "--xpath", query, saved(t, "junit", report)).CombinedOutput()
		want := fmt.Sprint(report.Counts.Total(), report.Counts.Failed, report.Verdict() != result.VerdictPassed)
		if err != nil || strings.TrimSpace(string(said)) != want {
			t.Errorf("%s: xmllint says %s, not %s", name, said, want)
		}
	}
}
