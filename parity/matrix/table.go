package matrix

import (
	"cmp"
	"path/filepath"
	"slices"

	"runparity/adapters/result"
	"runparity/parity/compare"
)

// column is one execution of a cell: its first, or a rerun.
type column struct {
	cell    *Cell
	report  *result.Report
	named   result.StatusSet
	crashes map[string]*crash // by file; "" for the whole run
	cutAt   *crash            // the crash that ended the run early
}

// crash is what went wrong in a file outside its tests, and what that cost.
type crash struct {
	message string
	lost    int
	fatal   bool
}

// table lines up the tests of every execution. The first columns are the cells' first runs.
type table struct {
	columns []*column
	cells   int
	rows    [][]*result.Test // nil where a column lacks the test
	files   []string         // those with a crash in any column
}

func newTable(cells []*Cell) *table {
	t := &table{cells: len(cells)}
	for _, cell := range cells {
		t.columns = append(t.columns, &column{cell: cell, report: cell.Report})
	}
	for _, cell := range cells {
		for _, rerun := range cell.Reruns {
			t.columns = append(t.columns, &column{cell: cell, report: rerun})
		}
	}
	union, rowOf := &result.Report{}, map[*result.Test]int{}
	for i, c := range t.columns {
		c.named, c.crashes = c.report.FullyNamed(), map[string]*crash{}
		union.Format = cmp.Or(union.Format, c.report.Format)
		for _, pair := range compare.Pairs(union, c.report) {
			if pair.Before == nil {
				pair.Before, rowOf[pair.After] = pair.After, len(t.rows)
				t.rows, union.Tests = append(t.rows, make([]*result.Test, len(t.columns))), append(union.Tests, pair.After)
			}
			t.rows[rowOf[pair.Before]][i] = pair.After
		}
	}
	t.placeFileEntries()
	for i, c := range t.columns {
		t.findCrashes(i, c)
	}
	for _, row := range t.rows {
		for i, c := range t.columns {
			if cause := c.swallowed(row, i); cause != nil && row[i] == nil && !isFile(first(row)) {
				cause.lost++
			}
		}
	}
	return t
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
	runningIn := ""
	for _, row := range t.rows {
		switch test := row[index]; {
		case test == nil || test.Status != result.Failed:
		case isFile(test) && slices.Contains(row, nil):
			note(test.File, test.Shape().Message, true)
		case test.RawStatus() == result.Unfinished && !c.report.Trusted() && fileOf(row) != "":
			runningIn = fileOf(row)
			note(runningIn, "it ended in test "+test.FullName(), true)
		}
	}
	for _, err := range c.report.Errors {
		note(cmp.Or(err.File, runningIn), err.Message, false)
	}
	if !c.report.SummaryDetected && !c.report.Trusted() {
		if len(c.crashes) == 1 {
			for file := range c.crashes {
				runningIn = file
			}
		}
		c.cutAt = note(runningIn, c.report.Reasons[0], true)
	}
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

// swallowed returns the crash that accounts for the row's test in this column, or nil.
func (c *column) swallowed(row []*result.Test, index int) *crash {
	test := row[index]
	if len(c.crashes) == 0 || test != nil && test.RawStatus() != result.Unfinished && !isFile(test) {
		return nil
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
	if test != nil {
		return nil
	}
	return cmp.Or(c.cutAt, c.crashes[""])
}

// isFile reports whether a test stands for its whole file, as Node's does for one that crashed.
func isFile(test *result.Test) bool {
	return test.File != "" && test.Name != "" && result.SameFile(test.Name, test.File)
}

func first(row []*result.Test) *result.Test { return cmp.Or(row...) }

func fileOf(row []*result.Test) string {
	for _, test := range row {
		if test != nil && test.File != "" {
			return test.File
		}
	}
	return ""
}
