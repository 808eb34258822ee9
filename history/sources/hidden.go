package sources

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"runparity/adapters/sys/git"
)

// indexEntry is a line of git ls-files -v --stage:
//
//	h 100644 d00491fd7e5bb6fa28c517a0bb32b8b506539d4d 0<TAB>src/price.tcl
type indexEntry struct{ tag, mode, object, path string }

const (
	submoduleMode = "160000"
	linkMode      = "120000"
)

func (e indexEntry) skipsWorktree() bool    { return strings.EqualFold(e.tag, "S") }
func (e indexEntry) assumedUnchanged() bool { return e.tag != "" && unicode.IsLower(rune(e.tag[0])) }

// addHidden adds the changes that git status can be told to keep quiet about: those within
// submodules, and those of files that are marked assume-unchanged or skip-worktree.
func (t *tree) addHidden(isOutput IsOutput) error {
	listing, err := t.list("ls-files", "-z", "-v", "--stage")
	if err != nil {
		return err
	}
	var unwatched []indexEntry
	for _, line := range listing {
		facts, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(facts)
		if len(fields) != 4 {
			continue
		}
		switch entry := (indexEntry{fields[0], fields[1], fields[2], path}); {
		case entry.mode == submoduleMode:
			t.addSubmodule(entry, isOutput)
		case entry.skipsWorktree() || entry.assumedUnchanged():
			unwatched = append(unwatched, entry)
		}
	}
	return t.addUnwatched(unwatched)
}

func (t *tree) addSubmodule(entry indexEntry, isOutput IsOutput) {
	location := filepath.Join(t.top, entry.path)
	listed := slices.ContainsFunc(t.changes, func(known change) bool { return known.path == entry.path })
	if listed || !isCheckout(location) {
		return
	}
	inner := t.readInner(location, isOutput)
	if inner.Fingerprint != entry.object {
		t.changes = append(t.changes, change{entry.path, inner.Commit != entry.object || inner.Edits != ""})
	}
}

func (t *tree) addUnwatched(entries []indexEntry) error {
	var present []indexEntry
	var paths []string
	for _, entry := range entries {
		location := filepath.Join(t.top, entry.path)
		switch info, err := os.Lstat(location); {
		case err != nil && entry.skipsWorktree():
			t.leftOut = append(t.leftOut, entry.path)
		case err == nil && info.Mode().IsRegular():
			present, paths = append(present, entry), append(paths, entry.path)
		case err != nil || info.Mode().Type() != fs.ModeSymlink || !t.sameLink(entry, location):
			t.changes = append(t.changes, change{entry.path, true})
		}
	}
	objects, err := git.Call{Dir: t.top}.Hash(context.Background(), paths)
	for _, entry := range present {
		if objects[entry.path] != entry.object {
			t.changes = append(t.changes, change{entry.path, true})
		}
	}
	return err
}

func (t *tree) sameLink(entry indexEntry, location string) bool {
	target, err := os.Readlink(location)
	if err != nil || entry.mode != linkMode {
		return false
	}
	committed, err := t.list("cat-file", "blob", entry.object)
	return err == nil && slices.Equal(committed, []string{filepath.ToSlash(target)})
}
