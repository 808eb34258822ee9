package proving

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/fixtures/awkward"
)

type fields = map[string]any

func jsonLines(values ...any) string {
	var text strings.Builder
	for _, value := range values {
		_ = json.MarshalWrite(&text, value) // only strings and numbers
		text.WriteByte('\n')
	}
	return text.String()
}

func entries(run *result.Report) (tests []any) {
	for _, test := range run.Tests {
		tests = append(tests, fields{"name": test.FullName(), "status": test.Status})
	}
	return tests
}

func withStandIns(run *result.Report) []any {
	tests := entries(run)
	for _, problem := range run.Errors {
		tests = append(tests, fields{"name": problem.File, "status": "failed"})
	}
	return tests
}

func statusMap(failureStays bool) func(*result.Report) string {
	return func(run *result.Report) string {
		statuses := map[string]result.Status{}
		for _, test := range run.Tests {
			if !failureStays || statuses[test.FullName()] != result.Failed {
				statuses[test.FullName()] = test.Status
			}
		}
		for _, problem := range run.Errors {
			statuses[problem.File] = result.Failed
		}
		return jsonLines(statuses)
	}
}

// judged returns the faults of a reporter, or why it is refused. In its last run no file loads, as under pytest.
func judged(t *testing.T, show func(*result.Report) string) string {
	t.Helper()
	cases, err := awkward.CasesFor("vitest")
	if err != nil {
		t.Fatal(err)
	}
	printouts := []Printout{}
	for _, one := range cases {
		printouts = append(printouts, Printout{Case: one.Name, Truth: one.Report()})
	}
	broken := []result.RunError{{File: "test_a.py", Message: "no module named tax"}}
	printouts = append(printouts, Printout{Case: "nothing-loads", Truth: &result.Report{Errors: broken}})
	for i := range printouts {
		one := &printouts[i]
		one.Loose, one.Printed = true, []byte(show(one.Truth))
		printed := capture.Capture{Console: capture.Bytes(one.Printed)}
		one.Read, err = ownReaders(external.Reading{})(t.Context(), one.Case, printed)
		if err != nil {
			t.Fatal(err)
		}
	}
	comparison, err := Options{Reporter: "it"}.check(printouts)
	if err != nil {
		return err.Error()
	}
	var faults strings.Builder
	for _, change := range comparison.Changes {
		fmt.Fprintf(&faults, "%s: %s %s\n", change.Capture, change.Class, change.Detail)
	}
	return faults.String()
}

func TestARightReporterOfJSONNeedsNoParser(t *testing.T) {
	for name, show := range map[string]func(*result.Report) string{
		"a list":                     func(run *result.Report) string { return jsonLines(withStandIns(run)) },
		"lines":                      func(run *result.Report) string { return jsonLines(withStandIns(run)...) },
		"a map that keeps a failure": statusMap(true),
		"lines that tell of errors": func(run *result.Report) string {
			lines := entries(run)
			for _, problem := range run.Errors {
				lines = append(lines, fields{"type": "crash", "text": problem.Message})
			}
			return jsonLines(lines...)
		},
		"lines between a start and totals": func(run *result.Report) string {
			totals := fields{"passed": run.Counts.Passed, "failed": run.Counts.Failed, "errors": len(run.Errors)}
			return jsonLines(fields{"type": "start"}) + jsonLines(entries(run)...) + jsonLines(totals)
		},
	} {
		if got := judged(t, show); got != "" {
			t.Errorf("%s has the faults\n%s", name, got)
		}
	}
}

func TestAFaultyReporterOfJSONIsCaught(t *testing.T) {
	onlyTests := func(run *result.Report) string { return jsonLines(entries(run)) }
	unescaped := func(run *result.Report) string {
		return strings.ReplaceAll(jsonLines(withStandIns(run)...), `\"`, `"`)
	}
	totals := func(run *result.Report) string {
		return jsonLines(fields{"passed": run.Counts.Passed, "failed": run.Counts.Failed, "files": fields{"a": entries(run)}})
	}
	for want, show := range map[string]func(*result.Report) string{
		"crashed-file: changed this failed run reads back as passed": onlyTests,
		"nothing-loads: changed a file does not load":                onlyTests,
		"quotes: regressed the output is not valid JSON":             unescaped,
		"namesakes: lost": statusMap(false),
		"it prints JSON in which runparity finds no tests": totals,
	} {
		if got := judged(t, show); !strings.Contains(got, want) {
			t.Errorf("got\n%s\nwant %s", got, want)
		}
	}
}
