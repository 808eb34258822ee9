// Package mocha is not written yet.
package mocha

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "mocha", Recognises: func(plan.Command) bool { return false }}
