package revision

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
)

// Hollow calls try while the export holds nothing but its links to dependencies.
func (e *Export) Hollow(try func() error) error {
	aside := filepath.Join(e.scratch, "aside")
	if err := os.Rename(e.Root, aside); err != nil {
		return err
	}
	err := cmp.Or(os.MkdirAll(e.Dir(), 0o755), e.linkDependencies())
	if err == nil {
		err = try()
	}
	return errors.Join(err, os.RemoveAll(e.Root), os.Rename(aside, e.Root))
}

// Blank calls try while some files of the export are empty. Unlike a file that
// is gone, an empty one still hides its namesakes further down a search path.
func (e *Export) Blank(names []string, try func() error) (err error) {
	for i, name := range names {
		path, aside := filepath.Join(e.Root, name), filepath.Join(e.scratch, "aside-"+strconv.Itoa(i))
		info, statErr := os.Lstat(path)
		if statErr != nil || e.digests[name] == nil {
			continue
		}
		if err := os.Rename(path, aside); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.Rename(aside, path)) }()
		if err := os.WriteFile(path, nil, info.Mode().Perm()); err != nil {
			return err
		}
	}
	return try()
}
