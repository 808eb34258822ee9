package results

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"runparity/adapters/reportfiles"
	"runparity/adapters/sys/cleanup"
	"runparity/adapters/sys/disk"
)

// A file system's clock moves in steps: those of the kernel, or whole seconds, of which FAT takes two.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second
)

// state changes with any write to a file, even one of the same bytes.
type state struct {
	size              int64
	inode             uint64
	modified, changed int64 // in nanoseconds; no program can set changed
}

func isCoarse(nanoseconds int64) bool { return nanoseconds%int64(time.Second) == 0 }

// earlier is a report before the run.
type earlier struct {
	state
	tail string
}

// Watch is the reports as they were before a process started.
type Watch struct {
	search  *Search
	before  map[string]earlier
	started time.Time
}

// Watch notes the reports, and returns once a write would give a file a later date than any of them has.
func (s *Search) Watch(ctx context.Context) (*Watch, error) {
	files, err := s.list()
	if err != nil {
		return nil, err
	}
	watch, wait := &Watch{search: s, before: map[string]earlier{}, started: time.Now()}, fineTick
	for _, file := range files {
		was := stateOf(file)
		watch.before[file] = earlier{was, tailOf(file, was.size)}
		if isCoarse(was.changed) {
			wait = max(wait, min(coarseTick, time.Until(time.Unix(0, was.changed).Add(coarseTick+fineTick))))
		}
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return watch, nil
}

// Found sorts the reports by what a process did to them. Its paths are spelled from the suite's folder.
type Found struct {
	Written  []string
	Restored []string // put there during the run, with the results of an earlier one
	Extended []string // that still hold an earlier run, before what this one added
	UpToDate []string // folders of a task that Gradle was asked for, and left as they were
	EndedIn  []string // tests that seem to have ended a JVM of Gradle's
	Older    int      // files that were left as they were
}

// Found looks at the reports again.
func (w *Watch) Found() (found Found, err error) {
	files, err := w.search.list()
	seen, touched := map[string]bool{}, map[string]bool{}
	var idle []string
	for _, file := range files {
		name := filepath.ToSlash(disk.Relative(w.search.dir, file))
		now, folder := stateOf(file), path.Dir(name)
		was, known := w.before[file]
		if known && was.state == now {
			found.Older++
			if w.search.build.askedFor(folder) && isGradles(file) {
				idle = append(idle, folder)
			}
			continue
		}
		target := disk.RealPath(file)
		if seen[target] || isOwn(file) {
			continue
		}
		seen[target], touched[folder] = true, true
		switch {
		case now == state{}: // whoever opens it is told why that fails
			found.Written = append(found.Written, name)
		case !w.datedDuring(file, now) || ranBefore(file, w.started):
			found.Restored = append(found.Restored, name)
		case now.size > was.size && was.tail != "" && was.tail == tailOf(file, was.size):
			found.Extended = append(found.Extended, name)
		default:
			found.Written = append(found.Written, name)
		}
	}
	found.Written = reportfiles.WithoutCopies(w.search.dir, found.Written)
	found.EndedIn = suspectedExits(w.search.dir, found.Written)
	found.UpToDate = slices.DeleteFunc(slices.Compact(idle), func(folder string) bool { return touched[folder] })
	return found, err
}

// headBytes hold the opening tag of a report.
const headBytes = 4 << 10

// tailBytes reach into the summary or the closing tags, which a longer report does not have at the same place.
const tailBytes = 256

// tailOf returns the bytes of a file before an offset.
func tailOf(file string, end int64) string {
	if end == 0 {
		return "" // as of a pipe, which must not be opened
	}
	opened, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer opened.Close()
	tail := make([]byte, min(end, tailBytes))
	n, _ := opened.ReadAt(tail, end-int64(len(tail)))
	return string(tail[:n])
}

// datedDuring reports whether a file has a date within the run, by our clock or by that of its file system.
func (w *Watch) datedDuring(file string, now state) bool {
	modified := time.Unix(0, now.modified)
	within := func(skew time.Duration) bool {
		from := w.started.Add(skew)
		if isCoarse(now.modified) {
			from = from.Truncate(coarseTick)
		}
		return !modified.Before(from) && !modified.After(time.Now().Add(skew+coarseTick))
	}
	return within(0) || within(skewBeside(file))
}

// skewBeside returns how far the clock of a file's server is ahead of ours, or 0.
func skewBeside(file string) time.Duration {
	probe, err := cleanup.Draft(file, 0o600)
	if err != nil {
		return 0
	}
	defer probe.Discard()
	info, err := probe.Stat()
	if err != nil || time.Until(info.ModTime()).Abs() < fineTick {
		return 0
	}
	return time.Until(info.ModTime())
}

// <testsuites name="runparity" tests="3"    and    "generatedBy": "runparity"
var ownReport = regexp.MustCompile(
	`^(?:<\?xml[^>]*>\s*<testsuites name="runparity" |\{[^\[]*"generatedBy":\s*"runparity")`)

// isOwn knows what -r wrote, also for another call. That restates results, and is none.
func isOwn(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && ownReport.MatchString(disk.Head(file, headBytes))
}
