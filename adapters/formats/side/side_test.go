package side_test

import (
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
			t.Errorf("%s: got %q and %q, want %q", script, got, report.Reasons, want)
		}
	}
}
