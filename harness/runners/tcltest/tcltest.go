// Package tcltest is not written yet.
package tcltest

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "tcltest", Recognises: func(plan.Command) bool { return false }}
