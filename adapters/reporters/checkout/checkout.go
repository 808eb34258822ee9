// Package checkout finds a test's file in a repository. Runners name it from different places:
// Go from the test's package, Cargo from its crate, and others from the folder that they ran in.
package checkout

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"runparity/adapters"
	"runparity/adapters/format"
	"runparity/adapters/result"
)

// Checkout is a repository on disk. It is searched at most once.
type Checkout struct {
	root, here string
	byName     map[string][]string // all its files, by their last element
	suites     map[string][]string // of each file that was asked about
	sources    []format.Sources
}

// New returns the checkout at root, as seen from the folder here.
func New(root, here string) *Checkout {
	return &Checkout{root: root, here: here, suites: map[string][]string{}, sources: adapters.Quirks().Sources}
}

// PathOf returns a test's file from the top of the checkout, with forward slashes. It is empty where
// several files could be meant, since the wrong one is worse than none, and as given where none can be.
func (c *Checkout) PathOf(test *result.Test) string {
	file, places := test.File, c.placesOf(test)
	if file == "" && len(places) > 0 && !filepath.IsAbs(places[0]) {
		file = places[0]
	}
	if file == "" || filepath.IsAbs(file) {
		return c.fromRoot(file, file)
	}
	fromHere := filepath.Join(c.here, file)
	inSuite := func(path string) bool { return c.mayBeInSuite(path, test.Suite) }
	if _, missing := os.Stat(fromHere); missing == nil && inSuite(fromHere) && len(places) == 0 {
		return c.fromRoot(fromHere, file)
	}
	// Packages of one workspace may each have a file of that name.
	found := preferring(preferring(c.endingIn(file), inSuite), func(path string) bool {
		return slices.ContainsFunc(places, func(place string) bool { return result.SameFile(place, path) })
	})
	switch {
	case len(found) == 1:
		return c.fromRoot(found[0], file)
	case len(found) == 0 || slices.Contains(found, fromHere):
		return c.fromRoot(fromHere, file)
	default:
		return ""
	}
}

// PlaceOf is PathOf for an error outside tests, with its line or 0.
func (c *Checkout) PlaceOf(fatal result.RunError) (path string, line int32) {
	for _, sources := range c.sources {
		if places := findAll(sources.ErrorPlace, fatal.Trace); len(places) > 0 {
			number, _ := strconv.ParseInt(places[0][2], 10, 32) // digits
			fatal.File, line = places[0][1], int32(number)
		}
	}
	return c.PathOf(&result.Test{File: fatal.File}), line
}

// placesOf returns the files in which a test says that it failed.
func (c *Checkout) placesOf(test *result.Test) (files []string) {
	for _, sources := range c.sources {
		for _, place := range findAll(sources.FailurePlace, test.Shape().Trace) {
			files = append(files, place[1])
		}
	}
	return files
}

func findAll(pattern *regexp.Regexp, text string) [][]string {
	if pattern == nil {
		return nil
	}
	return pattern.FindAllStringSubmatch(text, -1)
}

// mayBeInSuite reports whether a file can belong to the outermost of the suites.
func (c *Checkout) mayBeInSuite(path string, suites []string) bool {
	at := slices.IndexFunc(c.sources, func(one format.Sources) bool { return one.Extension == filepath.Ext(path) })
	if at < 0 || len(suites) == 0 {
		return true
	}
	if _, known := c.suites[path]; !known {
		c.suites[path] = suitesOf(path, c.sources[at])
	}
	return slices.Contains(c.suites[path], suites[0])
}

// suitesOf asks the nearest manifest above a file.
func suitesOf(path string, sources format.Sources) []string {
	for below, folder := path, filepath.Dir(path); folder != below; below, folder = folder, filepath.Dir(folder) {
		if manifest, err := os.ReadFile(filepath.Join(folder, sources.Manifest)); err == nil {
			file, _ := filepath.Rel(folder, path) // one lies within the other
			return sources.SuitesOf(manifest, filepath.ToSlash(file))
		}
	}
	return nil
}

// preferring narrows paths to those that fit, if any does.
func preferring(paths []string, fits func(string) bool) []string {
	if fitting := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !fits(path) }); len(fitting) > 0 {
		return fitting
	}
	return paths
}

func (c *Checkout) fromRoot(path, otherwise string) string {
	if relative, err := filepath.Rel(c.root, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return otherwise
}

// othersCode are folders of dependencies and build output.
var othersCode = []string{"node_modules", "vendor", "target", "venv", "site-packages"}

func (c *Checkout) endingIn(file string) []string {
	if c.byName == nil {
		c.byName = map[string][]string{}
		// With the separator, a root that is a link is followed.
		top := c.root + string(filepath.Separator)
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || path == top:
			case !entry.IsDir():
				c.byName[entry.Name()] = append(c.byName[entry.Name()], path)
			case strings.HasPrefix(entry.Name(), ".") || slices.Contains(othersCode, entry.Name()):
				return fs.SkipDir
			}
			return nil
		})
	}
	end := string(filepath.Separator) + filepath.Clean(file)
	namesakes := slices.Clone(c.byName[filepath.Base(file)])
	return slices.DeleteFunc(namesakes, func(path string) bool { return !strings.HasSuffix(path, end) })
}
