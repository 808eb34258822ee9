package vitest

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

var selector = jsrunner.Selector{
	FileFlags: []string{"--changed", "--shard", "--passWithNoTests"},
	NameFlags: []string{"-t", "--testNamePattern"},
	Gap:       "(?: > | )", // Vitest 5 joins names by " > ", and earlier ones by a space
}

func selection(request *plan.Request, arguments plan.Arguments) ([]string, error) {
	wanted, flags, filter, err := selector.Select(request, arguments)
	if err != nil || wanted == nil {
		return arguments.Words(), err
	}
	var verb []string
	if subcommand(arguments) == "run" {
		verb = []string{"run"}
	}
	wanted = jsrunner.Relative(request.Command.Dir, wanted)
	for _, other := range lookalikes(request.Command.Dir, wanted) {
		filter = append(filter, "--exclude="+jsrunner.Literal(other))
	}
	// The files come first, since a flag may take the word after it.
	return slices.Concat(verb, plan.Operands(wanted...), flags, filter), nil
}

var source = regexp.MustCompile(`\.[cm]?[jt]sx?$`)

// lookalikes returns the other files that Vitest would run too: it takes a path as part of one, in any case.
func lookalikes(dir string, wanted []string) []string {
	filters, exact := make([]string, len(wanted)), map[string]bool{}
	for i, file := range wanted {
		filters[i], exact[filepath.ToSlash(file)] = strings.ToLower(filepath.ToSlash(file)), true
	}
	var others []string
	// A folder that cannot be read holds no test for Vitest either.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && slices.Contains([]string{"node_modules", ".git"}, entry.Name()) {
			return fs.SkipDir
		}
		lower := strings.ToLower(path)
		matches := func(filter string) bool { return strings.Contains(lower, filter) }
		if !exact[path] && source.MatchString(path) && slices.ContainsFunc(filters, matches) {
			others = append(others, path)
		}
		return nil
	})
	return others
}
