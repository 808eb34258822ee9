// Package ongoing lets one process see what others are running in a project.
//
// A call that makes runs keeps a file in a folder beside its history, named after its group. It replaces that file
// whole as its progress changes, and touches it every second. A file that nobody has touched for some seconds was
// left by a process that was killed. At an orderly end the file goes, unless it tells what the history cannot.
// No lock is taken, and no failure here is ever a run's.
package ongoing

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"runparity/adapters/view/progress"
)

// Silence is how long a file may go untouched while its call still counts as running.
const Silence = 6 * time.Second

// Call is one call of runparity.
type Call struct {
	Group   string    `json:"-"`
	Heard   time.Time `json:"-"` // when its file was last touched
	Command string
	Started time.Time
	Ended   time.Time `json:",omitzero"`
	Trouble string    `json:",omitzero"` // why its runs were not stored
	progress.Snapshot
}

// Running reports whether the call is at work.
func (c *Call) Running() bool { return c.Ended.IsZero() && !c.Started.IsZero() && isFresh(c.Heard) }

// Interrupted reports whether the call has fallen silent before its end.
func (c *Call) Interrupted() bool { return c.Ended.IsZero() && !c.Running() }

// StoppedEarly reports whether the call ended before all that it announced had started, as after Ctrl-C.
func (c *Call) StoppedEarly() bool {
	return !c.Ended.IsZero() && slices.ContainsFunc(c.Rows, progress.Row.Waits)
}

// ChangeText is that of its snapshot, and also takes the command and the trouble.
func (c *Call) ChangeText(change func(string) string) {
	c.Command, c.Trouble = change(c.Command), change(c.Trouble)
	c.Snapshot.ChangeText(change)
}

// Condemned reports whether a call that is no check has failed by a verdict that none of its runs has, as on parity.
func (c *Call) Condemned() bool {
	return c.Verdict == "" && slices.ContainsFunc(c.Rows, progress.Row.Condemns)
}

// isFresh believes no time far ahead, which a clock that was set back would keep fresh for long.
func isFresh(heard time.Time) bool { return time.Since(heard).Abs() < Silence }

// Folder holds the files of one history's calls.
type Folder string

const (
	ownFolder = ".runparity/live"
	suffix    = ".runparity-live"
)

// Beside returns the folder of the history in a file.
func Beside(history string) Folder {
	history, _ = filepath.Abs(history)
	if project, isOwn := strings.CutSuffix(filepath.ToSlash(history), "/.runparity/history.db"); isOwn {
		return Folder(filepath.FromSlash(project + "/" + ownFolder))
	}
	return Folder(history + suffix)
}

// Owns reports whether a file is in such a folder, and so neither a source nor a report.
func Owns(path string) bool {
	folder := filepath.ToSlash(filepath.Dir(path))
	return strings.HasSuffix(folder, suffix) || strings.HasSuffix("/"+folder, "/"+ownFolder)
}

// entry is a call's file, unread.
type entry struct {
	group string
	heard time.Time
}

// list puts the file that was touched last first.
func (f Folder) list() (entries []entry) {
	files, _ := os.ReadDir(string(f)) // there is none while nothing runs
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(file.Name(), ".") {
			entries = append(entries, entry{file.Name(), info.ModTime()})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return b.heard.Compare(a.heard) })
	return entries
}

// read returns nil for a file that has gone. One that is damaged is a call of which nothing is known.
func (f Folder) read(listed entry) *Call {
	content, err := os.ReadFile(f.path(listed.group))
	if os.IsNotExist(err) {
		return nil
	}
	call := &Call{}
	if json.Unmarshal(content, call) != nil {
		call = &Call{}
	}
	call.Group, call.Heard = listed.group, listed.heard
	return call
}

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Calls returns all that have a file, the last to start first.
func (f Folder) Calls() (calls []*Call) {
	for _, listed := range f.list() {
		if call := f.read(listed); call != nil {
			calls = append(calls, call)
		}
	}
	slices.SortFunc(calls, func(a, b *Call) int {
		return cmp.Or(b.Started.Compare(a.Started), strings.Compare(a.Group, b.Group))
	})
	return calls
}

// Find returns the call of a group, or nil. The group may be any text: it is only compared with the names of files.
func (f Folder) Find(group string) *Call {
	for _, listed := range f.list() {
		if listed.group == group {
			return f.read(listed)
		}
	}
	return nil
}
