// Package nextest is not written yet.
package nextest

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// JSON is a placeholder.
var JSON = format.Format{Name: "nextest-json", Sniff: func(lines.Line) format.Strength { return format.None }}

// Console is a placeholder.
var Console = format.Format{Name: "nextest", Sniff: func(lines.Line) format.Strength { return format.None }}
