// Package vitest is not written yet.
package vitest

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "vitest", Recognises: func(plan.Command) bool { return false }}
