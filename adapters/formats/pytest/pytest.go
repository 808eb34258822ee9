// Package pytest is not written yet.
package pytest

import (
	"runparity/adapters/format"
	"runparity/adapters/lines"
)

// ReportLog is a placeholder.
var ReportLog = format.Format{Name: "pytest-reportlog", Sniff: func(lines.Line) format.Strength { return format.None }}

// Console is a placeholder.
var Console = format.Format{Name: "pytest", Sniff: func(lines.Line) format.Strength { return format.None }}
