// Package checkout finds a test's file in a repository. Runners name it from different places:
// Go from the test's package, Cargo from its crate, and others from the folder that they ran in.
package checkout

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"runparity/adapters/result"
)

// Checkout is a repository on disk. It is searched at most once.
type Checkout struct {
	root, here string
	byName     map[string][]string // all its files, by their last element
	modules    map[string]string   // by folder
	crates     map[string]*manifest
}

// New returns the checkout at root, as seen from the folder here.
func New(root, here string) *Checkout {
	return &Checkout{root: root, here: here, modules: map[string]string{}, crates: map[string]*manifest{}}
}

// PathOf returns a test's file from the top of the checkout, with forward slashes. It is empty where
// several files could be meant, since the wrong one is worse than none, and as given where none can be.
func (c *Checkout) PathOf(test *result.Test) string {
	// nextest names no file, so the place of the panic stands for it.
	place := panicPlace.FindStringSubmatch(test.Shape().Trace)
	if test.File == "" && place != nil && !filepath.IsAbs(place[1]) {
		placed := *test
		placed.File, test = place[1], &placed
	}
	if test.File == "" || filepath.IsAbs(test.File) {
		return c.fromRoot(test.File, test.File)
	}
	fromHere := filepath.Join(c.here, test.File)
	owns := c.ownerTest(test)
	_, missing := os.Stat(fromHere)
	if missing == nil && (owns == nil || owns(fromHere) && !isRust(test)) {
		return c.fromRoot(fromHere, test.File)
	}
	found := c.endingIn(test.File)
	if owns != nil {
		found = preferring(found, owns)
	}
	// Crates of one workspace may each have a tests/api.rs. A panic names its file from the workspace.
	found = preferring(found, func(path string) bool { return panicsIn(test, path) })
	switch {
	case len(found) == 1:
		return c.fromRoot(found[0], test.File)
	case len(found) == 0 || slices.Contains(found, fromHere):
		return c.fromRoot(fromHere, test.File)
	default:
		return ""
	}
}

// ownerTest returns what tells whether a path belongs to the package that the test's outermost suite names, or nil.
func (c *Checkout) ownerTest(test *result.Test) func(path string) bool {
	switch {
	case len(test.Suite) == 0:
		return nil
	case filepath.Ext(test.File) == ".go":
		return func(path string) bool { return c.importPath(filepath.Dir(path)) == test.Suite[0] }
	case isRust(test):
		return func(path string) bool { return c.isOfTarget(path, test.Suite[0]) }
	default:
		return nil
	}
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
