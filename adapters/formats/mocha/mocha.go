// Package mocha reads Mocha's console, json-stream and json reporters.
package mocha

import (
	"regexp"
	"strings"

	"runparity/adapters/result"
)

var statedStatuses = result.SetOf(result.Passed, result.Failed, result.Pending)

// Mocha reports a failed hook, and an error while nothing runs, as it does a failed test.
//
//	"before all" hook: arm it for "rings"
//	"after each" hook for "rings"
var hookTitle = regexp.MustCompile(`^"(?:before|after) (?:all|each)" hook(?:$|: | for "| in ")`)

func isOutsideTests(title string) bool {
	return title == "Uncaught error outside test suite" || strings.HasPrefix(title, `"`) && hookTitle.MatchString(title)
}

func isFailedHook(test *result.Test) bool {
	return test.Status == result.Failed && isOutsideTests(test.Name)
}
