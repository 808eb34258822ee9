// Package scrape is not written yet.
package scrape

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// Format is a placeholder.
var Format = format.Format{Name: "scrape", Sniff: func(lines.Line) format.Strength { return format.None }}
