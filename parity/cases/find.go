package cases

import (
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
// Hidden files and Markdown in a tree are no captures, nor is the truth beside a log.
func Find(paths ...string) ([]*Case, error) {
	var found finder
	for _, location := range paths {
		if err := found.add(location); err != nil {
			return nil, err
		}
	}
	MakeNamesUnique(found.cases)
	return found.cases, nil
}

type finder struct{ cases []*Case }

// add takes the output file of a case folder for that case.
func (f *finder) add(location string) error {
	folder, name := filepath.Dir(location), filepath.Base(location)
	switch info, err := os.Stat(location); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: no such file or folder", location)
	case err != nil:
		return err
	case info.IsDir():
		return f.addFolder(location, "")
	case isOutput(name) && isFile(filepath.Join(folder, truth.FileName)):
		return f.addFolder(folder, "")
	default:
		return f.addLog(location, name)
	}
}

func (f *finder) addLog(location, name string) error {
	if strings.HasSuffix(name, truth.Suffix) {
		return nil
	}
	log := &Case{Name: name, Capture: capture.Capture{Console: capture.File(location)}, Log: location}
	f.cases = append(f.cases, log)
	return log.readTruth()
}

func (f *finder) addFolder(folder, name string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, isAside)
	if isCase(entries) {
		found, err := Read(folder)
		if err != nil {
			return err
		}
		if name != "" {
			found.Name = name
		}
		f.cases = append(f.cases, found)
		return nil
	}
	for _, entry := range entries {
		location, inner := filepath.Join(folder, entry.Name()), path.Join(name, entry.Name())
		switch {
		case entry.IsDir():
			err = f.addFolder(location, inner)
		case isFile(location):
			err = f.addLog(location, inner)
		case entry.Type() == fs.ModeSymlink:
			err = fmt.Errorf("%s is a link to no file, which is not followed: name its target instead", location)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	return described || len(entries) == 1 && len(outputsAmong(entries)) == 1
}
