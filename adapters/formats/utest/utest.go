// Package utest is not written yet.
package utest

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Format is a placeholder.
var Format = format.Format{Name: "utest", Sniff: func(lines.Line) format.Strength { return format.None }}
