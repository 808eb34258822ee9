// Package jest is not written yet.
package jest

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// JSON is a placeholder.
var JSON = format.Format{Name: "jest-json", Sniff: func(lines.Line) format.Strength { return format.None }}

// Console is a placeholder.
var Console = format.Format{Name: "jest", Sniff: func(lines.Line) format.Strength { return format.None }}
