package gotest

import (
	"strings"

	"runparity/adapters/format"
	"runparity/adapters/result"
)

var quirks = format.Quirks{
	Frames: []string{
		// testing.tRunner(0xc000003a40, 0x5a1b28)
		`(?:created by )?(?:testing|runtime)\.[\w.()*]+(?:\(.*\)| in goroutine \d+)?`,
		// 	/usr/local/go/src/testing/testing.go:1934 +0xea
		`\S*/src/(?:testing|runtime)/[\w/]+\.(?:go|s):\d+.*`,
	},
	FrameCues: []string{"testing", "runtime"},
	Sources:   []format.Sources{sources},

	EndedProcess:     []func(*result.Test) bool{Panicked},
	BlamesSubtests:   []func(*result.Test) bool{saysNothing},
	SubtestSeparator: []func(*result.Test) string{subtestSeparator},
}

// Panicked reports whether a test took its process with it. The package
// still gets its summary, so nothing else tells that later tests never ran.
func Panicked(test *result.Test) bool {
	trace := test.Shape().Trace
	return test.Status == result.Failed && strings.HasPrefix(trace, "panic: ") && strings.Contains(trace, "\ngoroutine ")
}

func saysNothing(test *result.Test) bool { return test.Shape().Message == "" }

func subtestSeparator(test *result.Test) string {
	if strings.HasPrefix(test.Name, "Test") || strings.HasPrefix(test.Name, "Fuzz") {
		return "/"
	}
	return ""
}
