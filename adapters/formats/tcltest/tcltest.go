// Package tcltest is not written yet.
package tcltest

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Format is a placeholder.
var Format = format.Format{Name: "tcltest", Sniff: func(lines.Line) format.Strength { return format.None }}
