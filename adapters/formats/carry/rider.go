// Package carry takes a whole report through a format that has no place for
// some of it: odd names, errors of the run, distrust, tests that were only counted.
package carry

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"

	"runparity/adapters/result"
)

// Key names a rider: a YAML key in TAP, a property in JUnit, test metadata in TeamCity.
const Key = "runparity"

// {"name":"two\nlines","suite":["cart"],"status":"pending"}
type rider struct {
	Name    string   `json:"name"`
	Suite   []string `json:"suite"`
	Status  string   `json:"status"`
	Retries uint16   `json:"retries"`
	Flaky   bool     `json:"flaky"`
}

// Rider returns one line of JSON with a test's exact identity. A writer adds
// it where other readers are shown only an approximation.
func Rider(test *result.Test) string {
	text := `{"name":` + Quote(test.Name)
	if len(test.Suite) > 0 {
		quoted := make([]string, len(test.Suite))
		for i, suite := range test.Suite {
			quoted[i] = Quote(suite)
		}
		text += `,"suite":[` + strings.Join(quoted, ",") + "]"
	}
	if test.Status == result.Pending || test.Status == result.Other {
		text += `,"status":"` + test.Status.String() + `"`
	}
	if test.Retries > 0 {
		text += fmt.Sprintf(`,"retries":%d`, test.Retries)
	}
	if test.Flaky {
		text += `,"flaky":true`
	}
	return text + "}"
}

// Apply corrects a test, as its format alone gave it, by its rider. A rider
// tells the kinds of skip apart; it never makes a test pass or hides a failure.
func Apply(text string, test *result.Test) {
	var exact rider
	if json.Unmarshal([]byte(text), &exact) != nil {
		return
	}
	test.Name, test.Suite, test.Retries = exact.Name, exact.Suite, exact.Retries
	test.Flaky = exact.Flaky && test.Status == result.Passed
	if status, ok := result.ParseStatus(exact.Status); ok && test.Status == result.Skipped && status != result.Passed {
		test.Status = status
	}
}

// Quote returns text as a string that JSON and YAML read alike, with only visible characters in it.
func Quote(text string) string {
	var quoted strings.Builder
	quoted.Grow(len(text) + 2)
	quoted.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteByte('\\')
			quoted.WriteRune(r)
		case r == '\n':
			quoted.WriteString(`\n`)
		case r == '\t':
			quoted.WriteString(`\t`)
		case unicode.IsGraphic(r) || utf16.RuneLen(r) == 2: // YAML has no surrogate pairs
			quoted.WriteRune(r)
		default:
			fmt.Fprintf(&quoted, `\u%04x`, r)
		}
	}
	quoted.WriteByte('"')
	return quoted.String()
}
