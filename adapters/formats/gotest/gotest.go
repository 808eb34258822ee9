// Package gotest is not written yet.
package gotest

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// JSON is a placeholder.
var JSON = format.Format{Name: "gotest-json", Sniff: func(lines.Line) format.Strength { return format.None }}

// Text is a placeholder.
var Text = format.Format{Name: "gotest-text", Sniff: func(lines.Line) format.Strength { return format.None }}
