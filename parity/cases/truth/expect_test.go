package truth

import (
	"testing"

	"github.com/go-json-experiment/json"
)

func TestAnAcceptedFileIsKnownByItsKeys(t *testing.T) {
	const run = `"verdict": "failed", "counts": {"failed": 1}, `
	for _, c := range []struct {
		name, keys     string
		accepted, bare bool
	}{
		{"accepted", run + `"approved": true, "exact": true, "trusted": true`, true, false},
		{"approval withdrawn", run + `"approved": false, "exact": true`, false, true},
		{"an approved draft", run + `"approved": true, "exact": false`, false, true},
		{"written by hand", run + `"tests": [{"name": "a", "status": "failed"}]`, false, true},
		{"no totals", `"approved": true, "verdict": "failed", "tests": [{"name": "a", "status": "failed"}]`, false, true},
		{"an older map", run + `"approved": true, "tests": [{"name": "a", "status": "failed"}]`, true, false},
		{
			"an older report",
			run + `"approved": true, "trusted": true, "tests": [{"status": "failed", "message": "m"}]`, true, false,
		},
		{
			"an older draft",
			run + `"approved": true, "trusted": true, "tests": [{"status": "failed", "detail": ["m"]}]`, false, true,
		},
		{"either of those", run + `"approved": true, "trusted": true, "tests": [{"status": "failed"}]`, true, true},
	} {
		for _, words := range []string{"", "Accepted with runparity verify --accept.", "Read by Ann."} {
			expect := Expect{Truth: words}
			if err := json.Unmarshal([]byte("{"+c.keys+"}"), &expect); err != nil {
				t.Fatal(err)
			}
			if expect.Accepted() != c.accepted || expect.MayHaveBareNames() != c.bare {
				t.Errorf("%s, with the truth %q: accepted %t, bare names %t",
					c.name, words, expect.Accepted(), expect.MayHaveBareNames())
			}
		}
	}
}
