package adapters

import (
	"bufio"
	"errors"
	"io"

	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/reportfiles"
	"runparity/adapters/result"
)

// ReadFiles adds up the report files in a side channel. Each is read by
// itself, so that none can replace another, or supply the end that another lacks.
func ReadFiles(side capture.Blob, options Options) (sum *result.Report, files int, err error) {
	options.Runs = result.AllRuns
	var parts []*result.Report
	against, err := reportfiles.Read(side, func(name string, content io.Reader) error {
		part, err := readFile(bufio.NewReader(content), options)
		if err == nil {
			part.DoubtsFrom(name)
			parts = append(parts, part)
		}
		return err
	})
	return objected(result.Sum(parts...), against), len(parts), err
}

func readFile(content *bufio.Reader, options Options) (*result.Report, error) {
	report := &result.Report{}
	if _, err := content.Peek(1); errors.Is(err, io.EOF) {
		report.Doubt(result.CutShort, "the file is empty, as a runner leaves it that stops before its end")
		return report, nil
	}
	read, err := Read(content, options)
	if !IsUnreadable(err) {
		return read, err
	}
	report.Doubt(result.Damaged, "the file is in no known format: if it is no report, keep it out of the reports")
	return report, nil
}

func objected(report *result.Report, against reportfiles.Objections) *result.Report {
	report.Errors, report.Doubts = append(report.Errors, against.Errors...), append(against.Doubts, report.Doubts...)
	return report
}

// reportOfFiles is ReportOf for a side channel of files. Where a runner wrote none, its console shows what happened.
func (r Reading) reportOfFiles(process capture.Capture, kind reportfiles.Kind) (*result.Report, error) {
	options := OptionsFor(process, r.Runs)
	if kind == reportfiles.ByParser {
		report, err := readParsed(process, options.Runs)
		return r.located(report, process), err
	}
	report, files, err := ReadFiles(process.Side, Options{Started: options.Started})
	if err != nil || files > 0 || process.Console == nil {
		return r.located(report, process), err
	}
	console, err := ReadBlob(process.Console, options)
	if IsUnreadable(err) {
		return report, nil
	} else if err != nil {
		return nil, err
	}
	return result.Sum(report, console), nil
}

// readParsed reads what the user's parser printed when the capture was made. It starts nothing.
func readParsed(process capture.Capture, runs result.Runs) (*result.Report, error) {
	var printed capture.Bytes
	against, err := reportfiles.Read(process.Side, func(_ string, content io.Reader) (err error) {
		printed, err = io.ReadAll(content)
		return err
	})
	if err != nil {
		return &result.Report{}, err
	}
	output, err := ReadOutput(printed, external.Reading{Runs: runs})
	if errors.As(err, new(RubbishError)) {
		output = external.NoResult()
	} else if err != nil {
		return &result.Report{}, err
	}
	report := output.AsRun(printed, process.Exit)
	if !output.Yields() && len(against.Doubts) > 0 {
		report.Doubts = nil // its crash says it better
	}
	return objected(report, against), nil
}
