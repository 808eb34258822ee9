package parsers

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"runparity/adapters/sys/disk"
)

const globMarks = "*?[{"

// Expand returns the loaders that a glob in FILE or in FUNCTION matches, sorted. Any other PARSER gives itself.
// A function that a file only imports is left out, and aliases count once. A file
// that cannot be read is kept with the name as it was given, so that Open says why.
func Expand(ctx context.Context, dir, spec string) ([]string, error) {
	l, isLoader := loaderOf(spec)
	if !isLoader || !isGlob(dir, l.file) && !strings.ContainsAny(l.name, globMarks) {
		return []string{spec}, nil
	}
	if err := l.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	files, err := matchFiles(dir, l.file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	specs, err := Command{Dir: dir, Timeout: minLoadTimeout}.list(ctx, l, files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	if len(specs) == 0 {
		return nil, fmt.Errorf("%s: no %s of %s matches %s: correct the name", spec, l.language().noun, l.file, l.name)
	}
	slices.Sort(specs)
	return specs, nil
}

// Files returns the FILE of a loader, or the files that its glob matches. A command has none.
func Files(dir, spec string) (files []string) {
	if l, isLoader := loaderOf(spec); isLoader {
		files, _ = matchFiles(dir, l.file)
	}
	return files
}

// isGlob is false for a file such as [id].js that is there.
func isGlob(dir, file string) bool {
	return strings.ContainsAny(file, globMarks) && !disk.Exists(disk.From(dir, file))
}

// matchFiles spells each file as the glob does, and keeps out of installed packages that the glob does not name.
func matchFiles(dir, glob string) ([]string, error) {
	if !isGlob(dir, glob) {
		return []string{glob}, nil
	}
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(glob))
	names, err := doublestar.Glob(os.DirFS(absolute(disk.From(dir, base))), pattern, doublestar.WithFilesOnly())
	if err != nil {
		return nil, fmt.Errorf("%s is no valid glob: %w", glob, err)
	}
	var files []string
	for _, name := range names {
		isForeign := func(part string) bool {
			return (part == "node_modules" || part == "site-packages" || part[0] == '.') && !strings.Contains(pattern, part)
		}
		if !slices.ContainsFunc(strings.Split(name, "/"), isForeign) {
			files = append(files, filepath.Join(base, name))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no file matches %s: give the glob from the current folder", glob)
	}
	return files, nil
}

// list asks one worker about all files. Node must import each, which may cost it its life.
func (c Command) list(ctx context.Context, l loader, files []string) (specs []string, err error) {
	var w *worker
	defer func() {
		if w != nil {
			w.stop()
		}
	}()
	for _, file := range files {
		if w == nil {
			w, err = c.startWorker(ctx, l)
			if err != nil {
				return nil, err
			}
		}
		limited, cancel := context.WithTimeout(ctx, c.Timeout)
		got, err := w.ask(limited, request{Do: "list", File: c.locate(file), Name: l.name}, nil)
		cancel()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil || got.died || got.Failure != "" {
			got.Names = []string{l.name}
		}
		if got.Spent {
			w = nil
		}
		for _, name := range got.Names {
			specs = append(specs, loader{l.prefix, file, name}.String())
		}
	}
	return specs, nil
}
