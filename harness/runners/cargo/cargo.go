// Package cargo is not written yet.
package cargo

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "cargo", Recognises: func(plan.Command) bool { return false }}

// Nextest is a placeholder.
var Nextest = plan.Runner{Name: "nextest", Recognises: func(plan.Command) bool { return false }}
