package cargo

import (
	"regexp"
	"strconv"
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/result"
)

var quirks = format.Quirks{
	//              at /rustc/90b35a62/library/core/src/panicking.rs:74:14
	Frames:         []string{`at /rustc/.*`},
	FrameCues:      []string{"/rustc/"},
	Sources:        []format.Sources{sources},
	NamedAfterLine: []func(*result.Test) (string, int, bool){splitDocTest},
}

// Jar::fill (line 7)
var nameWithLine = regexp.MustCompile(`^(.*)\(line (\d+)\)$`)

func splitDocTest(test *result.Test) (item string, line int, ok bool) {
	if test.Line <= 0 || !strings.HasSuffix(test.Name, ")") {
		return "", 0, false
	}
	parts := nameWithLine.FindStringSubmatch(test.Name)
	if parts == nil {
		return "", 0, false
	}
	// A name such as "reports the error (line 3)" speaks of some other line.
	line, err := strconv.Atoi(parts[2])
	return parts[1], line, err == nil && line == int(test.Line)
}
