// Package pytest reads pytest's report log and its console.
//
// A test's identity is its node id: the file and classes are its suites, and
// the last part, with its parameters, is its name.
//
// The console is read in layers. An unwrapper joins the lines that a terminal broke. A consoleParser
// finds the runs, and keeps from them the sessions that their tests print. A run reads its progress,
// sections and closing lines into a ledger, and emits its tests once the summary has come.
package pytest

import (
	"runparity/adapters/cue"
	"runparity/adapters/format"
	"runparity/adapters/result"
)

// ReportLog is the JSON lines of pytest-reportlog.
var ReportLog = format.Format{
	Name:       "pytest-reportlog",
	About:      "pytest --report-log=FILE",
	Confidence: result.Exact,
	Carries:    result.Message,
	Cues:       cue.List(`"$report_type"`),
	Sniff:      sniffReportLog,
	New:        func(emit result.Emit) format.Parser { return &logParser{emit: emit} },
}

// Console is what pytest prints for people.
var Console = format.Format{
	Name:       "pytest",
	About:      "pytest's console at any verbosity, also with xdist, reruns and subtests",
	Confidence: result.Parsed,
	Quirks:     quirks,
	Carries:    result.Message,
	Cues:       consoleCues,
	Sniff:      sniffConsole,
	New:        func(emit result.Emit) format.Parser { return &unwrapper{consoleParser: &consoleParser{emit: emit}} },
}

func consoleCues() []string {
	starts := cue.Starts("=", "_", "!", cue.Digit, "no tests ", "[gw",
		internalPrefix, conftestPrefix, coverageFailure, coverageRequired)
	return append(starts, ".py::", "]"+cue.End)
}
