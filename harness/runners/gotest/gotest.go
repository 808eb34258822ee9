// Package gotest is not written yet.
package gotest

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "gotest", Recognises: func(plan.Command) bool { return false }}
