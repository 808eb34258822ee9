// Package rspec is not written yet.
package rspec

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "rspec", Recognises: func(plan.Command) bool { return false }}
