package main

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

	"github.com/urfave/cli/v3"

	"runparity/adapters"
	"runparity/adapters/capture"
	"runparity/adapters/external"
	"runparity/adapters/secret"
	"runparity/adapters/sys/cleanup"
	"runparity/history"
	"runparity/parity/cases"
	"runparity/parity/compare"
	"runparity/parity/pages"
	"runparity/parity/render"
)

var comparisonViews = append(
	views[*compare.Comparison]{{"detailed", render.Text}, {"full", render.Full}, {"json", render.JSON}}, markupViews(pages.Comparison)...)

// comparisonFlags are the flags that diff and verify share.
func comparisonFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "allow", Usage: "let changes of `CLASS` keep parity, repeatable: fixed, regressed, changed, lost, invented"},
		&cli.StringSliceFlag{Name: "ignore", Usage: "leave out a `PATH` of the JSON, such as meta.host or tests.*.stdout, or a field such as trace; repeatable"},
		&cli.StringFlag{Name: "key", Usage: "pair the items of JSON arrays by `FIELD`", DefaultText: "find one"},
		comparisonViews.flag(),
	}
}

func (a *app) diffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", Usage: "compare two reports, logs or stored runs, test by test", ArgsUsage: "BEFORE AFTER",
		Description: `Each side is a file, a case folder, - for standard input, or a stored run: its number, last, last~N or a label.

Examples:
   runparity diff last~1 last
   runparity diff --allow fixed main.xml branch.log
   runparity diff --key id --ignore host before.json after.json`,
		Flags:  append(comparisonFlags(), formatFlag(), runsFlag()),
		Action: a.diff,
	}
}

func (a *app) diff(_ context.Context, cmd *cli.Command) error {
	names := cmd.Args().Slice()
	if len(names) != 2 || names[0] == "-" && names[1] == "-" {
		return errors.New("diff takes BEFORE and AFTER: two files or stored runs, of which one may be - for standard input")
	}
	project, err := loadConfig()
	if err != nil {
		return err
	}
	allowed, err := project.AllowList("diff", cmd.StringSlice("allow")...)
	if err != nil {
		return err
	}
	reading := external.Reading{
		Formats: formatsOf(cmd), Runs: runsOf(cmd), Key: cmd.String("key"), Ignore: cmd.StringSlice("ignore"),
	}
	var sides [2]diffSide
	var failures [2]error
	var loading sync.WaitGroup
	for i, name := range names {
		sides[i] = diffSide{label: name, secrets: a.secrets}
		loading.Go(func() { failures[i] = sides[i].load(a.stdin, cmd, reading) })
	}
	loading.Wait()
	if err := cmp.Or(failures[:]...); err != nil {
		return err
	}
	comparison := compare.Outputs(sides[0].output, sides[1].output, compare.Options{Executions: true, Key: reading.Key, Cell: sides[1].cell})
	comparison.Before, comparison.After = sides[0].label, sides[1].label
	comparison.Allow(allowed)
	return a.conclude(cmd, comparison)
}

// conclude prints a comparison, and gives its exit code.
func (a *app) conclude(cmd *cli.Command, comparison *compare.Comparison) error {
	switch err := comparisonViews.show(a, cmd, comparison); {
	case err != nil:
		return err
	case comparison.Broken():
		return exitFailed
	case !comparison.Holds():
		return errors.New("nothing could be compared: " + comparison.Void())
	default:
		return nil
	}
}

// diffSide is BEFORE or AFTER. Its label starts as the argument.
type diffSide struct {
	label, cell string
	secrets     *secret.Masker
	output      *external.Output
}

func (s *diffSide) load(stdin io.Reader, cmd *cli.Command, reading external.Reading) error {
	if s.label == "-" {
		s.label = "standard input"
		return s.readOnce(stdin, reading)
	}
	info, err := os.Stat(s.label)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.readRun(cmd, reading)
	case err != nil:
		return err
	case info.IsDir():
		// A label may well be the name of a folder, such as test or main.
		saved, err := cases.Read(s.label)
		if err != nil {
			if runErr := s.readRun(cmd, reading); runErr == nil {
				return nil
			}
			return err
		}
		return s.readCase(saved, reading)
	case info.Mode().IsRegular():
		return s.read(s.secrets.Blob(capture.File(s.label)), reading)
	}
	pipe, err := os.Open(s.label)
	if err != nil {
		return err
	}
	defer pipe.Close()
	return s.readOnce(pipe, reading)
}

func (s *diffSide) read(blob capture.Blob, reading external.Reading) (err error) {
	if s.output, err = reading.Read(blob); errors.As(err, new(external.RubbishError)) {
		return fmt.Errorf("%s: %w", s.label, err)
	} else if err == nil && s.output.Blank {
		return fmt.Errorf("%s is empty", s.label)
	}
	return err
}

// readOnce spools a pipe, because finding an output's shape may read it twice.
func (s *diffSide) readOnce(pipe io.Reader, reading external.Reading) error {
	spool, err := cleanup.TempFile("runparity-")
	if err != nil {
		return err
	}
	defer spool.Discard()
	if _, err := io.Copy(spool, s.secrets.Reader(pipe)); err != nil {
		return err
	}
	return s.read(spool.Blob(), reading)
}

func (s *diffSide) readCase(saved *cases.Case, reading external.Reading) error {
	if err := saved.Mask(s.secrets); err != nil {
		return err
	}
	report, err := adapters.ReadCapture(saved.Capture, reading.Runs)
	if err != nil {
		return err
	} else if report.Format == "" {
		return s.read(saved.Capture.Console, reading)
	}
	s.output, s.cell = reading.FromReport(report), saved.Cell.String()
	return nil
}

func (s *diffSide) readRun(cmd *cli.Command, reading external.Reading) error {
	past, run, err := readRun(cmd, s.label)
	if errors.Is(err, history.ErrNoRun) {
		if strings.ContainsAny(s.label, `./\`) {
			return fmt.Errorf("%s: no such file", s.label)
		}
		return fmt.Errorf("%s is no file, and %w", s.label, err)
	} else if err != nil {
		return err
	}
	defer past.Close()
	report, err := past.ReportWith(run, runsOf(cmd))
	if err != nil {
		return err
	}
	s.output, s.cell = reading.FromReport(report), run.Cell.String()
	s.label = fmt.Sprintf("run %d (%s)", run.ID, strings.TrimSpace(s.cell+" "+run.Label))
	return nil
}
