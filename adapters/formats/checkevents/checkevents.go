// Package checkevents is not written yet.
package checkevents

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Format is a placeholder.
var Format = format.Format{Name: "events", Sniff: func(lines.Line) format.Strength { return format.None }}
