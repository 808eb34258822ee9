// Package sources identifies the state of a project's files, so that a flake
// can be told from the effect of an edit.
package sources

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"runparity/adapters/sys/disk"
)

const (
	maxFiles     = 5000    // past this many files outside git's care, the sources are unknown
	contentFiles = 200     // up to this many are read; more are known by size and time
	contentBytes = 1 << 20 // and so is any larger file
)

// State identifies the sources.
type State struct {
	Commit      string // empty outside git
	Dirty       bool   // the sources differ from Commit
	Fingerprint string // Commit itself for a clean tree; empty when unknown
	// Edits is a digest of the changes to tracked files alone, which machines can compare; empty for none.
	Edits string
}

// IsOutput reports whether a run wrote the file at path, last changed at the given time.
type IsOutput func(path string, modified time.Time) bool

// change is a file that the commit does not account for.
type change struct {
	path    string // slash-separated, from the tree's top
	tracked bool
}

// Read returns the state of the git checkout that holds root or, without one, of the files below root.
func Read(root string, isOutput IsOutput) State {
	tree, inGit := readCheckout(root, isOutput)
	if !inGit {
		tree = walk(root)
	}
	state := State{Commit: tree.commit, Dirty: tree.commit != "", Edits: tree.edits(isOutput)}
	if len(tree.changes) > maxFiles {
		return state
	}
	files := tree.sourceFiles(isOutput)
	state.Dirty = state.Dirty && len(files) > 0
	if len(files) == 0 && len(tree.leftOut) == 0 {
		state.Fingerprint = tree.commit
		return state
	}
	hash := sha256.New()
	fmt.Fprintln(hash, tree.commit)
	for _, file := range files {
		fmt.Fprintf(hash, "%q %s\n", file.path, tree.version(file, len(files) <= contentFiles, isOutput))
	}
	for _, path := range tree.leftOut {
		fmt.Fprintf(hash, "%q left out\n", path)
	}
	state.Fingerprint = hex.EncodeToString(hash.Sum(nil)[:16])
	return state
}

// edits goes by content alone: the times of files differ between machines.
func (t tree) edits(isOutput IsOutput) string {
	var versions []string
	for _, changed := range t.changes {
		if !changed.tracked {
			continue
		}
		location := filepath.Join(t.top, filepath.FromSlash(changed.path))
		version := "absent"
		if info, err := os.Stat(location); err == nil && info.Mode().IsRegular() {
			digest, _ := disk.Digest(location)
			version = hex.EncodeToString(digest)
		} else if isCheckout(location) {
			inner := t.readInner(location, isOutput)
			version = inner.Commit + inner.Edits
		}
		versions = append(versions, fmt.Sprintf("%q %s\n", changed.path, version))
	}
	if len(versions) == 0 {
		return ""
	}
	slices.Sort(versions)
	digest := sha256.Sum256([]byte(strings.Join(slices.Compact(versions), "")))
	return hex.EncodeToString(digest[:16])
}

type tree struct {
	top, commit string
	changes     []change
	leftOut     []string         // of a sparse checkout
	inner       map[string]State // of its submodules, by location
}

type sourceFile struct {
	change
	location string
	info     fs.FileInfo // nil for a deleted file
}

func (t tree) sourceFiles(isOutput IsOutput) []sourceFile {
	var files []sourceFile
	for _, changed := range t.changes {
		file := sourceFile{change: changed, location: filepath.Join(t.top, filepath.FromSlash(changed.path))}
		file.info, _ = os.Stat(file.location)
		if file.tracked || file.info != nil && (file.info.IsDir() || !isOutput(file.location, file.info.ModTime())) {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b sourceFile) int { return strings.Compare(a.path, b.path) })
	return files
}

func (t tree) version(f sourceFile, byContent bool, isOutput IsOutput) string {
	switch {
	case f.info == nil:
		return "deleted"
	case f.info.IsDir() && isCheckout(f.location):
		// A submodule that is unknown equals no other.
		return cmp.Or(t.readInner(f.location, isOutput).Fingerprint, time.Now().String())
	case byContent && f.info.Mode().IsRegular() && f.info.Size() <= contentBytes:
		if digest, err := disk.Digest(f.location); err == nil {
			return fmt.Sprintf("%x %o", digest, f.info.Mode()&0o100)
		}
	}
	return fmt.Sprint(f.info.Size(), f.info.ModTime().UnixNano())
}

// readInner reads a submodule once.
func (t tree) readInner(root string, isOutput IsOutput) State {
	if _, known := t.inner[root]; !known {
		t.inner[root] = Read(root, isOutput)
	}
	return t.inner[root]
}

// isProduct reports whether a folder's name says that tools fill it.
func isProduct(folder string) bool {
	return slices.Contains([]string{
		".git", ".hg", ".jj", ".runparity", ".mypy_cache", ".pytest_cache", ".ruff_cache",
		".tox", ".venv", "__pycache__", "node_modules",
	}, folder)
}

// walk lists a project that is not in git, as if no file were tracked.
func walk(root string) tree {
	found := tree{inner: map[string]State{}, top: root}
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // what cannot be read is no test's source
		case entry.IsDir() && (isProduct(entry.Name()) || disk.Exists(root, path, "CACHEDIR.TAG")):
			return fs.SkipDir
		case len(found.changes) > maxFiles:
			return fs.SkipAll
		case entry.Type().IsRegular():
			found.changes = append(found.changes, change{path: path})
		}
		return nil
	})
	return found
}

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
