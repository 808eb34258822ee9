// Package rspec is not written yet.
package rspec

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// JSON is a placeholder.
var JSON = format.Format{Name: "rspec-json", Sniff: func(lines.Line) format.Strength { return format.None }}

// Console is a placeholder.
var Console = format.Format{Name: "rspec", Sniff: func(lines.Line) format.Strength { return format.None }}
