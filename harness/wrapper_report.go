package harness

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/formats/side"
	"runparity/adapters/result"
	"runparity/harness/runners/plan"
)

// countedCalls returns the calls whose results count, and what the rest of the console adds to them.
func (w *wrapper) countedCalls(console adapters.Reading) ([]*Call, *result.Report, error) {
	ignored := func(call *Call) bool { return call.Report == nil || w.suite.Format != "" }
	calls := slices.DeleteFunc(slices.Clone(w.calls), ignored)
	rest := console.Report
	var unreadable *adapters.UnreadableError
	switch {
	case len(calls) == 0:
		rest, err := adapters.ReportOf(capture.Capture{}, console)
		return nil, rest, err
	case errors.As(console.Err, &unreadable):
		rest = &result.Report{Errors: unreadable.Failures}
	case console.Err != nil:
		return nil, nil, console.Err
	}
	if rest.Counts.Total() > 0 && !restates(rest, calls) {
		calls = w.withoutHidden(calls, rest)
	} else {
		// What is left can only be trouble, and need not be told where a call tells it better.
		left := rest
		rest = &result.Report{SummaryDetected: true, RanAll: true}
		if sumOf(calls).Verdict() != result.VerdictFailed || w.options.Runs == result.LastRun {
			rest.Errors, rest.Doubts = left.Errors, left.Doubts
		}
	}
	if w.options.Runs == result.LastRun {
		calls = lastRuns(calls, rest)
	}
	return calls, rest, nil
}

// withoutHidden is for a console with a runner of its own, whose tests may have started the calls that it never showed.
// A script can hide a call in the same way, so a failure is let go only where a program started it.
func (w *wrapper) withoutHidden(calls []*Call, rest *result.Report) []*Call {
	return slices.DeleteFunc(calls, func(call *Call) bool {
		hidden := call.captured && !w.echoes.echoed[call]
		if hidden && !call.byProgram && hidesTrouble(call.Report, rest) {
			rest.Doubt(result.NotAllRan, fmt.Sprintf("%s did not pass (%s), and its output was hidden: "+
				"if a test started it, name the format of the console with --format", call, call.Report.Counts))
		}
		return hidden
	})
}

// hidesTrouble is false where all that is amiss with a call is failures that the wrapper went on to retry.
func hidesTrouble(call, console *result.Report) bool {
	if call.Counts.Failed == 0 || !plan.Finished(call) {
		return call.Verdict() != result.VerdictPassed
	}
	return retriedFailures(call, console) < call.Counts.Failed
}

// retriedFailures counts the failures of a runner that only the console shows to have had another attempt,
// as that of gotestsum --rerun-fails does.
func retriedFailures(runner, console *result.Report) (count int) {
	retried := map[string]bool{}
	for _, test := range console.Tests {
		if test.Retries > 0 {
			retried[test.Name] = true
		}
	}
	for _, failure := range runner.Failures() {
		if failure.Retries == 0 && retried[failure.Name] {
			count++
		}
	}
	return count
}

// lastRuns leaves out the calls whose tests a later one ran again.
func lastRuns(calls []*Call, rest *result.Report) (last []*Call) {
	reports, folders := make([]*result.Report, len(calls)), make([]string, len(calls))
	for i, call := range calls {
		reports[i], folders[i] = call.Report, call.Folder
	}
	for i, repeated := range result.Repeated(reports, folders) {
		if repeated {
			rest.Supersede(reports[i])
		} else {
			last = append(last, calls[i])
		}
	}
	return last
}

func sumOf(calls []*Call) *result.Report {
	parts := make([]*result.Report, len(calls))
	for i, call := range calls {
		parts[i] = call.Report
	}
	return result.Sum(parts...)
}

// restates reports whether the console only tells again what runners printed into a pipe, as gotestsum and tap-spec do.
func restates(rest *result.Report, calls []*Call) bool {
	piped := sumOf(slices.DeleteFunc(slices.Clone(calls), func(call *Call) bool { return !call.relayed }))
	if rest.Counts.Total() > piped.Counts.Total() || rest.Counts.Failed > piped.Counts.Failed {
		return false
	} else if retriedFailures(piped, rest) > 0 {
		return false
	}
	names := map[string]bool{}
	for _, test := range piped.Tests {
		names[test.Name] = true
	}
	isNew := func(test *result.Test) bool { return !names[test.Name] }
	return rest.Counts == piped.Counts || len(rest.Tests) == rest.Counts.Total() && !slices.ContainsFunc(rest.Tests, isNew)
}

// finalReport adds the parts up under the wrapper's own ending, and gives its capture the exact results of the calls.
func (w *wrapper) finalReport(whole *capture.Capture, e *Execution) (*result.Report, error) {
	if whole.Exit.Succeeded() {
		// Now, since an exit code of 0 may lift doubts.
		rest := adapters.Reading{Source: adapters.Console, Report: e.Rest}
		if _, err := adapters.ReportOf(capture.Capture{Exit: capture.Exit{Code: whole.Exit.Code}}, rest); err != nil {
			return nil, err
		}
	}
	report := e.Rest
	if len(e.Calls) > 0 {
		report = result.Sum(sumOf(e.Calls), e.Rest)
		report.ExitCode = nil
	}
	if len(w.calls) > 0 {
		adapters.Locate(report, *whole)
	}
	errs, doubts := len(report.Errors), len(report.Doubts)
	report, err := adapters.ReportOf(*whole, adapters.Reading{Source: adapters.Console, Report: report})
	if err != nil || len(e.Calls) == 0 {
		return report, err
	}
	e.Rest.Errors = append(e.Rest.Errors, report.Errors[errs:]...)
	e.Rest.Doubts, e.Rest.ExitCode = append(e.Rest.Doubts, report.Doubts[doubts:]...), report.ExitCode
	var exact joined
	if e.Rest.Counts.Total() == 0 {
		exact = exactResults(e.Calls)
	}
	if exact != nil {
		whole.Side = exact
	}
	if report.Verdict() == result.VerdictPassed || !whole.Exit.Succeeded() {
		return report, nil
	}
	// A wrapper can hide a runner's output and its exit code. Its capture must not then read as green.
	again, err := adapters.ReportOf(*whole, adapters.Reading{Runs: w.options.Runs, NoSpans: true})
	if err == nil && again.Verdict() == result.VerdictPassed {
		whole.Side = slices.Concat(exact, joined{capture.Bytes(side.RecordsOf(report))})
	}
	return report, err
}

// exactResults returns none unless every process has them: a side file, or a console for machines.
func exactResults(calls []*Call) joined {
	var exact joined
	for _, call := range calls {
		for i, process := range call.captures {
			switch {
			case process.Side != nil:
				exact = append(exact, process.Side)
			case call.reports[i].Confidence == result.Exact:
				exact = append(exact, process.Console)
			default:
				return nil
			}
		}
	}
	return exact
}

// joined is blobs, one after the other. Each starts on a line of its own.
type joined []capture.Blob

func (j joined) Open() (io.ReadCloser, error) {
	reader, writer := io.Pipe()
	go func() {
		var err error
		for i := 0; i < len(j) && err == nil; i++ {
			if err = capture.Copy(writer, j[i]); err == nil && i < len(j)-1 {
				_, err = writer.Write([]byte("\n"))
			}
		}
		_ = writer.CloseWithError(err)
	}()
	return reader, nil
}
