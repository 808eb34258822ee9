package check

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
	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/target"
)

// EventsVariable names the file of events.
const EventsVariable = "FG_CHECK_EVENTS_PATH"

var errOtherCheck = errors.New("another check is writing")

// files are what a check leaves for other programs.
type files struct {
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

// Paths returns the files that a check of the project in dir writes.
func Paths(dir string) (events, report string) {
	events = cmp.Or(os.Getenv(EventsVariable), filepath.Join(dir, ".fg", "check-events.ndjson"))
	return events, filepath.Join(dir, ".fg", "ctrf.json")
}

// forgetEarlierCheck leaves no old result that could pass for that of this check, even one that cannot start.
// It holds the events until this check ends, since two checks in one file would break each other's lines.
func (j *job) forgetEarlierCheck() error {
	events, report := Paths(j.project.Dir)
	if info, err := os.Stat(events); err == nil && info.Mode().IsRegular() {
		file, err := os.OpenFile(events, os.O_WRONLY, 0)
		if err != nil {
			return errors.Join(err, removeIfThere(report))
		}
		j.cleanups = append(j.cleanups, func() { _ = file.Close() })
		if !target.Lock(file) {
			return fmt.Errorf("%w %s: wait for it, or give this one its own $%s", errOtherCheck, events, EventsVariable)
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
		_ = os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o644) // the next write shows any fault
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
func (j *job) openOutputs() (*files, error) {
	path, reportPath := Paths(j.project.Dir)
	out := &files{reportPath: reportPath, failure: errors.Join(createOutputs(path, reportPath), j.forgetEarlierCheck())}
	if errors.Is(out.failure, errOtherCheck) {
		return nil, out.failure
	}
	eventTargets, err := j.openReporters()
	if err != nil {
		return nil, err
	}
	var writers []io.Writer
	for _, to := range append([]target.Target{{Name: "events", File: path}}, eventTargets...) {
		writer, closeWriter, err := to.Open(j.session.Stdout)
		if err != nil {
			out.failure = cmp.Or(out.failure, err)
			continue
		}
		j.cleanups = append(j.cleanups, func() { _ = closeWriter() })
		destination := &eventsCopy{out: writer}
		writers, out.copies = append(writers, destination), append(out.copies, destination)
	}
	out.events = checkevents.NewWriter(io.MultiWriter(writers...), time.Now)
	return out, nil
}

// openReporters returns the targets of -r events, which get the stream of all phases, and opens the others.
func (j *job) openReporters() (eventTargets []target.Target, err error) {
	given := j.Reporters
	targets, err := target.Parse(given, reporters.Names())
	if err != nil {
		return nil, err
	}
	var specs []string
	j.console = j.session.Stdout
	setting := reporters.Setting{
		Stdout: io.Discard, Stderr: j.session.Stderr, Secrets: j.session.Secrets, Recording: func() *capture.Recording { return &j.recording },
	}
	for i, to := range targets[:len(given)] {
		if to.File == "" {
			j.console = j.session.Stderr
		}
		if to.Name == "events" {
			eventTargets = append(eventTargets, to)
		} else if specs = append(specs, given[i]); to.File == "" {
			setting.Stdout = j.session.Stdout
		}
	}
	if j.reporter, err = reporters.Open(specs, setting); err == nil {
		j.cleanups = append(j.cleanups, j.reporter.Close)
	}
	return eventTargets, err
}

func (f *files) finish(report *result.Report) (err error) {
	writeErr := disk.WriteWhole(f.reportPath, 0o666, func(w io.Writer) error { return ctrf.Write(w, report) })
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
