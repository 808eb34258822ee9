package project

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"runparity/adapters/lines"
)

// recipeTool is make or just.
type recipeTool struct {
	program string
	files   []string
	// rule matches a line that defines targets, with their names in its groups.
	rule *regexp.Regexp
	// include matches a line that reads other files, with their names in its first group.
	include *regexp.Regexp
}

var (
	makefile = recipeTool{
		program: "make", files: []string{"GNUmakefile", "makefile", "Makefile"},
		rule:    regexp.MustCompile(`(?m)^([\w.][^\n:=#]*)::?(?:[^:=\n][^=\n;#]*)?(?:[;#].*)?$`),
		include: regexp.MustCompile(`(?m)^[-s]?include[ \t]+([^\n#]+)`),
	}
	justfile = recipeTool{
		program: "just", files: []string{"justfile", "Justfile", ".justfile", "JUSTFILE"},
		rule:    regexp.MustCompile(`(?m)^(?:alias +([\w-]+) *:=.*|@?([\w-]+)(?: +[^\n:]*)?:(?:[^=\n].*)?)$`),
		include: regexp.MustCompile(`(?m)^import\?? +['"]([^'"\n]+)`),
	}
)

// read returns the text of the tool's file in dir, with that of the files it includes.
func (t *recipeTool) read(dir string) (text string, err error) {
	for _, name := range t.files {
		if text, err = readRecipes(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return t.include.ReplaceAllStringFunc(text, func(line string) string {
		var included []string
		for _, pattern := range strings.Fields(t.include.FindStringSubmatch(line)[1]) {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			for _, path := range paths {
				more, _ := readRecipes(path) // the tool itself reports a file that it cannot read
				included = append(included, more)
			}
		}
		return strings.Join(included, "\n") + "\n"
	}), err
}

// The lines of make's multi-line variables, such as a help text, can look like rules.
var definition = regexp.MustCompile(`(?ms)^(?:export +)?define\s.*?^endef\b`)

func (t *recipeTool) source(dir string) (source, error) {
	text, err := t.read(dir)
	commands := source{}
	for _, match := range t.rule.FindAllStringSubmatch(definition.ReplaceAllString(text, ""), -1) {
		for name := range strings.FieldsSeq(strings.Join(match[1:], " ")) {
			commands[name] = t.program + " " + name
		}
	}
	return commands, err
}

func readRecipes(path string) (string, error) {
	text, err := lines.ReadFile(path)
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}
