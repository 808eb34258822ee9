package reporters_test

import (
	"bytes"
	"strings"
	"testing"

	"runparity/adapters"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
)

var machineReadable = []string{"json", "events", "tap", "junit", "teamcity"}

// failer is the part of a test that testing and rapid share.
type failer interface {
	Helper()
	Fatal(...any)
}

func open(t failer, out *bytes.Buffer, specs ...string) *reporters.Set {
	t.Helper()
	set, err := reporters.Open(specs, reporters.Setting{Stdout: out, Stderr: out})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func shown(t failer, name string, report *result.Report) string {
	t.Helper()
	var out bytes.Buffer
	if err := report.Replay(open(t, &out, name)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func readBack(t failer, output string) *result.Report {
	t.Helper()
	report, err := adapters.Read(strings.NewReader(output), adapters.Options{})
	if err != nil {
		t.Fatal(err, "\n", output)
	}
	return report
}

func reportOf(tests ...*result.Test) *result.Report {
	return &result.Report{
		Tests: tests, Counts: result.Tally(tests), SummaryDetected: true, Format: "tcltest", Confidence: result.Parsed,
	}
}

func pass(name string) *result.Test { return &result.Test{Name: name, Status: result.Passed} }

func fail(name string, shape result.Shape) *result.Test {
	return &result.Test{Name: name, Status: result.Failed, Detail: &result.Detail{Shape: shape}}
}

func doubt(text string) []result.Doubt { return []result.Doubt{{Kind: result.Reported, Text: text}} }

// notGreen holds runs in which no named test fails.
func notGreen() map[string]*result.Report {
	runs := map[string]*result.Report{
		"an empty run": reportOf(), "only skips": reportOf(&result.Test{Name: "a", Status: result.Skipped}),
	}
	for name, spoil := range map[string]func(*result.Report){
		"an error": func(r *result.Report) {
			r.Errors = []result.RunError{{Message: "no such module", File: "a.js", Trace: "ok 2\n1..2"}}
		},
		"an error with no trace": func(r *result.Report) { r.Errors = []result.RunError{{Message: "ended by SIGKILL"}} },
		"a bad exit code":        func(r *result.Report) { r.WeighExit(7) },
		"an unnamed failure":     func(r *result.Report) { r.Counts.Failed++ },
		"a cut": func(r *result.Report) {
			r.Doubts, r.SummaryDetected = doubt("the run stops before its summary"), false
		},
	} {
		runs[name] = reportOf(pass("a"))
		spoil(runs[name])
	}
	return runs
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
