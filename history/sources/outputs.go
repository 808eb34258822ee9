package sources

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// clockTick is how far a file's time can lag behind the clock.
	clockTick = 4 * time.Millisecond
	// reportDelay is how long after a run its reports may still be written.
	reportDelay = 5 * time.Second
)

var reportExtensions = []string{".err", ".html", ".json", ".jsonl", ".log", ".md", ".out", ".tap", ".xml"}

// WrittenByRuns knows the files that runs wrote by their times. The current run
// began at started; endOfRunBefore gives the end of the last earlier run to begin before a moment.
func WrittenByRuns(started time.Time, endOfRunBefore func(time.Time) (time.Time, error)) IsOutput {
	return func(path string, modified time.Time) bool {
		latest := modified.Add(clockTick)
		if latest.After(started) {
			return modified.Before(time.Now())
		}
		end, err := endOfRunBefore(latest)
		if slices.Contains(reportExtensions, strings.ToLower(filepath.Ext(path))) {
			end = end.Add(reportDelay)
		}
		return err == nil && modified.Before(end)
	}
}
