package cases

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/capture"
	"runparity/parity/cases/truth"
)

// Find returns the captures at the paths, in order. A path is a log, a case
// folder, or a tree of both, whose cases are named by their place in it.
// Hidden files and Markdown in a tree are no captures, nor are the truth and the witness files beside a log.
func Find(paths ...string) (found []*Case, err error) {
	witnesses := witnessFiles{}
	var met []string // the witness files among the paths
	for _, location := range paths {
		for _, at := range placesAt(location) {
			one := &Case{Capture: capture.Capture{Console: capture.File(at.path)}, Log: at.path}
			switch {
			case at.err != nil:
				err = at.err
			case at.isCase:
				one, err = Read(at.path)
				met = append(met, filesIn(at.path, isWitness)...)
			case strings.HasSuffix(at.path, truth.Suffix):
				continue
			case isWitness(filepath.Base(at.path)):
				met = append(met, at.path)
				continue
			default:
				err = cmp.Or(one.readTruth(), one.takeWitness(witnesses.of(at.path)))
			}
			if err != nil {
				return nil, err
			}
			one.Name = cmp.Or(at.name, one.Name)
			found = append(found, one)
		}
	}
	MakeNamesUnique(found)
	return found, witnesses.checkTaken(met, found)
}

// Files lists what Find would read at a path. It reads none of them, and so also lists a damaged case.
func Files(location string) (files []string) {
	for _, at := range placesAt(location) {
		if at.isCase {
			files = append(files, CaseFiles(at.path)...)
		} else {
			files = append(files, at.path)
		}
	}
	if info, err := os.Stat(location); err == nil && info.IsDir() {
		return files
	}
	// A log has its truth and its native report beside it, or the other files of its case.
	log := filepath.Base(location)
	files = append(files, witnessFiles{}.of(location)...)
	return append(files, filesIn(filepath.Dir(location), func(name string) bool {
		return name == log+truth.Suffix || isOutput(log) && isCaseFile(name)
	})...)
}

// CaseFiles lists what Read would read in a folder.
func CaseFiles(folder string) []string { return filesIn(folder, isCaseFile) }

func isCaseFile(name string) bool {
	return isOutput(name) || isWitness(name) || slices.Contains([]string{sideFile, manifestFile, truth.FileName}, name)
}

func filesIn(folder string, wanted func(name string) bool) (files []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if wanted(entry.Name()) && !entry.IsDir() {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files
}

// place is a case folder, or a file that is in none.
type place struct {
	path, name string // a case folder that was given by itself has no name here
	isCase     bool
	err        error
}

// placesAt takes the output file of a case folder for that case.
func placesAt(location string) []place {
	folder, name := filepath.Dir(location), filepath.Base(location)
	info, err := os.Stat(location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s: no such file or folder", location)
	case err != nil:
	case info.IsDir():
		return placesIn(location, "")
	case isOutput(name) && isFile(filepath.Join(folder, truth.FileName)):
		return placesIn(folder, "")
	}
	return []place{{path: location, name: name, err: err}}
}

func placesIn(folder, name string) (places []place) {
	entries, err := os.ReadDir(folder)
	entries = slices.DeleteFunc(entries, isAside)
	if err != nil || isCase(entries) {
		return []place{{folder, name, true, err}}
	}
	for _, entry := range entries {
		at := place{path: filepath.Join(folder, entry.Name()), name: path.Join(name, entry.Name())}
		switch {
		case entry.IsDir():
			places = append(places, placesIn(at.path, at.name)...)
		case isFile(at.path):
			places = append(places, at)
		case entry.Type() == fs.ModeSymlink:
			at.err = fmt.Errorf("%s is a link to no file, which is not followed: name its target instead", at.path)
			places = append(places, at)
		}
	}
	return places
}

func isAside(entry fs.DirEntry) bool {
	name := entry.Name()
	isProse := strings.EqualFold(path.Ext(name), ".md") || name == "README"
	return isProse || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")
}

// isCase does not take a folder of logs for a case because one of them is called output.log.
func isCase(entries []fs.DirEntry) bool {
	described := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == truth.FileName || entry.Name() == manifestFile
	})
	logs := slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool { return isWitness(entry.Name()) })
	return described || len(logs) == 1 && isOutput(logs[0].Name()) && !logs[0].IsDir()
}
