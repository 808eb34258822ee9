package matrix

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters"
	"runparity/adapters/result"
	"runparity/adapters/view/terminal"
)

// crash is what went wrong in a file outside its tests, and what that cost.
type crash struct {
	message string
	lost    int
	fatal   bool
}

func (c *crash) String() string {
	message := terminal.FirstLine(c.message)
	if c.lost == 0 {
		return message
	}
	return fmt.Sprintf("%s (%s not reached)", message, terminal.Count(c.lost, "test"))
}

// placeFileEntries gives its file to a failed entry that is named after one and does not state it.
func (t *table) placeFileEntries() {
	files := map[string]string{} // by base name
	for _, row := range t.rows {
		if file := fileOf(row); file != "" {
			files[filepath.Base(file)] = file
		}
	}
	for _, row := range t.rows {
		for i, test := range row {
			if test != nil && test.Status == result.Failed && test.File == "" && files[filepath.Base(test.Name)] != "" {
				placed := *test
				placed.File, row[i] = test.Name, &placed
			}
		}
	}
}

func (t *table) findCrashes(index int, c *column) {
	note := func(file, message string, fatal bool) *crash {
		file = t.spelling(file)
		if c.crashes[file] == nil {
			c.crashes[file] = &crash{message: message}
		}
		c.crashes[file].fatal = c.crashes[file].fatal || fatal
		return c.crashes[file]
	}
	cut := !c.report.SummaryDetected && !c.report.Trusted()
	runningIn := ""
	for _, row := range t.rows {
		switch test := row[index]; {
		case test == nil || test.Status != result.Failed:
		case cut && test.RawStatus() == result.Unfinished && fileOf(row) != "":
			// What ran beside the first is no crash of its own.
			if runningIn == "" {
				runningIn = fileOf(row)
				note(runningIn, endedIn(test, c.report), true)
			}
		case adapters.IsFileEntry(test) && slices.Contains(row, nil):
			note(test.File, test.Shape().Message, true)
		case test.RawStatus() == result.Unfinished && !c.report.Trusted() && fileOf(row) != "":
			runningIn = fileOf(row)
			note(runningIn, endedIn(test, c.report), true)
		case endsProcess(test) && len(test.Suite) > 0 && t.losesTests(test.Suite[0]):
			note(test.Suite[0], test.Name+": "+test.Shape().Message, true)
		}
	}
	for _, err := range c.report.Errors {
		note(cmp.Or(err.File, runningIn), err.Message, false)
	}
	if cut {
		if len(c.crashes) == 1 {
			for file := range c.crashes {
				runningIn = file
			}
		}
		c.cutAt = note(runningIn, c.report.Reasons()[0], true)
	} else if errs := c.report.Errors; len(errs) > 0 && c.report.Counts.Total() == 0 {
		// One file that does not load can keep all from running.
		c.cutAt = note(errs[0].File, errs[0].Message, true)
	}
}

func endedIn(test *result.Test, report *result.Report) string {
	if len(report.Errors) == 1 && strings.Contains(report.Errors[0].Message, test.Name) {
		return report.Errors[0].Message
	}
	return "it ended in test " + test.FullName()
}

// placeCut gives a file to a run that ended without naming one, if another column saw a crash where it ended.
func (t *table) placeCut(index int, c *column) {
	if c.cutAt == nil || c.cutAt != c.crashes[""] {
		return
	}
	next := slices.IndexFunc(t.rows, func(row []*result.Test) bool { return row[index] == nil })
	if next < 0 {
		next = len(t.rows)
	}
	for _, row := range t.rows[max(next-1, 0):min(next+1, len(t.rows))] {
		for _, file := range t.files {
			if file != "" && c.crashes[file] == nil && fileOf(row) != "" && result.SameFile(file, fileOf(row)) {
				c.crashes[file] = c.cutAt
				delete(c.crashes, "")
				return
			}
		}
	}
}

func endsProcess(test *result.Test) bool {
	return adapters.EndedProcess(test) || test.RawStatus() == result.Unfinished
}

// losesTests reports whether a column is without a test of the package that another has.
func (t *table) losesTests(pkg string) bool {
	lost := func(row []*result.Test) bool { return slices.Contains(row, nil) && packageOf(row) == pkg }
	return slices.ContainsFunc(t.rows, lost)
}

func packageOf(row []*result.Test) string {
	if suite := first(row).Suite; len(suite) > 0 {
		return suite[0]
	}
	return ""
}

// spelling returns one name for a file that columns spell differently.
func (t *table) spelling(file string) string {
	for _, known := range t.files {
		if known == file || known != "" && file != "" && result.SameFile(known, file) {
			return known
		}
	}
	t.files = append(t.files, file)
	return file
}

// crashBehind returns the crash that accounts for the row's test in this column, or nil.
func (c *column) crashBehind(row []*result.Test, index int) *crash {
	test := row[index]
	if test == nil && c.uncovered[first(row)] {
		return nil
	}
	if len(c.crashes) == 0 || test != nil && !adapters.IsFileEntry(test) && !endsProcess(test) {
		return nil
	}
	if pkg := packageOf(row); pkg != "" && c.crashes[pkg] != nil && (test == nil || c.crashes[pkg].fatal) {
		return c.crashes[pkg]
	}
	if file := fileOf(row); file != "" {
		for crashed, cause := range c.crashes {
			if crashed != "" && result.SameFile(crashed, file) && (test == nil || cause.fatal) {
				return cause
			}
		}
	} else if len(c.crashes) == 1 && test == nil {
		for _, cause := range c.crashes {
			return cause
		}
	}
	if test != nil && (test.RawStatus() != result.Unfinished || fileOf(row) == "" || c.cutAt == nil) {
		return nil
	}
	return cmp.Or(c.cutAt, c.crashes[""])
}
