package plan

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"runparity/adapters/lines"
	"runparity/adapters/result"
	"runparity/adapters/sys/disk"
)

// Glob returns the files that match any pattern, sorted, spelled from dir as the pattern is. ** crosses folders.
func Glob(dir string, patterns ...string) ([]string, error) {
	var files []string
	for _, pattern := range patterns {
		base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
		root := disk.From(dir, base)
		err := doublestar.GlobWalk(os.DirFS(root), rest, func(path string, _ fs.DirEntry) error {
			files = append(files, filepath.Join(base, path))
			return nil
		}, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("pattern %q: %w", pattern, err)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// Exists reports whether dir holds any of the names.
func Exists(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// FilesOf returns the files of tests, each once, in the order of the tests.
func FilesOf(tests []*result.Test) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, test := range tests {
		if test.File == "" {
			return nil, fmt.Errorf("cannot select test %q: the output does not say which file it is in", test.FullName())
		}
		if !seen[test.File] {
			files, seen[test.File] = append(files, test.File), true
		}
	}
	return files, nil
}

// Mentions reports whether a file, spelled from dir or in full, holds any of the words.
func Mentions(dir, file string, words ...string) bool {
	text, _ := lines.ReadFile(disk.From(dir, file))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(string(text), word) })
}

// Operands spells files so that none reads as a flag.
func Operands(files []string) []string {
	operands := make([]string, len(files))
	for i, file := range files {
		if operands[i] = file; strings.HasPrefix(file, "-") {
			operands[i] = "./" + file
		}
	}
	return operands
}
