// Package junit is not written yet.
package junit

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Format is a placeholder.
var Format = format.Format{Name: "junit", Sniff: func(lines.Line) format.Strength { return format.None }}
