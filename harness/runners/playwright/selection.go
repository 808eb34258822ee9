package playwright

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"runparity/adapters/result"
	"runparity/adapters/sys/disk"
	"runparity/harness/runners/jsrunner"
	"runparity/harness/runners/plan"
)

// choosing are the flags that a choice of tests takes the place of.
var choosing = plan.Table(`--grep -g --grepInvert -G --project --shard --lastFailed --onlyChanged --testList
	--testListInvert --passWithNoTests`)

func selection(request *plan.Request, arguments plan.Arguments) ([]string, error) {
	wanted, err := request.SelectedFiles()
	if err != nil || wanted == nil {
		return arguments.Words(), err
	}
	// The files come first, since --project takes every word after it.
	var args []string
	for _, file := range wanted {
		args = append(args, filePattern(request, file))
	}
	flags := arguments.WithoutOperands()
	if request.Tests == nil {
		return append(args, flags.Words()...), nil
	}
	pattern, err := jsrunner.NamePattern(withoutTags(request.Tests), prefixOf)
	// Between slashes, a pattern minds the case of letters. Some versions open with the empty title of the root.
	grep := []string{"--grep", "/^ ?" + pattern + tags + "$/"}
	return slices.Concat(args, flags.Without(choosing...).Words(), grep), err
}

// filePattern is for the whole path. The one for a person holds on another machine too, but is less strict.
func filePattern(request *plan.Request, file string) string {
	if request.Additions == plan.AddNothing && filepath.IsLocal(file) {
		return "/" + jsrunner.QuoteName(filepath.ToSlash(file)) + "$"
	}
	return "/^" + jsrunner.QuoteName(filepath.Clean(disk.From(disk.RealPath(request.Command.Dir), file))) + "$/"
}

// tags can follow any title.
const tags = `( @\S+)*`

var endingTags = regexp.MustCompile(tags + "$")

// withoutTags returns the tests as --grep sees them: a name also shows the tags of its suites.
func withoutTags(tests []*result.Test) (bare []*result.Test) {
	for _, test := range tests {
		copied := *test
		copied.Name = endingTags.ReplaceAllString(test.Name, "")
		bare = append(bare, &copied)
	}
	return bare
}

// prefixOf matches what stands before a test's title in Playwright 1.66: "chromium deep/cart.spec.js totals @fast "
func prefixOf(test *result.Test) string {
	project, titles := "", test.Suite
	// The title of a describe can be in brackets too, but the id then opens with the file.
	inBrackets := len(titles) > 0 && strings.HasPrefix(titles[0], "[")
	if inBrackets && (test.ID == "" || strings.HasPrefix(test.ID, titles[0]+" ")) {
		project, titles = strings.TrimSuffix(titles[0][1:], "]"), titles[1:]
	}
	prefix := jsrunner.QuoteName(project) + " .*"
	for _, title := range slices.Concat([]string{filepath.Base(test.File)}, titles) {
		prefix += jsrunner.QuoteName(title) + tags + " "
	}
	return prefix
}
