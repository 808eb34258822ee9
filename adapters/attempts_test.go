package adapters_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"runparity/adapters/formats/ctrf"
	"runparity/adapters/result"
)

// These outputs show the failure before a pass on retry. The others say only that there was one.
var showsAttempts = map[string]bool{
	"cargo/nextest-human-retries": true, "junit/nextest-retries": true, "junit/surefire-reruns": true,
	"pytest/reportlog-reruns": true, "vitest/json-v3": true,
}

func TestAPassOnRetryKeepsItsFailureAlsoThroughJSON(t *testing.T) {
	seen := 0
	for _, c := range loadCases(t) {
		if !showsAttempts[c.name] {
			continue
		}
		report := read(t, c.output)
		var saved bytes.Buffer
		if err := ctrf.Write(&saved, report); err != nil {
			t.Fatal(err)
		}
		again := read(t, saved.Bytes())
		for i, test := range report.Tests {
			if !test.Flaky {
				continue
			}
			seen++
			attempts := test.Attempts()
			if len(attempts) != int(test.Retries) || attempts[0].Status != result.Failed || attempts[0].Shape().Message == "" {
				t.Fatalf("%s: %s passed after %d retries, and keeps %+v", c.name, test.Name, test.Retries, attempts)
			}
			loosely := cmp.Options{cmpopts.IgnoreTypes(result.Span{}), cmpopts.IgnoreFields(result.Test{}, "Duration")}
			if diff := cmp.Diff(attempts, again.Tests[i].Attempts(), loosely); diff != "" {
				t.Errorf("%s: %s", c.name, diff)
			}
		}
	}
	if seen < len(showsAttempts) {
		t.Errorf("only %d tests passed on a retry", seen)
	}
}

func TestJSONStatesSpansAndKindsOfDoubt(t *testing.T) {
	var saved strings.Builder
	err := ctrf.Write(&saved, read(t,
		[]byte("TAP version 13\n1..3\nok 1 - adds\nnot ok 2 - rounds\n  ---\n  message: no\n  ...\n")))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"span":{"first":3,"last":3}`, `"span":{"first":4,"last":7}`, `"kind":"totals-disagree"`,
	} {
		if !strings.Contains(saved.String(), want) {
			t.Errorf("%s is not in %s", want, &saved)
		}
	}
	if again := read(t, []byte(saved.String())); !again.HasDoubt(result.TotalsDisagree) {
		t.Errorf("the doubts read back as %+v", again.Doubts)
	}
}
