// Package diff is the job of comparing two results, test by test.
//
// It finds out what each side is: standard input, a file, a folder or, where no such path
// exists, a stored run. It reads both into outputs, and leaves the judging to package compare.
package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/result"
	"runparity/adapters/sys/cleanup"
	"runparity/harness"
	"runparity/harness/parsers"
	"runparity/history"
	"runparity/parity/cases"
	"runparity/parity/compare"
	"runparity/parity/stored"
)

// Options say what to compare.
type Options struct {
	Before, After string // a file, a case folder, a folder of reports, "-" for Stdin, or a stored run
	Stdin         io.Reader
	Reading       external.Reading
	Parser        *parsers.Command // reads a side that is a log, in place of runparity; may be nil
	Frozen        bool             // any difference breaks parity
	Page          bool             // read the output that only an HTML page shows
	Allowed       *compare.AllowList
}

// Compare reads both sides at once, and compares them as two executions.
func Compare(ctx context.Context, session *harness.Session, options Options) (*compare.Comparison, error) {
	before := &side{session: session, reading: options.Reading, parser: options.Parser, label: options.Before}
	after := &side{session: session, reading: options.Reading, parser: options.Parser, label: options.After}
	defer before.discard()
	defer after.discard()
	var beforeErr error
	var loading sync.WaitGroup
	loading.Go(func() { beforeErr = before.load(ctx, options.Stdin) })
	afterErr := after.load(ctx, options.Stdin)
	loading.Wait()
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	session.SayEach(append(before.notes, after.notes...))
	comparison := judge(before, after, options)
	if before.run != nil || after.run != nil {
		pasts, notes, err := stored.Pasts(session, comparison.ChangedTests())
		if err != nil {
			return nil, err
		}
		comparison.Pasts, comparison.Notes = pasts, append(comparison.Notes, notes...)
	}
	err := comparison.QuoteSides(before.log(), after.log())
	if err != nil || !options.Page || len(comparison.Changes) == 0 {
		return comparison, err
	}
	var past *history.History
	if before.run != nil || after.run != nil {
		past, err = session.ReadHistory()
		if err != nil {
			return nil, err
		}
		defer past.Close()
	}
	showLogs(comparison, past, anyLog, before, after)
	return comparison, nil
}

// Runs is Compare for the page of two runs, in a history that is open.
func Runs(past *history.History, earlier, later *history.Run, allowed *compare.AllowList) (*compare.Comparison, error) {
	before, after := &side{}, &side{}
	var beforeErr error
	var reading sync.WaitGroup
	reading.Go(func() { beforeErr = before.take(past, earlier) })
	afterErr := after.take(past, later)
	reading.Wait()
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	comparison := judge(before, after, Options{Allowed: allowed})
	changed := comparison.ChangedTests()
	reading.Go(func() { showLogs(comparison, past, servedLogBytes, before, after) })
	pasts, err := stored.PastsIn(past, changed)
	reading.Wait()
	comparison.Pasts = pasts
	return comparison, err
}

func judge(before, after *side, options Options) *compare.Comparison {
	how := compare.Options{Executions: true, Key: options.Reading.Key, Cell: after.cell}
	comparison := compare.Outputs(before.output, after.output, how)
	comparison.Before, comparison.After = before.label, after.label
	if options.Frozen {
		comparison.Freeze(before.output, after.output)
	}
	comparison.Allow(options.Allowed)
	noteRuns(comparison, before, after)
	return comparison
}

// side is BEFORE or AFTER. Its label starts as the argument.
type side struct {
	session     *harness.Session
	reading     external.Reading
	parser      *parsers.Command
	label, cell string
	output      *external.Output
	notes       []string
	console     capture.Blob // nil for a report, whose lines would only repeat a change
	spool       *cleanup.File
	run         *history.Run // nil unless it is a stored one
}

func (s *side) log() compare.Log {
	return compare.Log{Console: s.console, Report: s.output.Report}
}

func (s *side) discard() {
	if s.spool != nil {
		s.spool.Discard()
	}
}

func (s *side) load(ctx context.Context, stdin io.Reader) error {
	if s.label == "-" {
		s.label = "standard input"
		return s.readOnce(ctx, stdin)
	}
	info, err := os.Stat(s.label)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.readRun()
	case err != nil:
		return err
	case info.IsDir():
		return s.readFolder(ctx)
	case info.Mode().IsRegular():
		return s.read(ctx, s.session.Secrets.Blob(capture.File(s.label)))
	}
	pipe, err := os.Open(s.label)
	if err != nil {
		return err
	}
	defer pipe.Close()
	return s.readOnce(ctx, pipe)
}

func (s *side) readFolder(ctx context.Context) error {
	var damaged error
	if cases.IsFolder(s.label) {
		saved, err := cases.Read(s.label)
		if err == nil {
			return s.readCase(ctx, saved)
		}
		damaged = err
	}
	// A label may well be the name of a folder, such as test or main.
	if s.readRun() == nil {
		return nil
	} else if damaged != nil {
		return damaged
	}
	reports, err := cases.FindReports(s.label)
	if err != nil {
		return err
	}
	report, err := reports.Read(s.reading.Formats, s.session.Secrets)
	if err == nil {
		s.output, s.notes = s.reading.FromReport(report), []string{reports.Note()}
	}
	return err
}

func (s *side) read(ctx context.Context, blob capture.Blob) (err error) {
	if s.parser != nil {
		return s.readCapture(ctx, capture.Capture{Console: blob})
	}
	s.output, err = adapters.ReadOutput(blob, s.reading)
	if errors.As(err, new(adapters.RubbishError)) {
		return fmt.Errorf("%s: %w", s.label, err)
	} else if err == nil && s.output.Blank {
		return fmt.Errorf("%s is empty", s.label)
	}
	if err == nil && s.output.Kind == external.Formatted && s.output.Report.Confidence != result.Exact {
		s.console = blob
	}
	return err
}

// readOnce spools a pipe, because finding an output's shape may read it twice.
func (s *side) readOnce(ctx context.Context, pipe io.Reader) error {
	spool, err := s.session.Spool(pipe)
	if err != nil {
		return err
	}
	s.spool = &spool
	return s.read(ctx, spool.Blob())
}

func (s *side) readCase(ctx context.Context, saved *cases.Case) error {
	if err := saved.Mask(s.session.Secrets); err != nil {
		return err
	}
	s.cell = saved.Cell.String()
	return s.readCapture(ctx, saved.Capture)
}

func (s *side) readCapture(ctx context.Context, process capture.Capture) (err error) {
	if s.parser != nil {
		process, err = s.parser.ReadLog(ctx, s.label, process)
		if err != nil {
			return err
		}
	}
	report, err := adapters.ReportOf(process, adapters.Reading{Runs: s.reading.Runs, NoSpans: true})
	if err != nil {
		return err
	} else if report.Unreadable() {
		return s.read(ctx, process.Console)
	}
	s.output = s.reading.FromReport(report)
	if process.Side != nil || report.Confidence != result.Exact {
		s.console = process.Console
	}
	return nil
}

func (s *side) readRun() error {
	past, run, err := s.session.ReadRun(s.label)
	if errors.Is(err, history.ErrNoRun) {
		if strings.ContainsAny(s.label, `./\`) {
			return fmt.Errorf("%s: no such file", s.label)
		}
		return fmt.Errorf("%s is no file, and %w", s.label, err)
	} else if err != nil {
		return err
	}
	defer past.Close()
	return s.take(past, run)
}

func (s *side) take(past *history.History, run *history.Run) error {
	report, err := past.ReportWith(run, s.reading.Runs)
	if err != nil {
		return err
	}
	s.output, s.cell, s.run = s.reading.FromReport(report), run.Cell.String(), run
	s.label = stored.Title(run)
	return nil
}
