// Package parse is the job of reading a log or a report that runparity did not record.
//
// The bytes are masked, go through the same readers as a live run's, and are stored nowhere.
// A folder is a saved case, or else reports that add up to one run.
// Follow reads a file that another process is still writing.
package parse

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/sys/cleanup"
	"runparity/harness"
	"runparity/harness/parsers"
)

// Options say what to read, and how.
type Options struct {
	Path      string // "-" for Stdin
	Stdin     io.Reader
	Reading   adapters.Options
	Parser    *parsers.Command // reads the log in place of runparity; may be nil
	ExitCode  *int             // of the runner, if known
	Reporters []string
}

// file reads the output, and shows it through the reporters.
func file(session *harness.Session, options Options) (*result.Report, error) {
	name, input, isRegular := options.Path, options.Stdin, false
	if name == "-" {
		name = "standard input"
	} else {
		opened, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		info, err := opened.Stat()
		input, isRegular = opened, err == nil && info.Mode().IsRegular()
	}
	var console capture.Blob
	reporter, err := reporters.Open(options.Reporters, session.Setting(func() *capture.Recording {
		return &capture.Recording{Captures: []capture.Capture{{Console: console}}}
	}))
	if err != nil {
		return nil, err
	}
	defer reporter.Close()

	var report *result.Report
	if isRegular {
		console = session.Secrets.Blob(capture.File(name))
		report, err = adapters.ReadSaved(console, options.Reading)
	} else {
		input = session.Secrets.Reader(input)
		// A pipe can be read only once, and raw prints the bytes again.
		if slices.ContainsFunc(options.Reporters, func(spec string) bool { return strings.HasPrefix(spec, "raw") }) {
			spool, err := cleanup.TempFile("runparity-")
			if err != nil {
				return nil, err
			}
			defer spool.Discard()
			input, console = io.TeeReader(input, spool), spool.Blob()
		}
		report, err = adapters.Read(input, options.Reading)
	}
	if err != nil {
		return nil, readError(name, err)
	}
	return report, options.show(report, reporter)
}

func readError(name string, err error) error {
	if adapters.IsUnreadable(err) {
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}

func (o Options) show(report *result.Report, reporter *reporters.Set) error {
	process := capture.Capture{Exit: capture.Exit{Code: o.ExitCode}}
	report, err := adapters.ReportOf(process, adapters.Reading{Source: adapters.Console, Report: report})
	if err != nil {
		return err
	}
	reporter.Begin(report.Format, "")
	return report.Replay(reporter)
}
