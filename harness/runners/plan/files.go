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
	"runparity/adapters/sys/disk"
)

// Glob returns the files that match any pattern, sorted, spelled from dir as the pattern is. ** crosses folders.
func Glob(dir string, patterns ...string) ([]string, error) { return GlobBelow(dir, "", patterns...) }

// GlobBelow is Glob for patterns that start in a folder, whose name is no pattern.
func GlobBelow(dir, folder string, patterns ...string) ([]string, error) {
	var files []string
	for _, pattern := range patterns {
		base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
		base = filepath.Join(folder, base)
		err := doublestar.GlobWalk(os.DirFS(disk.From(dir, base)), rest, func(path string, _ fs.DirEntry) error {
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

// Holds reports whether dir has a file that matches any pattern.
func Holds(dir string, patterns ...string) bool {
	files, _ := Glob(dir, patterns...)
	return len(files) > 0
}

// FindBy is the Runner.Find of a command that suits any project with a file that matches the pattern.
func FindBy(pattern string, argv ...string) func(dir string) []string {
	return func(dir string) []string {
		if !Holds(dir, pattern) {
			return nil
		}
		return slices.Clone(argv)
	}
}

// Mentions reports whether a file, spelled from dir or in full, holds any of the words.
func Mentions(dir, file string, words ...string) bool {
	text, _ := lines.ReadFile(disk.From(dir, file))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(string(text), word) })
}

// Operands spells files so that none reads as a flag.
func Operands(files ...string) []string {
	operands := slices.Clone(files)
	for i, file := range files {
		if strings.HasPrefix(file, "-") {
			operands[i] = "./" + file
		}
	}
	return operands
}
