package revision

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const nodeModules = "node_modules"

// Only these are linked, and no other ignored folder: a dist or a target holds
// the working tree's own parser, and a build would write through the link.
var dependencyFolders = []string{nodeModules, "vendor", ".bundle", "__pypackages__", ".pixi", ".venv", "venv"}

// findDependencies returns the untracked folders of installed packages, and the extra paths, from the root.
func (r *Repository) findDependencies(ctx context.Context, extra []string) ([]string, error) {
	var found []string
	for _, path := range extra {
		inside := filepath.Join(r.Prefix, path)
		if _, err := os.Stat(filepath.Join(r.Root, inside)); err != nil || !filepath.IsLocal(inside) || inside == "." {
			return nil, fmt.Errorf("cannot link %s into the exports: give the relative path of a file or folder inside the checkout", path)
		}
		found = append(found, inside)
	}
	for _, filter := range [][]string{nil, {"--ignored", "--exclude-standard"}} {
		paths, err := r.list(ctx, append([]string{"ls-files", "-z", "--others", "--directory"}, filter...)...)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if path = filepath.Clean(path); holdsPackages(filepath.Join(r.Root, path)) {
				found = append(found, path)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

func holdsPackages(folder string) bool {
	for _, mark := range []string{"pyvenv.cfg", "conda-meta"} {
		if _, err := os.Stat(filepath.Join(folder, mark)); err == nil {
			return true
		}
	}
	return slices.Contains(dependencyFolders, filepath.Base(folder))
}

func (e *Export) inDependency(path string) bool {
	return slices.ContainsFunc(e.dependencies, func(folder string) bool { return within(folder, path) })
}

func within(folder, path string) bool {
	return path == folder || strings.HasPrefix(path, folder+string(filepath.Separator))
}

func (e *Export) linkDependencies() error {
	for _, path := range e.dependencies {
		to := filepath.Join(e.Root, path)
		if _, err := os.Lstat(to); err == nil {
			continue // the revision has its own
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
			return err
		}
		link := e.link
		if filepath.Base(path) == nodeModules {
			link = e.linkPackages
		}
		if err := link(path); err != nil {
			return fmt.Errorf("cannot link %s into the export: %w", path, err)
		}
	}
	return nil
}

// link leads a link that ends among the checkout's own files, as that of a
// workspace package does, to the export's copy of them.
func (e *Export) link(path string) error {
	target := filepath.Join(e.source.Root, path)
	if real, err := filepath.EvalSymlinks(target); err == nil && within(e.source.Root, real) {
		if inside, _ := filepath.Rel(e.source.Root, real); !e.inDependency(inside) {
			target = filepath.Join(e.Root, inside)
		}
	}
	return os.Symlink(target, filepath.Join(e.Root, path))
}

// linkPackages links each package by itself, so that npm ci removes links, and not the user's packages.
func (e *Export) linkPackages(folder string) error {
	entries, err := os.ReadDir(filepath.Join(e.source.Root, folder))
	if err == nil {
		err = os.Mkdir(filepath.Join(e.Root, folder), 0o755)
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case err != nil:
			return err
		case entry.IsDir() && (name[0] == '@' || name == ".bin"):
			err = e.linkPackages(filepath.Join(folder, name))
		case name == ".cache", name[0] == '.' && entry.Type().IsRegular(): // tools write to these
		default:
			err = e.link(filepath.Join(folder, name))
		}
	}
	return err
}
