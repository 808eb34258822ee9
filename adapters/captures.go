package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"runparity/adapters/capture"
	"runparity/adapters/reportfiles"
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

// OptionsFor returns how to decode a process's console.
// The runs of a process that runparity started add up, unless asked otherwise.
func OptionsFor(process capture.Capture, runs result.Runs) Options {
	if runs == result.RunsUndecided && process.Started() {
		runs = result.AllRuns
	}
	return Options{Formats: process.Formats, Runs: runs, Started: process.Started()}
}

// Source is the output of a process that gives its results.
type Source uint8

// The console stands in for a side channel that is missing, or holds no results.
const (
	SideChannel Source = iota
	Console
)

// Reading says how to get from a capture to its report.
type Reading struct {
	Source  Source
	Runs    result.Runs
	Observe func(result.Event) // sees what is decoded here; may be nil
	// NoSpans is for a caller that shows none. Results of a side channel then cost no reading of the console.
	NoSpans bool

	// Report and Err are what a Decoder made of Source while the process ran. With neither, the capture is replayed.
	Report *result.Report
	Err    error
}

// ReportOf is the one way from a process's output and ending to its report, live or in a replay.
// Output in no known format gives a report that has no Format and is not trusted.
func ReportOf(process capture.Capture, reading Reading) (*result.Report, error) {
	report, err := reading.read(process)
	if err != nil {
		return nil, err
	}
	weighEnding(process, report)
	report.DoubtsFrom(process.Name)
	return report, nil
}

func (r Reading) read(process capture.Capture) (*result.Report, error) {
	if r.Source == SideChannel && r.Report == nil && r.Err == nil {
		if kind := reportfiles.KindOf(process.Side); kind != reportfiles.NoFiles {
			return r.reportOfFiles(process, kind)
		}
	}
	report, err := r.decode(process)
	if r.Source == SideChannel && IsUnreadable(err) {
		return Reading{Source: Console, Runs: r.Runs, Observe: r.Observe}.read(process)
	}
	if unreadable, ok := errors.AsType[*UnreadableError](err); ok {
		return &result.Report{Doubts: []result.Doubt{unreadable.doubt()}}, nil
	} else if err != nil || r.Source == Console {
		return report, err
	}
	report.DoubtsFrom("side channel") // whose lines are not the console's
	return r.located(report, process), nil
}

// located gives a report from a side channel the spans of the console.
func (r Reading) located(report *result.Report, process capture.Capture) *result.Report {
	if r.NoSpans || process.Console == nil {
		report.PlaceAll(result.Span{})
	} else {
		Locate(report, process)
	}
	return report
}

func (r Reading) decode(process capture.Capture) (*result.Report, error) {
	if r.Report != nil || r.Err != nil {
		return r.Report, r.Err
	}
	blob, options := process.Console, OptionsFor(process, r.Runs)
	options.Observe = r.Observe
	if r.Source == SideChannel {
		blob, options.Formats = process.Side, nil
	}
	if blob == nil {
		return nil, &UnreadableError{}
	}
	return ReadBlob(blob, options)
}

func weighEnding(process capture.Capture, report *result.Report) {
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
}

// running names the test that was under way when a process was ended.
func running(report *result.Report) string {
	unfinished := slices.DeleteFunc(report.Failures(), func(test *result.Test) bool {
		return test.RawStatus() != result.Unfinished
	})
	switch len(unfinished) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf(" in test %q", unfinished[0].FullName())
	default:
		return fmt.Sprintf(" in test %q and %d more", unfinished[0].FullName(), len(unfinished)-1)
	}
}

// Combine adds up the reports of a recording's captures, given in the same order, and folds in its retries.
func Combine(recording *capture.Recording, parts []*result.Report) *result.Report {
	attempts := map[int][]*result.Report{}
	for i, process := range recording.Captures {
		parts[i].MoveCaptures(i)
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
	report.RunnerVersion = cmp.Or(recording.RunnerVersion, report.RunnerVersion)
	return report
}
