// Package cargo is not written yet.
package cargo

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Text is a placeholder.
var Text = format.Format{Name: "cargo", Sniff: func(lines.Line) format.Strength { return format.None }}
