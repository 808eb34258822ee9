// Package results finds the report files that a process wrote.
//
// A Search has the user's patterns, or the usual folders of the build tool that the command names. It notes the files
// before the process starts, and again when it has ended. A file counts only if it changed in between, and is also
// dated then, which a restored one is not. Runs in one folder take turns, so that none takes the files of another.
// No file of the user's is moved, changed or removed.
package results

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"runparity/adapters/reportfiles"
	"runparity/adapters/sys/disk"
	"runparity/harness/runners/plan"
	"runparity/history/ongoing"
)

// Search says where the reports of a command are.
type Search struct {
	dir   string
	globs []string
	build *build // nil unless the command names Maven or Gradle
}

// For returns the search for a command that runs in dir. It is nil if nothing says where to look.
func For(dir string, command, globs []string) *Search {
	search := &Search{dir: dir, globs: globs, build: buildOf(dir, command)}
	if len(globs) == 0 && search.build == nil {
		return nil
	}
	return search
}

// CheckGlobs fails on a pattern that can match nothing.
func CheckGlobs(globs []string) error {
	for _, glob := range globs {
		if glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return fmt.Errorf("%q is no pattern for report files: write it as 'build/**/TEST-*.xml'", glob)
		}
	}
	return nil
}

// Asked reports whether the user named the files, and so is owed some.
func (s *Search) Asked() bool { return len(s.globs) > 0 }

// IsBuild reports whether the command is Maven or Gradle itself, whose exit code of 0 shows that it reached its end.
func (s *Search) IsBuild() bool { return s.build != nil && s.build.direct }

// list returns the paths of all reports, old or new.
func (s *Search) list() ([]string, error) {
	if !s.Asked() {
		return s.build.reports()
	}
	files, err := plan.Glob(s.dir, s.globs...)
	for i, file := range files {
		files[i] = disk.From(s.dir, file)
	}
	for _, glob := range s.globs {
		path := disk.From(s.dir, glob)
		if info, statErr := os.Stat(path); statErr != nil || !info.IsDir() {
			continue
		}
		folder, err := reportfiles.List(path)
		if err != nil {
			return nil, err
		}
		files = append(files, folder.Files()...)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), ongoing.Owns), err
}

// Names reports whether a file, which need not exist yet, would be taken for a report.
func (s *Search) Names(file string) bool {
	globs := s.globs
	if !s.Asked() {
		globs = s.build.globs()
	}
	for _, glob := range globs {
		base, rest := doublestar.SplitPattern(filepath.ToSlash(glob))
		inBase, isBelow := below(disk.From(s.dir, base), file)
		_, inFolder := below(disk.From(s.dir, glob), file)
		if isBelow && doublestar.MatchUnvalidated(rest, inBase) || inFolder && reportfiles.IsReport(file) {
			return true
		}
	}
	if !disk.Exists(file) {
		return false
	}
	present, _ := s.list()
	return slices.ContainsFunc(present, func(report string) bool { return disk.Same(report, file) })
}

func below(folder, file string) (path string, isBelow bool) {
	path, err := filepath.Rel(disk.RealPath(folder), disk.RealPath(file))
	return filepath.ToSlash(path), err == nil && filepath.IsLocal(path)
}

// NoneWritten tells what to do about a process that wrote no report. older is the number that it left as they were.
func (s *Search) NoneWritten(older int) string {
	text := "the run wrote no report that matches --results " + strings.Join(s.globs, " ")
	advice := "tell the runner to write one there, or correct the pattern, which starts in the suite's folder"
	if !s.Asked() {
		text = s.build.name + " wrote no report in its usual folders"
		advice = "if its tests ran and it writes them elsewhere, give --results GLOB"
	}
	if older > 0 {
		text += ", and those of earlier runs do not count"
	}
	if older > 0 && s.build != nil {
		advice = s.build.rerun
	}
	return text + ": " + advice
}
