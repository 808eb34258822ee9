// Package teamcity is not written yet.
package teamcity

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Format is a placeholder.
var Format = format.Format{Name: "teamcity", Sniff: func(lines.Line) format.Strength { return format.None }}
