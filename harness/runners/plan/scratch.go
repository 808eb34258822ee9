package plan

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// What an embedded reporter is told.
const (
	SideVariable    = "RUNPARITY_SIDE"    // the path of its side file
	ReportsVariable = "RUNPARITY_REPORTS" // the folder to which it diverts the runner's own report files
)

// NewPath returns a path in the scratch folder that is not in use.
func (r *Request) NewPath(extension string) string {
	r.paths++
	return filepath.Join(r.Scratch, fmt.Sprint("file-", r.paths, extension))
}

// Install writes a file to the scratch folder, and returns its path.
func (r *Request) Install(name string, content []byte) string {
	path := filepath.Join(r.Scratch, name)
	if r.Scratch == "" {
		r.scratchErr = fmt.Errorf("a plain command cannot use the file %s", name)
	} else {
		r.scratchErr = cmp.Or(r.scratchErr, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	}
	return path
}

// Err returns the first failure to write to the scratch folder.
func (r *Request) Err() error { return r.scratchErr }

// AddSide gives a process a side file, and tells its embedded reporter where that is.
func (r *Request) AddSide(process *Process) {
	process.Side = r.NewPath(".jsonl")
	process.Env = append(process.Env, SideVariable+"="+process.Side)
}

// ReportsFolder makes a folder to which one process of a retry can write its reports.
func (r *Request) ReportsFolder() string {
	folder, err := os.MkdirTemp(r.Scratch, "reports-")
	r.scratchErr = cmp.Or(r.scratchErr, err)
	return folder
}

// DivertsReports reports whether the plan must keep the runner from writing to its usual report files.
func (r *Request) DivertsReports() bool { return r.Rerun && r.Additions != AddNothing }
