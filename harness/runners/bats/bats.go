// Package bats is not written yet.
package bats

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "bats", Recognises: func(plan.Command) bool { return false }}
