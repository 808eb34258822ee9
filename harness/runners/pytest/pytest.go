// Package pytest is not written yet.
package pytest

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "pytest", Recognises: func(plan.Command) bool { return false }}
