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

// openOutputs opens the reporters, of which the file of events is one. It leaves it to writeReport
// to say that a file cannot be written: the phases still run, and are shown.
func (j *job) openOutputs() (*checkevents.Writer, error) {
	events, report := Paths(j.project.Dir)
	j.unwritable = errors.Join(createOutputs(events, report), j.forgetEarlierCheck())
	if errors.Is(j.unwritable, errOtherCheck) {
		return nil, j.unwritable
	}
	targets, err := target.Parse(j.Reporters, reporters.ForRuns)
	if err != nil {
		return nil, err
	}
	// Where no reporter asks for standard output, the phases get it in place of the default one.
	j.console = j.session.Stderr
	if len(targets) > len(j.Reporters) {
		j.console, targets = j.session.Stdout, targets[:len(j.Reporters)]
	}
	targets = append(targets, target.Target{Name: "events", File: events})
	j.reporter, err = reporters.OpenTargets(targets, j.session.Setting(func() *capture.Recording { return &j.recording }))
	if err != nil {
		return nil, err
	}
	j.cleanups = append(j.cleanups, j.reporter.Close)
	return checkevents.NewWriter(j.reporter.TakeEvents(), time.Now), nil
}

func (j *job) writeReport(report *result.Report) error {
	_, path := Paths(j.project.Dir)
	err := disk.WriteWhole(path, 0o666, func(w io.Writer) error { return ctrf.Write(w, report) })
	if failure := cmp.Or(j.unwritable, err); failure != nil {
		return fmt.Errorf("the check's files were not written: %w", failure)
	}
	return nil
}
