// Package nextest reads cargo-nextest's console, and the libtest JSON that
// nextest and Rust's own test harness write.
package nextest

import (
	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/formats/cargo"
	"runparity/adapters/result"
)

const jsonName = "nextest-json"

// JSON is the output of --message-format libtest-json, and of libtest's --format json.
var JSON = format.Format{
	Name:       jsonName,
	About:      "libtest JSON, from cargo nextest run --message-format libtest-json or cargo test -- --format json",
	Confidence: result.Exact,
	Carries:    result.Message,
	Cues:       jsonCues,
	Sniff:      sniffJSON,
	New:        func(emit result.Emit) format.Parser { return newJSONParser(emit) },
}

func jsonCues() []string { return append(cue.Starts(eventOpenings[:]...), cargo.FrameCues...) }

// Console is what cargo nextest run prints.
var Console = format.Format{
	Name:       "nextest",
	About:      "the console of cargo nextest run",
	Confidence: result.Parsed,
	Carries:    result.Message,
	Cues:       consoleCues,
	Sniff:      sniffConsole,
	New:        func(emit result.Emit) format.Parser { return &consoleParser{emit: emit} },
}

func consoleCues() []string {
	starts := cue.Starts(append(eventOpenings[:], "Nextest run ID ", "Starting "+cue.Digit, "Summary [")...)
	return append(starts, cue.Digit+"s] ")
}
