// Package gotest reads the output of go test: its JSON events, and its text with or without -v.
// A test's suite is its package, and a subtest is named Parent/child.
package gotest

import (
	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/result"
)

// Text without -v does not say which test printed what, so traces differ between the formats.
const carried = result.Message | result.Expected | result.Actual

// JSON is the output of go test -json, and of go tool test2json.
var JSON = format.Format{
	Name:       "gotest-json",
	About:      "go test -json",
	Confidence: result.Exact,
	Carries:    carried,
	Cues:       cue.List(`"Action"`),
	Sniff:      sniffJSON,
	New: func(emit result.Emit) format.Parser {
		return &jsonParser{run: run{emit: emit}, open: map[string]*testPackage{}}
	},
}

// Text is the console of go test, and of a test binary.
var Text = format.Format{
	Name:       "gotest-text",
	About:      "go test, with or without -v",
	Confidence: result.Parsed,
	Quirks:     quirks,
	Carries:    carried,
	Cues:       textCues,
	Sniff:      sniffText,
	New:        func(emit result.Emit) format.Parser { return &textParser{run: run{emit: emit}} },
}

func textCues() []string {
	trailers := cue.Starts("ok  ", "FAIL", "? ", frameMark)
	return append(trailers, "=== RUN", "--- PASS", "--- FAIL", "--- SKIP", "--- pass", "--- fail", "--- skip")
}
