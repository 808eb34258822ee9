// Package nodespec is not written yet.
package nodespec

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Format is a placeholder.
var Format = format.Format{Name: "node-spec", Sniff: func(lines.Line) format.Strength { return format.None }}
