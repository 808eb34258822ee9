package utest_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters"
)

func TestStatsAndResultsMustAgree(t *testing.T) {
	const pass = `{"event":"TEST_RESULT","status":"PASS","path":[{"name":"root"},{"name":"a"}]}`
	for document, want := range map[string]string{
		`{"results":[` + pass + `],"stats":{"total":1,"passed":1,"fatals":0}}`:            "passed, 1 passed",
		`{"results":[` + pass + `],"stats":{"total":1,"passed":1,"fatals":1}}`:            "failed, 1 passed",
		`{"results":[` + pass + `],"stats":{"total":2,"passed":1,"errors":1,"fatals":0}}`: "failed, 1 passed, 1 failed",
		`{"results":[` + pass + `],"stats":{"total":2,"passed":1,"fatals":0}}`:            "untrusted, 1 passed",
		`{"results":[` + pass + `]}`:                                    "untrusted, 1 passed",
		`{"stats":{"total":1,"passed":1,"fatals":0},"results":[` + pass: "untrusted, 1 passed",
		`{"stats":{"total":1,"passed":1,"fatals":0},"results":[` + pass + `,{"event":"TEST_RESULT","status":"NEW"}]}`: "untrusted, 1 passed, 1 other",
	} {
		report, err := adapters.Read(strings.NewReader(document), adapters.Options{})
		if err != nil {
			t.Errorf("%s: %v", document, err)
		} else if got := fmt.Sprintf("%s, %s", report.Verdict(), report.Counts); got != want {
			t.Errorf("%s gives %s, want %s", document, got, want)
		}
	}
}
