package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"runparity/adapters/capture"
	"runparity/adapters/formats/checkevents"
	"runparity/adapters/formats/ctrf"
	"runparity/adapters/reporters"
	"runparity/adapters/result"
	"runparity/adapters/target"
	"runparity/adapters/terminal"
)

const (
	eventsVariable     = "FG_CHECK_EVENTS_PATH"
	maxSummaryFailures = 10
)

// checkFiles are what a check leaves for other programs.
type checkFiles struct {
	events     *checkevents.Writer
	reportPath string
}

func checkPaths(dir string) (events, report string) {
	return cmp.Or(os.Getenv(eventsVariable), filepath.Join(dir, ".fg", "check-events.ndjson")), filepath.Join(dir, ".fg", "ctrf.json")
}

// forgetEarlierCheck leaves no old result that could pass for that of this check, even one that cannot start.
func forgetEarlierCheck(dir string) error {
	events, report := checkPaths(dir)
	if err := os.Remove(report); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// It is emptied, not removed, for the readers that have it open.
	if info, err := os.Stat(events); err == nil && info.Mode().IsRegular() {
		return os.Truncate(events, 0)
	}
	return nil
}

func (c *checkCall) openOutputs() (*checkFiles, error) {
	if err := forgetEarlierCheck(c.project.Dir); err != nil {
		return nil, err
	}
	eventTargets, err := c.openReporters()
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(c.project.Dir, ".fg")
	if err := os.Mkdir(folder, 0o755); err == nil {
		_ = os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o644) // a courtesy; the next write shows any real fault
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	path, reportPath := checkPaths(c.project.Dir)
	files := &checkFiles{reportPath: reportPath}
	var writers []io.Writer
	for _, to := range append([]target.Target{{Name: "events", File: path}}, eventTargets...) {
		writer, closeWriter, err := to.Open(c.stdout)
		if err != nil {
			return nil, err
		}
		writers, c.cleanups = append(writers, writer), append(c.cleanups, func() { _ = closeWriter() })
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
	setting := reporters.Setting{Stdout: io.Discard, Stderr: c.stderr, Recording: func() *capture.Recording { return &c.recording }}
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

// finish writes the report under another name first: a reader sees all of it or none.
func (f *checkFiles) finish(report *result.Report) error {
	file, err := os.Create(f.reportPath + ".part")
	if err != nil {
		return err
	}
	if err := errors.Join(ctrf.Write(file, report), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return errors.Join(os.Rename(file.Name(), f.reportPath), f.events.Err())
}

// The list is too long for a summary; the report has it.
var formatsTried = regexp.MustCompile(` \(tried [^)]*\)`)

func writeCheckSummary(w io.Writer, report *result.Report) {
	paint := terminal.PaintFor(w)
	fmt.Fprintln(w)
	for _, phase := range report.Phases {
		if phase.Verdict == "" {
			fmt.Fprintln(w, paint.Faint(fmt.Sprintf("%-10s %-10s no target", phase.Name, "skipped")))
			continue
		}
		details := []string{fmt.Sprintf("%.1fs", phase.Duration.Seconds())}
		if phase.Confidence != "" {
			details = append(details, fmt.Sprintf("%s (%s)", phase.Counts, phase.Confidence))
		}
		if phase.Reason != "" {
			details = append(details, terminal.Line(formatsTried.ReplaceAllString(phase.Reason, "")))
		}
		fmt.Fprintf(w, "%-10s %s%s %s\n", phase.Name, paint.Verdict(phase.Verdict), strings.Repeat(" ", 10-len(phase.Verdict)), strings.Join(details, "  "))
	}
	failures := report.Failures()
	for _, test := range failures[:min(len(failures), maxSummaryFailures)] {
		fmt.Fprintln(w, "  "+paint.Bad("failed")+" "+terminal.Line(test.FullName()))
	}
	if more := len(failures) - maxSummaryFailures; more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
	fmt.Fprintln(w, paint.Bold("check: ")+paint.Verdict(report.Verdict()))
}
