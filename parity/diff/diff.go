// Package diff is the job of comparing two results, test by test.
//
// It finds out what each side is: standard input, a file, a case folder or, where no such path
// exists, a stored run. It reads both into outputs, and leaves the judging to package compare.
package diff

import (
	"cmp"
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
	"runparity/adapters/sys/cleanup"
	"runparity/harness"
	"runparity/history"
	"runparity/parity/cases"
	"runparity/parity/compare"
)

// Options say what to compare.
type Options struct {
	Before, After string // a file, a case folder, "-" for Stdin, or a stored run
	Stdin         io.Reader
	Reading       external.Reading
	Allowed       *compare.AllowList
}

// Compare reads both sides at once, and compares them as two executions.
func Compare(session *harness.Session, options Options) (*compare.Comparison, error) {
	before := &side{session: session, reading: options.Reading, label: options.Before}
	after := &side{session: session, reading: options.Reading, label: options.After}
	var beforeErr error
	var loading sync.WaitGroup
	loading.Go(func() { beforeErr = before.load(options.Stdin) })
	afterErr := after.load(options.Stdin)
	loading.Wait()
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	how := compare.Options{Executions: true, Key: options.Reading.Key, Cell: after.cell}
	comparison := compare.Outputs(before.output, after.output, how)
	comparison.Before, comparison.After = before.label, after.label
	comparison.Allow(options.Allowed)
	return comparison, nil
}

// side is BEFORE or AFTER. Its label starts as the argument.
type side struct {
	session     *harness.Session
	reading     external.Reading
	label, cell string
	output      *external.Output
}

func (s *side) load(stdin io.Reader) error {
	if s.label == "-" {
		s.label = "standard input"
		return s.readOnce(stdin)
	}
	info, err := os.Stat(s.label)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.readRun()
	case err != nil:
		return err
	case info.IsDir():
		// A label may well be the name of a folder, such as test or main.
		saved, err := cases.Read(s.label)
		if err != nil {
			if runErr := s.readRun(); runErr == nil {
				return nil
			}
			return err
		}
		return s.readCase(saved)
	case info.Mode().IsRegular():
		return s.read(s.session.Secrets.Blob(capture.File(s.label)))
	}
	pipe, err := os.Open(s.label)
	if err != nil {
		return err
	}
	defer pipe.Close()
	return s.readOnce(pipe)
}

func (s *side) read(blob capture.Blob) (err error) {
	s.output, err = adapters.ReadOutput(blob, s.reading)
	if errors.As(err, new(adapters.RubbishError)) {
		return fmt.Errorf("%s: %w", s.label, err)
	} else if err == nil && s.output.Blank {
		return fmt.Errorf("%s is empty", s.label)
	}
	return err
}

// readOnce spools a pipe, because finding an output's shape may read it twice.
func (s *side) readOnce(pipe io.Reader) error {
	spool, err := cleanup.TempFile("runparity-")
	if err != nil {
		return err
	}
	defer spool.Discard()
	if _, err := io.Copy(spool, s.session.Secrets.Reader(pipe)); err != nil {
		return err
	}
	return s.read(spool.Blob())
}

func (s *side) readCase(saved *cases.Case) error {
	if err := saved.Mask(s.session.Secrets); err != nil {
		return err
	}
	report, err := adapters.ReportOf(saved.Capture, adapters.Reading{Runs: s.reading.Runs, NoSpans: true})
	if err != nil {
		return err
	} else if report.Format == "" {
		return s.read(saved.Capture.Console)
	}
	s.output, s.cell = s.reading.FromReport(report), saved.Cell.String()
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
	report, err := past.ReportWith(run, s.reading.Runs)
	if err != nil {
		return err
	}
	s.output, s.cell = s.reading.FromReport(report), run.Cell.String()
	s.label = fmt.Sprintf("run %d (%s)", run.ID, strings.TrimSpace(s.cell+" "+run.Label))
	return nil
}
