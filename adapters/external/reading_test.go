package external

import (
	"fmt"
	"strings"
	"testing"

	"runparity/adapters/jsonvalue"
	"runparity/adapters/result"
)

func TestWordsAndListsByStatus(t *testing.T) {
	words := map[string]result.Status{"good": result.Passed, "1": result.Failed, "ok": result.Failed}
	counts := func(passed, failed int) string {
		const layout = `{"passed_count": %d, "failed_count": %d, "skipped_count": 0, "skipped_tests": [], `
		return fmt.Sprintf(layout, passed, failed)
	}
	for _, c := range []struct {
		words      map[string]result.Status
		json, want string
	}{
		{nil, `{"a": "good", "b": 1}`, "JSON without tests:"},
		{map[string]result.Status{}, `{"a": "good", "b": 1}`, "a list of tests: a=other(good) b=other(1)"},
		{words, `{"a": "good", "b": 1, "c": 2, "d": "ok"}`, "a list of tests: a=passed b=failed c=other(2) d=passed"},
		{words, `[{"name": "a", "status": 1}]`, "a list of tests: a=failed"},
		{words, `{"results": {"passed": 2, "failed": 1}}`, "a summary:"},
		{nil, counts(1, 1) + `"passed_tests": ["a"], "failed_tests": ["a"]}`, "a list of tests: a=failed a=passed"},
		{nil, counts(0, 1) + `"passed_tests": [], "failed_tests": ["a"]}`, "a list of tests: a=failed"},
		{words, counts(1, 0) + `"passed_tests": ["a"], "failed_tests": []}`, "a list of tests: a=passed"},
		{words, counts(0, 0) + `"passed_tests": [], "failed_tests": []}`, "a list of tests:"},
	} {
		value, err := jsonvalue.Decode(strings.NewReader(c.json))
		if err != nil {
			t.Fatal(err)
		}
		output := Reading{Words: c.words}.FromJSON(value)
		got := output.Kind.String() + ":"
		for _, test := range output.Report.Tests {
			got += strings.TrimSuffix(fmt.Sprintf(" %s=%s(%s)", test.Name, test.Status, test.RawStatus()), "()")
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.json, got, c.want)
		}
	}
}
