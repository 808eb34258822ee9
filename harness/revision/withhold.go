package revision

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// WithoutRevision calls try while the export holds only the dependencies that no build has written to.
func (e *Export) WithoutRevision(try func() error) error {
	kept := e.unwritten()
	aside := filepath.Join(e.scratch, "aside")
	if err := os.Rename(e.Root, aside); err != nil {
		return err
	}
	err := cmp.Or(os.MkdirAll(e.Dir(), 0o755), moveAll(kept, aside, e.Root))
	if err == nil {
		err = try()
	}
	return errors.Join(err, moveAll(kept, e.Root, aside), os.RemoveAll(e.Root), os.Rename(aside, e.Root))
}

// WithCheckoutPackages calls try while the export has the checkout's packages for those that it has not installed.
func (e *Export) WithCheckoutPackages(ctx context.Context, try func() error) error {
	return e.replacing(e.NotInstalled(), func(name, _ string) error { return e.copyDependency(ctx, name, isCache) }, try)
}

// replacing calls try while some paths of the export are set aside, and
// standIn has filled their places. Whatever is there afterwards is removed.
func (e *Export) replacing(names []string, standIn func(name, original string) error, try func() error) error {
	aside, err := os.MkdirTemp(e.scratch, "aside-")
	if err != nil {
		return err
	}
	if err := moveAll(names, e.Root, aside); err != nil {
		return errors.Join(err, moveAll(names, aside, e.Root))
	}
	for _, name := range names {
		err = cmp.Or(err, standIn(name, filepath.Join(aside, name)))
	}
	if err == nil {
		err = try()
	}
	for _, name := range names {
		err = cmp.Or(err, os.RemoveAll(filepath.Join(e.Root, name)))
	}
	return errors.Join(err, moveAll(names, aside, e.Root))
}

// moveAll moves those of the paths that exist from one tree to another.
func moveAll(paths []string, from, to string) error {
	for _, path := range paths {
		if _, err := os.Lstat(filepath.Join(from, path)); err != nil {
			continue
		}
		moved := filepath.Join(to, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(moved), 0o755), os.Rename(filepath.Join(from, path), moved)); err != nil {
			return err
		}
	}
	return nil
}

// WithEmptyFiles calls try while some files of the export are empty. Unlike a file
// that is gone, an empty one still hides its namesakes further down a search path.
func (e *Export) WithEmptyFiles(names []string, try func() error) error {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return e.digests[name] == nil })
	return e.replacing(names, func(name, original string) error {
		if info, gone := os.Lstat(original); gone == nil {
			return os.WriteFile(filepath.Join(e.Root, name), nil, info.Mode().Perm())
		}
		return nil
	}, try)
}

// WithoutBuild calls try while the export lacks what its build has added.
func (e *Export) WithoutBuild(try func() error) error {
	exported := map[string]bool{}
	for _, name := range slices.Concat(e.Files(), e.copied, []string{filepath.Join(e.source.Prefix, "file")}) {
		for ; name != "."; name = filepath.Dir(name) {
			exported[name] = true
		}
	}
	var built []string
	err := filepath.WalkDir(e.Root, func(path string, entry fs.DirEntry, err error) error {
		name := e.nameOf(path)
		isCopy := slices.Contains(e.copied, name)
		if err != nil || path == e.Root || exported[name] && !isCopy {
			return err
		}
		if !isCopy || e.written(name) {
			built = append(built, name)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return err
	}
	return e.replacing(built, func(_, _ string) error { return nil }, try)
}
