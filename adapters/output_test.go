package adapters

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
)

func TestEveryShapeOfOutputIsUnderstood(t *testing.T) {
	for want, texts := range map[string][]string{
		"no result: no tests counted, ": {
			"",
			" null\n",
			`{"suites": [{"cases": []}], "total": 0.0}`,
		},
		"a list of tests: no tests counted, ": {
			`{}`,
		},
		"a list of tests: 1 passed, 2 failed, 1 skipped, 1 pending, failed": {
			`{"a": "PASSED", "b": "TestStatus.FAILED", "c": "XFAIL", "d": "ignored", "e": "not ok"}`,
		},
		"a list of tests: 1 passed, 1 other, untrusted": {
			`{"a": "ok", "b": "perhaps"}`,
			`{"a": "ok", "b": null}`,
		},
		"a list of tests: 1 passed, 1 failed, failed": {
			`{"a": true, "b": {"outcome": "error", "message": "x"}}`,
			`{"name": "ok", "success": "fail"}`,
			`[{"nodeid": "a", "outcome": "passed"}, {"title": "b", "ok": false}]`,
			`{"results": [{"id": 1, "state": "passed"}], "stats": {"passes": 1, "failures": 1}}`,
		},
		"a list of tests: 2 passed, passed": {
			`{"passed": "ok", "5 passed, 0 failed in 1.0s": "ok"}`,
			"{\"name\": \"a\", \"status\": \"ok\"}\n{\"name\": \"b\", \"status\": \"ok\"}",
		},
		"a summary: 3 passed, 1 failed, failed": {
			`{"passed": "3", "failed": "1"}`,
			`{"passed": 3, "failed": 0, "errors": 1}`,
			`{"numPassed": 3, "numFailed": 1, "failures": [{"name": "c", "message": "too few"}]}`,
		},
		"a list of tests: 1 passed, 1 skipped, passed": {
			`[["a", "pass"], ["b", "skip"]]`,
		},
		"a list of tests: 1 passed, passed": {
			`{"name": "a", "status": "ok"}`,
			`{"name": "a", "passed": true}`,
		},
		"a list of tests: 2 passed, 1 failed, failed": {
			`{"passed_tests": ["a", "b"], "failed_tests": ["c"]}`,
		},
		"a list of tests: 1 passed, untrusted": {
			`{"tests": {"a": "ok"}, "summary": null, "summaryDetected": false}`,
		},
		"a summary: 2 passed, passed": {
			`{"results": {"summary": {"passed": 2, "failed": 0}}}`,
		},
		"a summary: 3 passed, passed": {
			`{"passed": 3, "failed": 0, "total": 3}`,
		},
		"a summary: 3 passed, failed": {
			`{"passed": 3, "failed": 0, "success": false}`,
		},
		"a summary: no tests counted, ": {
			`{"passed": 0, "failed": 0}`,
		},
		"a report: 1 passed, passed": {
			"TAP version 13\nok 1 - a\n1..1\n",
		},
		"JSON without tests: no tests counted, ": {
			`{"tool": "jest", "status": "passed"}`,
			`{"host": "alpha", "size": 3}`,
			`[1, 2]`,
		},
		"a summary: 1 failed, failed": {
			`{"failures": [{"name": "a"}]}`,
		},
	} {
		for _, text := range texts {
			output, err := ReadOutput(capture.Bytes(text), external.Reading{})
			if err != nil {
				t.Errorf("%s: %v", text, err)
			} else if got := fmt.Sprintf("%s: %s, %s", output.Kind, output.Report.Counts, output.Verdict()); got != want {
				t.Errorf("%s\n got %s\nwant %s", text, got, want)
			}
		}
	}
}

func TestRubbishIsRefused(t *testing.T) {
	for _, text := range []string{
		"Hello", `{"a": "ok"`, `{'a': 'ok'}`, "debug\n{\"a\": \"ok\"}", strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
	} {
		output, err := ReadOutput(capture.Bytes(text), external.Reading{})
		if !errors.As(err, new(RubbishError)) {
			t.Errorf("%.30s: %+v, %v", text, output, err)
		}
	}
}

func TestARunAsksMoreOfAnOutputThanAComparisonDoes(t *testing.T) {
	for text, want := range map[string]result.Verdict{
		`{"a": "ok"}`: result.VerdictUntrusted,
		`{"tests": {"a": "ok"}, "complete": true}`:                           result.VerdictPassed,
		`{"tests": {"a": "ok"}, "passed": 1}`:                                result.VerdictPassed,
		`{"tests": {"a": "ok", "b": "skip"}, "passed": 1, "total": 1}`:       result.VerdictPassed,
		`{"tests": {"a": "skip"}, "complete": true}`:                         result.VerdictUntrusted,
		`{"tests": {"a": "ok"}, "failed": 1}`:                                result.VerdictUntrusted,
		`{"tests": [], "passed": 3, "failed": 0}`:                            result.VerdictUntrusted,
		`{"summary": {"passed": 3, "failed": 0, "tests": 5}}`:                result.VerdictUntrusted,
		`{"passed": 3, "failed": 0, "error": "no summary"}`:                  result.VerdictUntrusted,
		`{"passed": 3, "failed": 0, "complete": false}`:                      result.VerdictUntrusted,
		`{"tests": {"a": "failed", "a": "ok"}, "complete": true}`:            result.VerdictUntrusted,
		`{"tests": [["a", "failed"], ["a", "ok"]], "summaryDetected": true}`: result.VerdictFailed,
	} {
		output, err := ReadOutput(capture.Bytes(text), external.Reading{})
		if err != nil {
			t.Fatal(err)
		}
		if report := output.AsRun([]byte(text), capture.Exit{}); report.Verdict() != want {
			t.Errorf("%s: got %s %q, want %s", text, report.Verdict(), report.Reasons(), want)
		}
	}
}
