package adapters

import (
	"errors"
	"fmt"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// ReadBlob decodes all of a blob.
func ReadBlob(blob capture.Blob, options Options) (*result.Report, error) {
	reader, err := blob.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return Read(reader, options)
}

// OptionsFor returns how to read a capture's console. The runs of a process that runparity started add up, unless asked otherwise.
func OptionsFor(process capture.Capture, runs result.Runs) Options {
	if runs == result.RunsUndecided && process.Started() {
		runs = result.AllRuns
	}
	return Options{Formats: process.Formats, Runs: runs, Started: process.Started()}
}

// ReadCapture gives the report of one process: from its side file where that
// holds results, else from its console. Output in no known format is a report
// that is not trusted.
func ReadCapture(process capture.Capture, runs result.Runs) (*result.Report, error) {
	options := OptionsFor(process, runs)
	if process.Side != nil {
		if report, err := ReadBlob(process.Side, Options{Runs: options.Runs, Started: options.Started}); !IsUnreadable(err) {
			return Conclude(process, report, err)
		}
		process.Side = nil
	}
	report, err := ReadBlob(process.Console, options)
	return Conclude(process, report, err)
}

// Conclude weighs how a process ended against what a Decoder made of its output.
func Conclude(process capture.Capture, report *result.Report, readErr error) (*result.Report, error) {
	if unreadable, ok := errors.AsType[*UnreadableError](readErr); ok {
		report = &result.Report{Doubts: []result.Doubt{unreadable.doubt()}}
	} else if readErr != nil {
		return nil, readErr
	}
	if process.Side != nil {
		report.DoubtsFrom("side channel")
		Locate(report, process)
	}
	fail := func(message string) {
		report.Errors = append(report.Errors, result.RunError{Message: message + running(report), File: process.Name})
	}
	switch exit := process.Exit; {
	case exit.TimedOut:
		fail("timed out")
		report.Doubt(result.TimedOut, "the run was ended by its timeout")
	case exit.Interrupted:
		report.Doubt(result.Interrupted, "the run was interrupted"+running(report))
	case exit.Signal != "":
		fail("ended by " + exit.Signal)
	}
	if process.Exit.Code != nil {
		report.WeighExit(*process.Exit.Code)
	}
	report.DoubtsFrom(process.Name)
	return report, nil
}

// running names the test that was under way when a process was ended.
func running(report *result.Report) string {
	var first *result.Test
	count := 0
	for _, test := range report.Tests {
		if test.RawStatus() == result.Unfinished {
			if count++; first == nil {
				first = test
			}
		}
	}
	switch count {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf(" in test %q", first.FullName())
	default:
		return fmt.Sprintf(" in test %q and %d more", first.FullName(), count-1)
	}
}

// Combine adds up the reports of a recording's captures, given in the same order, and folds in its retries.
func Combine(recording *capture.Recording, parts []*result.Report) *result.Report {
	attempts := map[int][]*result.Report{}
	for i, process := range recording.Captures {
		attempts[process.Attempt] = append(attempts[process.Attempt], parts[i])
	}
	report := result.Sum(attempts[0]...)
	for attempt := 1; attempts[attempt] != nil; attempt++ {
		report.Retry(result.Sum(attempts[attempt]...))
	}
	if len(parts) == 0 {
		report.Doubt(result.NotAllRan, "no process was started")
	}
	report.Mode, report.TTY = string(recording.Cell.Mode()), string(recording.Cell.TTY())
	report.Started, report.Duration = recording.Started, recording.Duration
	if recording.RunnerVersion != "" {
		report.RunnerVersion = recording.RunnerVersion
	}
	return report
}
