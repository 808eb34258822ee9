// Package mocha is not written yet.
package mocha

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// JSONStream is a placeholder.
var JSONStream = format.Format{Name: "mocha-json-stream", Sniff: func(lines.Line) format.Strength { return format.None }}

// Spec is a placeholder.
var Spec = format.Format{Name: "mocha", Sniff: func(lines.Line) format.Strength { return format.None }}
