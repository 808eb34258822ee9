package side_test

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters"
)

func TestATestThatItsWorkerNeverLeftIsUnfinished(t *testing.T) {
	records := map[string]string{
		"begin":      `"event":"begin"`,
		"end":        `"event":"end"`,
		"enter-a":    `"event":"enter","worker":1,"name":"a","file":"f.js"`,
		"enter-b":    `"event":"enter","worker":1,"name":"b","file":"f.js"`,
		"other-b":    `"event":"enter","worker":2,"name":"b","file":"g.js"`,
		"leave":      `"event":"enter","worker":1`,
		"start-a":    `"event":"start","name":"a","file":"f.js"`,
		"start-file": `"event":"start","name":"f.js","file":"f.js"`,
		"pass-a":     `"event":"test","name":"a","file":"f.js","status":"passed"`,
	}
	for script, want := range map[string]string{
		"enter-a":                        "failed a",
		"begin enter-a enter-b end":      "failed b",
		"begin enter-a other-b":          "failed a, failed b",
		"begin enter-a start-a":          "failed a",
		"begin enter-a start-file":       "failed a",
		"begin enter-a leave start-file": "failed f.js",
		"enter-a begin pass-a end leave": "passed a",
	} {
		var file strings.Builder
		for name := range strings.FieldsSeq(script) {
			file.WriteString(`{"runparity":1,` + records[name] + "}\n")
		}
		report, err := adapters.Read(strings.NewReader(file.String()), adapters.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var tests []string
		for _, test := range report.Tests {
			tests = append(tests, test.Status.String()+" "+test.Name)
		}
		if got := strings.Join(tests, ", "); got != want || report.Trusted() != strings.Contains(script, "end") {
			t.Errorf("%s: got %q and %q, want %q", script, got, report.Reasons(), want)
		}
	}
}

func TestOnlyTheRunnersWordProvesThatAllTestsRan(t *testing.T) {
	const pass, fail = `"event":"test","name":"a","status":"passed"`, `"event":"test","name":"a","status":"failed"`
	for _, c := range []struct {
		test, end, verdict string
		ranAll             bool
	}{
		{pass, ``, "passed", false},
		{pass, `,"collected":1`, "passed", false},
		{pass, `,"stopped":false`, "passed", true},
		{pass, `,"collected":1,"stopped":false`, "passed", true},
		{pass, `,"collected":2,"stopped":false`, "untrusted", false},
		{pass, `,"collected":1,"stopped":true`, "untrusted", false},
		{fail, `,"collected":1,"stopped":false`, "failed", true},
		{fail, `,"collected":2,"stopped":false`, "failed", false},
		{fail, `,"collected":2,"stopped":true`, "failed", false},
		{`"event":"start","name":"a"`, `,"stopped":false`, "failed", false},
	} {
		file := `{"runparity":1,` + c.test + "}\n" + `{"runparity":1,"event":"end"` + c.end + "}\n"
		report, err := adapters.Read(strings.NewReader(file), adapters.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(report.Verdict()); got != c.verdict || report.RanAll != c.ranAll {
			t.Errorf("%s: got %s and RanAll %t, want %s and %t", file, got, report.RanAll, c.verdict, c.ranAll)
		}
	}
}
