package jsrunner

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/sys/disk"
	"runparity/harness/runners/plan"
)

// maxPattern stays under the 128 KiB that Linux allows one argument.
const maxPattern = 120 << 10

// Selector is how a runner is told which tests to run.
type Selector struct {
	FileFlags []string // choose files, which a selection does in their place
	NameFlags []string // choose names; the first takes a pattern
	// Gap matches what the runner puts after a suite's title. It may come
	// several times, since reports leave out suites that have no title.
	Gap string
}

// Select returns the files of a request that selects, the flags that stay, and any filter of names.
func (s Selector) Select(request *plan.Request, arguments plan.Arguments) (files, flags, filter []string, err error) {
	files, err = request.SelectedFiles()
	arguments = arguments.WithoutOperands().Without(s.FileFlags...)
	if err == nil && request.Tests != nil {
		var pattern string
		pattern, err = NamePattern(request.Tests, s.prefixOf)
		arguments, filter = arguments.Without(s.NameFlags...), []string{s.NameFlags[0], "^" + s.Gap + "*" + pattern + "$"}
	}
	return files, arguments.Words(), filter, err
}

func (s Selector) prefixOf(test *result.Test) (prefix string) {
	for _, title := range test.Suite {
		prefix += QuoteName(title) + s.Gap + "+"
	}
	return prefix
}

var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\u2028", `\u2028`, "\u2029", `\u2029`, "\x00", `\x00`)

// QuoteName returns a JavaScript pattern for just the name, on one line: Mocha and Node read no further.
func QuoteName(name string) string { return lineBreaks.Replace(regexp.QuoteMeta(name)) }

// NamePattern matches the names of just these tests, each behind the pattern for its suites.
func NamePattern(tests []*result.Test, prefixOf func(*result.Test) string) (string, error) {
	var prefixes []string
	names := map[string][]string{}
	for _, test := range tests {
		prefix := prefixOf(test)
		if names[prefix] == nil {
			prefixes = append(prefixes, prefix)
		}
		names[prefix] = append(names[prefix], QuoteName(test.Name))
	}
	for i, prefix := range prefixes {
		prefixes[i] += anyOf(slices.Compact(names[prefix]))
	}
	pattern := anyOf(prefixes)
	if len(pattern) > maxPattern {
		return "", fmt.Errorf("the names of %d tests do not fit in one command: select their files instead", len(tests))
	}
	return pattern, nil
}

func anyOf(patterns []string) string {
	if len(patterns) == 1 {
		return patterns[0]
	}
	return "(?:" + strings.Join(patterns, "|") + ")"
}

// Relative spells each of the paths from dir, once.
func Relative(dir string, paths []string) []string {
	dir = disk.RealPath(dir) // as Node reports it
	var spelled []string
	for _, path := range paths {
		spelled = append(spelled, disk.Relative(dir, path))
	}
	return plan.Unique(spelled)
}

// Listed returns the files among the lines of a runner's answer, sorted and spelled from dir.
func Listed(dir string, answer []string) []string {
	files := slices.DeleteFunc(answer, func(line string) bool { return !filepath.IsAbs(line) })
	return Relative(dir, slices.Sorted(slices.Values(files)))
}

var globSpecial = regexp.MustCompile(`[*?[\]{}()!+@|]`)

// Literal returns a glob that matches just the path.
func Literal(path string) string { return globSpecial.ReplaceAllString(filepath.ToSlash(path), `\$0`) }
