// Package jest is not written yet.
package jest

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "jest", Recognises: func(plan.Command) bool { return false }}
