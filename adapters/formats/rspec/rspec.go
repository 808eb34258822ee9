// Package rspec reads RSpec's JSON, documentation and progress formats.
//
// The JSON does not keep groups apart, so an example has one suite in every
// format: the full description of its group. Progress prints only full
// descriptions, which are then the names.
package rspec

import (
	"regexp"
	"strings"

	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/result"
)

// JSON is the document of --format json.
var JSON = format.Format{
	Name:       "rspec-json",
	About:      "rspec --format json",
	Confidence: result.Exact,
	Carries:    result.Message | result.Expected | result.Actual,
	Cues:       cue.List(opening),
	Sniff:      sniffJSON,
	Decode:     decodeJSON,
}

// Console is the documentation and progress formats. They word aggregated failures in a way of their own.
var Console = format.Format{
	Name:       "rspec",
	About:      "rspec's progress and documentation formats",
	Confidence: result.Parsed,
	Quirks:     quirks,
	Carries:    result.Expected | result.Actual,
	Cues:       consoleCues,
	Sniff:      sniffConsole,
	New:        func(emit result.Emit) format.Parser { return &consoleParser{emit: emit} },
}

func consoleCues() []string {
	starts := cue.Starts("Finished in ", "An error occurred ", "While loading ",
		pendingHeading, shuttingDown, snippetLabel, seedPrefix)
	return append(starts, " failure", " (FAILED - ", " (PENDING: ")
}

// rspec-expectations 3.12:
//
//	expected: 5
//	     got: 6
var comparison = regexp.MustCompile(`\Aexpected: (.*)\n +got: (.*)`)

// failure words an exception as the console does, which leaves out the classes of RSpec's own.
func failure(class, message, trace string) *result.Detail {
	message = strings.TrimRight(strings.TrimLeft(message, "\n"), " \n")
	detail := &result.Detail{Shape: result.Shape{Message: message, Trace: trace}}
	if class != "" && !strings.Contains(class, "RSpec") {
		detail.Message = strings.TrimSuffix(class+": "+message, " ")
	} else if strings.HasPrefix(message, "expected: ") && !strings.Contains(class, "Multiple") {
		if match := comparison.FindStringSubmatch(message); match != nil {
			detail.Expected, detail.Actual = match[1], match[2]
		}
	}
	return detail
}

func pendingReason(reason string) *result.Detail {
	return &result.Detail{Shape: result.Shape{Message: strings.Clone(reason)}}
}

// suiteOf returns the group that a full description begins with.
func suiteOf(full, name string) []string {
	group, found := strings.CutSuffix(strings.TrimSpace(full), name)
	// An example with no description and no matcher is called "example at FILE:LINE", but not in its full description.
	if group = strings.TrimSpace(group); group == "" || !found && !strings.HasPrefix(name, "example at ") {
		return nil
	}
	return []string{strings.Clone(group)}
}

// totals is RSpec's summary.
type totals struct {
	Examples int `json:"example_count"`
	Failures int `json:"failure_count"`
	Pending  int `json:"pending_count"`
	Errors   int `json:"errors_outside_of_examples_count"`
}

func (t totals) counts() result.Counts {
	return result.Counts{Passed: t.Examples - t.Failures - t.Pending, Failed: t.Failures, Pending: t.Pending}
}

// emitUntold reports the errors that the summary counts beyond those whose text was seen.
func (t totals) emitUntold(emit result.Emit, told int) {
	if t.Errors > told {
		emit.Error(result.RunError{Message: "an error occurred outside of examples"})
	}
}
