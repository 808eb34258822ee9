// Package prove is not written yet.
package prove

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "prove", Recognises: func(plan.Command) bool { return false }}
