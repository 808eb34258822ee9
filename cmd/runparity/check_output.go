package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/sys/atomicfile"
	"runparity/adapters/sys/target"
)

const eventsVariable = "FG_CHECK_EVENTS_PATH"

var errOtherCheck = errors.New("another check is writing")

// checkFiles are what a check leaves for other programs.
type checkFiles struct {
	events     *checkevents.Writer
	copies     []*eventsCopy
	reportPath string
	failure    error // of making them ready
}

// eventsCopy is one destination of the events. Its failure stops no other.
type eventsCopy struct {
	out     io.Writer
	failure error
}

func (c *eventsCopy) Write(line []byte) (int, error) {
	if c.failure == nil {
		_, c.failure = c.out.Write(line)
	}
	return len(line), nil
}

// passThrough is the console for the phases' commands, none of which fails because nobody reads it.
type passThrough struct{ console io.Writer }

func (w passThrough) Write(data []byte) (int, error) {
	_, _ = w.console.Write(data)
	return len(data), nil
}

func checkPaths(dir string) (events, report string) {
	return cmp.Or(os.Getenv(eventsVariable), filepath.Join(dir, ".fg", "check-events.ndjson")), filepath.Join(dir, ".fg", "ctrf.json")
}

// forgetEarlierCheck leaves no old result that could pass for that of this check, even one that cannot start.
// It holds the events until this check ends, since two checks in one file would break each other's lines.
func (c *checkCall) forgetEarlierCheck() error {
	events, report := checkPaths(c.project.Dir)
	if info, err := os.Stat(events); err == nil && info.Mode().IsRegular() {
		file, err := os.OpenFile(events, os.O_WRONLY, 0)
		if err != nil {
			return errors.Join(err, removeIfThere(report))
		}
		c.cleanups = append(c.cleanups, func() { _ = file.Close() })
		if !target.Lock(file) {
			return fmt.Errorf("%w %s: wait for it, or give this one its own $%s", errOtherCheck, events, eventsVariable)
		}
		// It is emptied, not removed, for the readers that have it open.
		return errors.Join(file.Truncate(0), removeIfThere(report))
	}
	return removeIfThere(report)
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// createOutputs makes .fg and the file of events where they are missing, and touches no content.
func createOutputs(events, report string) error {
	folder := filepath.Dir(report)
	if err := os.Mkdir(folder, 0o755); err == nil {
		_ = os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o644) // a courtesy; the next write shows any real fault
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	// Opening it for the events shows any fault.
	_ = os.MkdirAll(filepath.Dir(events), 0o755)
	if file, err := os.OpenFile(events, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666); err == nil {
		return file.Close()
	}
	return nil
}

// openOutputs leaves it to finish to say that a file cannot be written: the phases still run, and are shown.
func (c *checkCall) openOutputs() (*checkFiles, error) {
	path, reportPath := checkPaths(c.project.Dir)
	files := &checkFiles{reportPath: reportPath, failure: errors.Join(createOutputs(path, reportPath), c.forgetEarlierCheck())}
	if errors.Is(files.failure, errOtherCheck) {
		return nil, files.failure
	}
	eventTargets, err := c.openReporters()
	if err != nil {
		return nil, err
	}
	var writers []io.Writer
	for _, to := range append([]target.Target{{Name: "events", File: path}}, eventTargets...) {
		writer, closeWriter, err := to.Open(c.stdout)
		if err != nil {
			files.failure = cmp.Or(files.failure, err)
			continue
		}
		c.cleanups = append(c.cleanups, func() { _ = closeWriter() })
		destination := &eventsCopy{out: writer}
		writers, files.copies = append(writers, destination), append(files.copies, destination)
	}
	files.events = checkevents.NewWriter(io.MultiWriter(writers...), time.Now)
	return files, nil
}

// openReporters returns the targets of -r events, which get the stream of all phases, and opens the others.
func (c *checkCall) openReporters() (eventTargets []target.Target, err error) {
	given := c.cmd.StringSlice("reporter")
	targets, err := target.Parse(given, reporters.Names())
	if err != nil {
		return nil, err
	}
	var specs []string
	c.console = c.stdout
	setting := reporters.Setting{
		Stdout: io.Discard, Stderr: c.stderr, Secrets: c.secrets, Recording: func() *capture.Recording { return &c.recording },
	}
	for i, to := range targets[:len(given)] {
		if to.File == "" {
			c.console = c.stderr
		}
		if to.Name == "events" {
			eventTargets = append(eventTargets, to)
		} else if specs = append(specs, given[i]); to.File == "" {
			setting.Stdout = c.stdout
		}
	}
	if c.reporter, err = reporters.Open(specs, setting); err == nil {
		c.cleanups = append(c.cleanups, c.reporter.Close)
	}
	return eventTargets, err
}

func (f *checkFiles) finish(report *result.Report) (err error) {
	writeErr := atomicfile.Write(f.reportPath, 0o666, func(w io.Writer) error { return ctrf.Write(w, report) })
	if failure := cmp.Or(f.failure, writeErr); failure != nil {
		err = fmt.Errorf("the check's files were not written: %w", failure)
	}
	for _, destination := range f.copies {
		if destination.failure != nil {
			err = errors.Join(err, &reporters.Failure{Reporter: "events", Cause: destination.failure})
		}
	}
	return errors.Join(err, f.events.Err())
}
