// Package node is not written yet.
package node

import "runparity/harness/runners/plan"

// Runner is a placeholder.
var Runner = plan.Runner{Name: "node", Recognises: func(plan.Command) bool { return false }}
