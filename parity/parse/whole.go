package parse

import (
	"context"
	"fmt"
	"os"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/sys/cleanup"
	"runparity/harness"
	"runparity/parity/cases"
)

// Path reads whatever the options name: a log or a report, a case folder, or a folder of reports.
func Path(ctx context.Context, session *harness.Session, options Options) (*result.Report, error) {
	info, err := os.Stat(options.Path)
	isFolder := options.Path != "-" && err == nil && info.IsDir()
	if !isFolder && options.Parser == nil {
		return file(session, options)
	}
	j := &whole{Options: options, session: session}
	reporter, err := reporters.Open(options.Reporters, session.Setting(func() *capture.Recording {
		return &capture.Recording{Captures: []capture.Capture{j.process}}
	}))
	if err != nil {
		return nil, err
	}
	defer reporter.Close()
	var report *result.Report
	switch {
	case !isFolder:
		var spool cleanup.File
		spool, err = j.spool()
		if err != nil {
			return nil, err
		}
		defer spool.Discard()
		report, err = j.readCapture(ctx, capture.Capture{Console: spool.Blob()})
	case cases.IsFolder(options.Path):
		report, err = j.readCase(ctx)
	default:
		report, err = j.readReports()
	}
	if err != nil {
		return nil, err
	}
	reporter.Begin(report.Format, "")
	return report, report.Replay(reporter)
}

// whole reads an input that cannot be decoded as it comes.
type whole struct {
	Options
	session *harness.Session
	process capture.Capture // that was read
}

// spool keeps the log, less its secrets: it is read again for spans, and may be a pipe.
func (j *whole) spool() (cleanup.File, error) {
	input := j.Stdin
	if j.Path != "-" {
		file, err := os.Open(j.Path)
		if err != nil {
			return cleanup.File{}, err
		}
		defer file.Close()
		input = file
	}
	return j.session.Spool(input)
}

func (j *whole) readCase(ctx context.Context) (*result.Report, error) {
	saved, err := cases.Read(j.Path)
	if err == nil {
		err = saved.Mask(j.session.Secrets)
	}
	if err != nil {
		return nil, err
	}
	return j.readCapture(ctx, saved.Capture)
}

func (j *whole) readCapture(ctx context.Context, process capture.Capture) (report *result.Report, err error) {
	if j.ExitCode != nil {
		process.Exit = capture.Exit{Code: j.ExitCode}
	}
	if j.Parser != nil {
		process, _, err = j.Parser.Read(ctx, process)
	} else if j.Reading.Formats != nil {
		process.Formats, process.Side = j.Reading.Formats, nil
	}
	if err != nil {
		return nil, err
	}
	j.process = process
	report, err = adapters.ReportOf(process, adapters.Reading{Runs: j.Reading.Runs})
	if err == nil && report.Unreadable() {
		return nil, fmt.Errorf("%s: %s", j.Path, report.Doubts[0])
	}
	return report, err
}

func (j *whole) readReports() (*result.Report, error) {
	if j.Parser != nil {
		return nil, fmt.Errorf("--format exec: reads one log, and %s is a folder: name a file in it", j.Path)
	}
	reports, err := cases.FindReports(j.Path)
	if err != nil {
		return nil, err
	}
	report, err := reports.Read(j.Reading.Formats, j.session.Secrets)
	if err != nil {
		return nil, err
	}
	j.session.Say("%s", reports.Note())
	j.process = capture.Capture{Console: j.session.Secrets.Blob(reports.Side()), Exit: capture.Exit{Code: j.ExitCode}}
	return adapters.ReportOf(j.process, adapters.Reading{Source: adapters.Console, Report: report})
}
