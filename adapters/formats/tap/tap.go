// Package tap is not written yet.
package tap

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Format is a placeholder.
var Format = format.Format{Name: "tap", Sniff: func(lines.Line) format.Strength { return format.None }}
