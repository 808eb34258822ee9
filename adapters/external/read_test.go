package external

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"runparity/adapters/capture"
)

func TestEveryShapeOfOutputIsUnderstood(t *testing.T) {
	for text, want := range map[string]string{
		"":        "no result: no tests counted, ",
		" null\n": "no result: no tests counted, ",
		`{}`:      "a list of tests: no tests counted, ",
		`{"a": "PASSED", "b": "TestStatus.FAILED", "c": "XFAIL", "d": "ignored", "e": "not ok"}`: "a list of tests: 1 passed, 2 failed, 1 skipped, 1 pending, failed",
		`{"a": "ok", "b": "perhaps"}`:                                                         "a list of tests: 1 passed, 1 other, untrusted",
		`{"a": true, "b": {"outcome": "error", "message": "x"}}`:                              "a list of tests: 1 passed, 1 failed, failed",
		`{"passed": "ok", "5 passed, 0 failed in 1.0s": "ok"}`:                                "a list of tests: 2 passed, passed",
		`{"name": "ok", "success": "fail"}`:                                                   "a list of tests: 1 passed, 1 failed, failed",
		`{"passed": "3", "failed": "1"}`:                                                      "a summary: 3 passed, 1 failed, failed",
		`{"a": "ok", "b": null}`:                                                              "a list of tests: 1 passed, 1 other, untrusted",
		`[["a", "pass"], ["b", "skip"]]`:                                                      "a list of tests: 1 passed, 1 skipped, passed",
		`[{"nodeid": "a", "outcome": "passed"}, {"title": "b", "ok": false}]`:                 "a list of tests: 1 passed, 1 failed, failed",
		"{\"name\": \"a\", \"status\": \"ok\"}\n{\"name\": \"b\", \"status\": \"ok\"}":        "a list of tests: 2 passed, passed",
		`{"name": "a", "status": "ok"}`:                                                       "a list of tests: 1 passed, passed",
		`{"name": "a", "passed": true}`:                                                       "a list of tests: 1 passed, passed",
		`{"passed_tests": ["a", "b"], "failed_tests": ["c"]}`:                                 "a list of tests: 2 passed, 1 failed, failed",
		`{"tests": {"a": "ok"}, "summary": null, "summaryDetected": false}`:                   "a list of tests: 1 passed, untrusted",
		`{"results": [{"id": 1, "state": "passed"}], "stats": {"passes": 1, "failures": 1}}`:  "a list of tests: 1 passed, 1 failed, failed",
		`{"results": {"summary": {"passed": 2, "failed": 0}}}`:                                "a summary: 2 passed, passed",
		`{"passed": 3, "failed": 0, "total": 3}`:                                              "a summary: 3 passed, passed",
		`{"passed": 3, "failed": 0, "errors": 1}`:                                             "a summary: 3 passed, 1 failed, failed",
		`{"passed": 3, "failed": 0, "success": false}`:                                        "a summary: 3 passed, failed",
		`{"numPassed": 3, "numFailed": 1, "failures": [{"name": "c", "message": "too few"}]}`: "a summary: 3 passed, 1 failed, failed",
		`{"passed": 0, "failed": 0}`:                                                          "a summary: no tests counted, ",
		"TAP version 13\nok 1 - a\n1..1\n":                                                    "a report: 1 passed, passed",
		`{"tool": "jest", "status": "passed"}`:                                                "JSON without tests: no tests counted, ",
		`{"host": "alpha", "size": 3}`:                                                        "JSON without tests: no tests counted, ",
		`{"suites": [{"cases": []}], "total": 0.0}`:                                           "no result: no tests counted, ",
		`{"failures": [{"name": "a"}]}`:                                                       "a summary: 1 failed, failed",
		`[1, 2]`:                                                                              "JSON without tests: no tests counted, ",
	} {
		output, err := Reading{}.Read(capture.Bytes(text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := fmt.Sprintf("%s: %s, %s", output.Kind, output.Report.Counts, output.Verdict()); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestRubbishIsRefused(t *testing.T) {
	for _, text := range []string{"Hello", `{"a": "ok"`, `{'a': 'ok'}`, "debug\n{\"a\": \"ok\"}", strings.Repeat("[", 5000) + strings.Repeat("]", 5000)} {
		if output, err := (Reading{}).Read(capture.Bytes(text)); !errors.As(err, new(RubbishError)) {
			t.Errorf("%.30s: %+v, %v", text, output, err)
		}
	}
}
