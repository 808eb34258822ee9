// Package ctrf is not written yet.
package ctrf

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Format is a placeholder.
var Format = format.Format{Name: "ctrf", Sniff: func(lines.Line) format.Strength { return format.None }}
