// Package vitest is not written yet.
package vitest

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Console is a placeholder.
var Console = format.Format{Name: "vitest", Sniff: func(lines.Line) format.Strength { return format.None }}
